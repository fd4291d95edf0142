"""Panels for the player, made from a run."""
