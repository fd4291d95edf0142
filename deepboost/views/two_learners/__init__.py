"""The Two learners page."""
