"""The parts of the Two learners page."""
