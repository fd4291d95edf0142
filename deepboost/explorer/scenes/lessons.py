"""A lesson's step: another page's view, with one panel pointed at."""

from dataclasses import replace

from deepboost.explorer.lessons import LESSONS, Step, settings_at
from deepboost.explorer.player.mount import View
from deepboost.explorer.scenes.margins import margins_view
from deepboost.explorer.scenes.rounds import rounds_view
from deepboost.explorer.scenes.step_lab import step_lab_view
from deepboost.explorer.scenes.two_learners import two_learner_view
from deepboost.explorer.viewer import Viewer

_VIEWS = {"rounds": rounds_view, "step_lab": step_lab_view, "margins": margins_view, "two_learners": two_learner_view}


def current_step(viewer: Viewer) -> tuple[int, Step]:
    steps = LESSONS[viewer.settings.lesson - 1].steps
    number = min(viewer.settings.lesson_step, len(steps))
    return number, steps[number - 1]


def go_to(viewer: Viewer, lesson: int, step: int) -> None:
    viewer.enter_lesson(settings_at(lesson, step, viewer.settings))


def lesson_view(viewer: Viewer) -> View:
    _, step = current_step(viewer)
    return replace(_VIEWS[step.page](viewer), spotlight=step.panels.split())
