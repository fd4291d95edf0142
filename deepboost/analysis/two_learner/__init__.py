"""The analysis of a two-learner run."""
