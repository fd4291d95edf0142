"""Two learners: multiclass boosting with a tree and a ridge in every round."""

from deepboost.explorer.player.mount import play
from deepboost.explorer.scenes.two_learners import two_learner_view
from deepboost.explorer.two_learners.sidebar import two_learner_sidebar

two_learner_sidebar()
play(two_learner_view)
