"""The Lessons page: a list of them, or one step beside the page that it talks about.

A lesson plays in its own settings. The viewer's run waits in `own_run`, and comes back on any other page.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from deepboost.course.lessons import LESSONS, Step, settings_at
from deepboost.player.prose import Node
from deepboost.player.protocol import Button, Card, Controls, Move
from deepboost.player.scene import Scene
from deepboost.views.hosting.exports import Download
from deepboost.views.hosting.page import Outcome, Page
from deepboost.views.margins.page import MarginsPage
from deepboost.views.rounds.page import RoundsPage
from deepboost.views.settings.table import Settings
from deepboost.views.sources.subject import Subject
from deepboost.views.step_lab.page import StepLabPage
from deepboost.views.two_learners.page import TwoLearnersPage

_PAGES: dict[str, Page] = {
    "rounds": RoundsPage(),
    "step_lab": StepLabPage(),
    "margins": MarginsPage(),
    "two_learners": TwoLearnersPage(),
}
_ABOUT = (
    "Each takes two or three minutes, and the first six make a 20-minute lecture. The steps set the controls for "
    "you, and the controls stay live. Page Down and Page Up, or a clicker, move between steps."
)


def current_step(settings: Settings) -> tuple[int, Step]:
    steps = LESSONS[settings.lesson - 1].steps
    number = min(settings.lesson_step, len(steps))
    return number, steps[number - 1]


def _at(settings: Settings, lesson: int, step: int) -> Settings:
    stepped = settings_at(lesson, step, replace(settings, own_run=settings.own_run or settings.to_query()))
    return replace(stepped, show=tuple(current_step(stepped)[1].panels.split()))


def _to(label: str, lesson: int, step: int, **rest: Any) -> Button:
    return Button(label, Move(action="go_to", argument=[lesson, step]), **rest)


class LessonsPage(Page):
    def opened(self, subject: Subject, linked: Collection[str]) -> Settings:
        settings = subject.settings
        if not settings.lesson:
            return super().opened(subject, linked)
        if "data" not in linked:  # a short link, such as lessons?lesson=3
            return _at(settings, settings.lesson, settings.lesson_step)
        return replace(settings, show=tuple(current_step(settings)[1].panels.split()))

    def entered(self, subject: Subject) -> Settings:
        settings = subject.settings
        return _at(settings, settings.lesson, settings.lesson_step) if settings.lesson else settings

    def controls(self, subject: Subject) -> Controls:
        return replace(_page(subject).controls(subject), more=()) if subject.settings.lesson else Controls()

    def scene(self, subject: Subject) -> Scene:
        return _page(subject).scene(subject) if subject.settings.lesson else Scene()

    def inspect(self, subject: Subject, frame: int, hypothesis: int) -> Scene | None:
        return _page(subject).inspect(subject, frame, hypothesis)

    def downloads(self, subject: Subject) -> list[Download]:
        return _page(subject).downloads(subject) if subject.settings.lesson else []

    def act(self, subject: Subject, action: str, argument: Any) -> Outcome:
        if action == "start":
            return Outcome(_at(subject.settings, 1, 1))
        if action == "go_to":
            return Outcome(_at(subject.settings, *argument))
        if action == "leave":
            return Outcome(replace(super().opened(subject, ()), lesson=0, lesson_step=1, show=()))
        return _page(subject).act(subject, action, argument)

    def card(self, subject: Subject) -> Card:
        number = subject.settings.lesson
        if not number:
            starts = [_to(f"{k} · {each.title}: {each.question}", k, 1) for k, each in enumerate(LESSONS, 1)]
            return Card("Lessons", [Node("p", [_ABOUT])], starts)
        lesson, (at, step) = LESSONS[number - 1], current_step(subject.settings)
        buttons = []
        if at > 1 or number > 1:
            back = (number, at - 1) if at > 1 else (number - 1, len(LESSONS[number - 2].steps))
            buttons.append(_to("Back", *back, key="PageUp"))
        if at < len(lesson.steps):
            buttons.append(_to("Next step", number, at + 1, primary=True, key="PageDown"))
        elif number < len(LESSONS):
            buttons.append(_to("Next lesson", number + 1, 1, primary=True, key="PageDown"))
        buttons += [_to("Reset step", number, at), Button("All lessons", Move(action="leave"))]
        exercise = [f"Try it. {lesson.exercise}"] if at == len(lesson.steps) else []
        heading = f"{number} · {lesson.title} · {at}/{len(lesson.steps)}"
        return Card(heading, [Node("p", [p]) for p in (lesson.question, step.text, *exercise)], buttons, heading)


def _page(subject: Subject) -> Page:
    return _PAGES[current_step(subject.settings)[1].page]
