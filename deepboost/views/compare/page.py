"""The Compare page's controls, and the view that plays. The host draws the studies' charts."""

from dataclasses import replace
from typing import Any

from deepboost.player.protocol import Button, Control, Controls, Move
from deepboost.player.scene import Scene
from deepboost.views.compare.side_by_side import side_by_side
from deepboost.views.compare.studies import OWN_SETTINGS, SWEPT
from deepboost.views.hosting.controls import (
    MODEL_CONTROLS,
    PIN,
    data_section,
    is_hidden,
    offered,
    page_controls,
    run_controls,
)
from deepboost.views.hosting.page import Outcome, TreePage, caption_of
from deepboost.views.settings.pins import read_pins, write_pins
from deepboost.views.settings.table import MODEL_SETTINGS, Settings
from deepboost.views.sources.subject import Subject


def may_take(settings: Settings) -> bool:
    """Whether the viewer may change what the sweep is over."""
    return not any(is_hidden(name, settings) for name in SWEPT[settings.compare_view])


def may_open(settings: Settings) -> bool:
    return may_take(settings) and "pages" not in settings.hide


class ComparePage(TreePage):
    def controls(self, subject: Subject) -> Controls:
        settings = subject.settings
        tools: list[Control | Button] = []
        if settings.compare_view == "paper":  # it sets the models itself
            controls = page_controls(settings, ["paper_table"], [data_section(subject)])
        elif settings.compare_view == "side":
            controls = run_controls(subject, MODEL_CONTROLS, always_live=settings.side_runs == "algorithms")
            tools += [*offered(settings, ["side_runs"]), *_pin_buttons(settings)]
        else:
            swept = SWEPT[settings.compare_view]
            prices = OWN_SETTINGS[settings.algorithm] if "max_depth" in swept else ()
            controls = run_controls(subject, (*swept, *prices, "folds", "loss"))
            tools += offered(settings, ["metric"])
            if may_open(settings):
                tools.append(Button("Open on Rounds", Move(page="", changes=_run_at_end(settings))))
        return replace(controls, views=offered(settings, ["compare_view"]), tools=tools)

    def scene(self, subject: Subject) -> Scene:
        return side_by_side(subject) if subject.settings.compare_view == "side" else Scene()

    def caption(self, subject: Subject) -> str:
        names = [name for name in MODEL_SETTINGS if name != "algorithm"]
        return caption_of(subject.settings, names, all_live=True)

    def act(self, subject: Subject, action: str, argument: Any) -> Outcome:
        if action != "unpin":
            return super().act(subject, action, argument)
        kept = [pin for pin in read_pins(subject.settings.pins) if write_pins([pin]) != argument]
        return Outcome(subject.settings.changed(pins=write_pins(kept)))


def _run_at_end(settings: Settings) -> dict[str, str]:
    algorithm = {"map": "deepboost", "gamma": "gamma"}.get(settings.compare_view, settings.algorithm)
    return {"algorithm": algorithm, "round": str(settings.max_iter)}


def _pin_buttons(settings: Settings) -> list[Button]:
    if settings.side_runs != "pins" or "take_away" in settings.hide:
        return []
    unpins = (Move(action="unpin", argument=write_pins([pin])) for pin in read_pins(settings.pins))
    return [PIN, *(Button(f"Unpin {number}", move) for number, move in enumerate(unpins, 1))]
