"""Samples, generators and users' own tables."""
