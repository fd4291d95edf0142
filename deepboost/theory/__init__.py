"""Losses, prices, margins and Theorem 1."""
