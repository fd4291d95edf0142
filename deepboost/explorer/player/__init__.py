"""The player: Python describes a scene, frame by frame, and the JavaScript here draws it."""
