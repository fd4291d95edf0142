"""The player in a notebook, for a model that the user has fitted."""
