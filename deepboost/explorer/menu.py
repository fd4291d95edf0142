"""The app's pages, by their paths. This module imports nothing, so the menu shows while the engine loads."""

MENU = {
    "": "Rounds",
    "step_lab": "Step lab",
    "margins": "Margins",
    "compare": "Compare",
    "two_learners": "Two learners",
    "data": "Data",
    "model": "Model",
    "lessons": "Lessons",
}
