"""Multiclass boosting that adds two weak learners a round, each on its own view of the rows."""
