"""The Margins page."""
