"""Whole scenes for the player, a module a page."""
