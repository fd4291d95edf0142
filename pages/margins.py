"""Margins and Theorem 1."""

from deepboost.explorer.player.mount import play
from deepboost.explorer.scenes.margins import margins_view
from deepboost.explorer.widgets import sidebar

sidebar()
play(margins_view)
