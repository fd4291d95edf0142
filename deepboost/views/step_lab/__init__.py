"""The Step lab."""
