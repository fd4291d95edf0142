"""Pinned runs. A pin is a model's settings: it is trained on whichever data is showing."""

from collections.abc import Sequence

from deepboost.views.settings.table import MODEL_SETTINGS, SPECS, Settings, parse

MOST_PINS = 3  # with the current run, a row of four


def read_pins(code: str) -> list[Settings]:
    """The first few pins that are whole and within the settings' limits."""
    pins = []
    for pin in code.split("~"):
        values, _ = parse(dict(zip(MODEL_SETTINGS, pin.split(","), strict=False)))
        if len(values) == len(MODEL_SETTINGS):
            pins.append(Settings(**values).model())
    return list(dict.fromkeys(pins))[:MOST_PINS]


def write_pins(pins: Sequence[Settings]) -> str:
    return "~".join(",".join(SPECS[name].show(getattr(pin, name)) for name in MODEL_SETTINGS) for pin in pins)
