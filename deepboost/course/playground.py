"""The published site's free playground: one step with every control that shapes the picture."""

from dataclasses import replace

from deepboost.course.lesson import Lesson, Step
from deepboost.course.views import SWITCHES, View
from deepboost.data.generators import GENERATORS, generate
from deepboost.player.prose import Node
from deepboost.views.hosting.ladders import Rungs
from deepboost.views.settings.table import DEFAULTS

# Every combination is a run to store, so these are few, and close together where the picture changes most.
RUNGS: Rungs = {
    "data": [name for name in GENERATORS if generate(name, size=20)[0].shape[1] == 2],
    "lam": [0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 3.0],
    "beta": [0.0, 0.01, 0.1, 0.3],
    "gamma": [0.02, 0.05, 0.1, 0.15, 0.2, 0.3],
    "loss": ["exponential", "logistic"],
}
_VIEW = View("", replace(DEFAULTS, beta=0.0, live=tuple(RUNGS)), switches=SWITCHES)
PLAYGROUND = Lesson(
    name="~playground",  # no file's name gives this
    file_name="",
    title="Playground",
    about=[Node("p", ["Choose the data, λ, β, γ and the loss, and watch any round."])],
    steps=[Step([], _VIEW, [], 0)],
    part="Free play",
)
