"""The player's controls, made from the table of settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from deepboost.analysis.problem import REFUSALS
from deepboost.data.generators import GENERATORS, generate
from deepboost.data.samples import SAMPLES
from deepboost.player.protocol import Button, Control, Controls, Move, Section
from deepboost.views.settings.specs import Choice, Number
from deepboost.views.settings.table import DATA_SETTINGS, SPECS, Settings
from deepboost.views.sources.subject import Subject

MODEL_CONTROLS = ("lam", "beta", "gamma", "loss")
PIN = Button("Pin this run", Move(action="pin"), "Keep this model's settings, to see it beside others on Compare.")
_HIDDEN_BY = dict.fromkeys((*DATA_SETTINGS, "classes"), "data")
_HIDDEN_BY |= dict.fromkeys(("families", "max_depth", "max_iter", "step", "pair_rounds"), "model")
_MOST_STOPS = 600  # a number with more is typed
_MOST_SWITCHED = 5  # a choice with more options is a menu


def is_hidden(name: str, settings: Settings) -> bool:
    return _HIDDEN_BY.get(name, name) in settings.hide


def control(settings: Settings, name: str, always_live: bool = False) -> Control:
    spec, value = SPECS[name], getattr(settings, name)
    idle = not always_live and any(getattr(settings, other) != needed for other, needed in spec.implies.items())
    box = Control("box", name, spec.label, value, help=spec.help, idle=idle, meaning=spec.symbol or spec.label)
    if isinstance(spec, Choice):
        options = list(spec.options.items())
        if name == "data":
            return replace(box, kind="thumbnails", options=options, pictures=_thumbnails())
        return replace(box, kind="switch" if len(options) <= _MOST_SWITCHED else "menu", options=options)
    if isinstance(spec, Number) and (spec.log_from or spec.high - spec.low <= _MOST_STOPS * spec.step):
        meaning = spec.label.partition(", ")[2] if spec.symbol else spec.label
        meaning += ": drag to use" if idle else ""
        return replace(box, kind="slider", options=spec.stops, symbol=spec.symbol, meaning=meaning)
    return box


def offered(settings: Settings, names: Iterable[str], always_live: bool = False) -> list[Control]:
    """Less the hidden ones, and any that would change a hidden setting with no way back."""
    shown = [name for name in names if name in SPECS and not is_hidden(name, settings)]

    def is_safe(name: str) -> bool:
        return all(
            getattr(settings, other) == needed
            or not is_hidden(other, settings)
            or any(SPECS[back].implies.get(other) == getattr(settings, other) for back in shown)
            for other, needed in SPECS[name].implies.items()
        )

    return [control(settings, name, always_live) for name in shown if always_live or is_safe(name)]


def ticks(name: str, options: Mapping[int, str], chosen: Iterable[int]) -> Control:
    """A setting that holds positions, shown by their names."""
    return Control("ticks", name, SPECS[name].label, list(chosen), list(options.items()))


def data_section(subject: Subject, sides: bool = True, more: Sequence[str] = ()) -> Section:
    settings = subject.settings
    items: list[Any] = offered(settings, [*settings.data_names[1:], *more])
    if sides and "data" not in settings.hide:
        items += _side_ticks(subject)
    if settings.data in SAMPLES:
        items.append(f"Data from {SAMPLES[settings.data].credit}.")
    return Section("The data", items)


def model_section(settings: Settings, beside: Sequence[str] = ()) -> Section:
    """With whatever else shapes the model and is not `beside` it, in the page's row."""
    prices = ("gamma",) if settings.algorithm == "gamma" else ("lam", "beta")
    depth = ["max_depth"] if settings.families == "trees" or settings.max_depth == 1 else []
    names = ["algorithm", *prices, "loss", "families", *depth, "max_iter", "step"]
    items: list[Any] = offered(settings, [name for name in names if name not in beside])
    return Section("The model", items if "take_away" in settings.hide else [*items, PIN])


def page_controls(
    settings: Settings, names: Sequence[str], more: Sequence[Section], always_live: bool = False
) -> Controls:
    """The choice of data, then these. The class still sees the value of a setting whose control is hidden."""
    row = offered(settings, ["data", *names], always_live)
    told = ["data", *(["max_depth"] if "lam" in names else []), *names]
    missing = [name for name in told if is_hidden(name, settings)]
    sections = [section for section in more if section.items]
    return Controls(row, more=sections, fixed=settings.describe(missing, always_live))


def run_controls(subject: Subject, names: Sequence[str], always_live: bool = False) -> Controls:
    """For a page about a run of DeepBoost."""
    more = [data_section(subject), model_section(subject.settings, names)]
    return page_controls(subject.settings, names, more, always_live)


def _side_ticks(subject: Subject) -> list[Control]:
    try:
        names = dict(enumerate(subject.table().classes))
    except REFUSALS:
        return []  # the scene says what is wrong
    if len(names) <= 2:
        return []
    these, those = subject.sides
    return [ticks("side_a", names, these), ticks("side_b", {k: names[k] for k in names if k not in these}, those)]


@cache
def _thumbnails() -> dict[str, list[str]]:
    """Dots in a square of side 100."""
    pictures = {}
    for name in GENERATORS:
        X, y = generate(name, size=260, noise=0.02)
        dots = np.rint(50 + 45 * X / np.abs(X).max() * [1, -1]).astype(int)
        pictures[name] = ["".join(f"M{across} {down}h0" for across, down in dots[y == k]) for k in range(2)]
    return pictures
