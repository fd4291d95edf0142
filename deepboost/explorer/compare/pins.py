"""Pinned runs. A pin is a model's settings: it is trained on whichever data is showing."""

from collections.abc import Sequence

import streamlit as st

from deepboost.explorer.settings import MODEL_SETTINGS, SPECS, Settings, parse
from deepboost.explorer.viewer import viewer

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


def pin_button() -> None:
    st.button(
        "Pin this run",
        icon=":material/keep:",
        help="Keep this model's settings, to see it beside others on the Compare page.",
        on_click=_pin,
        width="stretch",
    )


def unpin(pin: Settings) -> None:
    me = viewer()
    me.change(pins=write_pins([other for other in read_pins(me.settings.pins) if other != pin]))


def _pin() -> None:
    me = viewer()
    pins, model = read_pins(me.settings.pins), me.settings.model()
    if model in pins:
        st.toast("This run is already pinned.")
    elif len(pins) == MOST_PINS:
        st.toast(f"{MOST_PINS} runs are pinned already. Unpin one under Compare, Side by side.")
    else:
        me.change(pins=write_pins([*pins, model]), side_runs="pins")
        st.toast(f"Pinned as Pin {len(pins) + 1}. See it under Compare, Side by side.")
