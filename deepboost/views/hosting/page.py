"""What every page provides. A page has no state: each method is a function of the settings and the table."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from deepboost.analysis.problem import Problem
from deepboost.data.samples import SAMPLES
from deepboost.player.protocol import Button, Card, Controls, Move
from deepboost.player.scene import Scene
from deepboost.views.hosting.exports import Download, run_downloads, snippet
from deepboost.views.settings.pins import MOST_PINS, read_pins, write_pins
from deepboost.views.settings.table import MODEL_SETTINGS, Settings, read_query
from deepboost.views.sources.subject import Subject


class Outcome(NamedTuple):
    settings: Settings
    note: str = ""


class Draft(NamedTuple):
    """A scene that is still being worked out."""

    scene: Scene
    again: Sequence[Move] | None  # as in `Reply`
    buttons: Sequence[Button]


class Page(ABC):
    stored: Sequence[str] = ()  # settings with a few options, all of which an exported file holds

    def opened(self, subject: Subject, linked: Collection[str]) -> Settings:
        """What a link means on this page. `linked` names the settings that it gives."""
        settings = subject.settings
        if not settings.own_run:
            return settings
        return replace(read_query(settings.own_run), lesson=settings.lesson, lesson_step=settings.lesson_step)

    def entered(self, subject: Subject) -> Settings:
        """The settings on coming here from another page."""
        return replace(self.opened(subject, ()), show=(), live=())

    def shared(self, subject: Subject) -> Settings:
        """The settings for a link that others will open."""
        settings = subject.settings
        return replace(settings, points=settings.points if settings.data == "drawn" else "", parked="", own_run="")

    @abstractmethod
    def controls(self, subject: Subject) -> Controls:
        """Never refuses: the controls are the way out of a refusal."""

    @abstractmethod
    def scene(self, subject: Subject) -> Scene: ...

    def draft(self, subject: Subject, moves: Sequence[Move]) -> Draft | None:
        """For a host that can ask again: work for a moment and show how far that got. None if `scene` is ready."""
        return None

    def card(self, subject: Subject) -> Card | None:
        return None

    def caption(self, subject: Subject) -> str:
        return caption_of(subject.settings, MODEL_SETTINGS)

    def inspect(self, subject: Subject, frame: int, hypothesis: int) -> Scene | None:
        """Panels to lay over the scene, about a tree that the viewer clicked."""
        return None

    def act(self, subject: Subject, action: str, argument: Any) -> Outcome:
        """Do what a button or a stroke asks, or raise `Problem`."""
        raise Problem("That cannot be done on this page.")

    def downloads(self, subject: Subject) -> list[Download]:
        return []


class TreePage(Page):
    """A page about one run of DeepBoost, which can be pinned and taken away."""

    def act(self, subject: Subject, action: str, argument: Any) -> Outcome:
        if action != "pin":
            return super().act(subject, action, argument)
        pins, model = read_pins(subject.settings.pins), subject.settings.model()
        if model in pins:
            raise Problem("This run is already pinned.")
        if len(pins) == MOST_PINS:
            raise Problem(f"{MOST_PINS} runs are pinned already. Unpin one under Compare, Side by side.")
        pinned = subject.settings.changed(pins=write_pins([*pins, model]), side_runs="pins")
        return Outcome(pinned, f"Pinned as Pin {len(pins) + 1}. See it under Compare, Side by side.")

    def downloads(self, subject: Subject) -> list[Download]:
        return run_downloads(subject.run, snippet(subject.table(), subject.settings))


def caption_of(settings: Settings, names: Iterable[str], all_live: bool = False) -> str:
    """The data with its credit, and then these settings."""
    described = settings.describe([*settings.data_names, *names], all_live)
    return f"{described} · Data from {SAMPLES[settings.data].credit}" if settings.data in SAMPLES else described
