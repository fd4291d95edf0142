"""Import and compile the engine in the background, while the browser is still opening."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st

_finished = threading.Event()
_progress = 0.0, "Loading the libraries…"


def _work() -> None:
    global _progress
    try:
        from deepboost.explorer import runs, sources
        from deepboost.explorer.scenes.rounds import rounds_scene
        from deepboost.explorer.settings import DEFAULTS

        gc.freeze()  # the libraries' objects live for good: collections need not walk them
        gc.enable()
        data = sources.split(sources.shipped_table(DEFAULTS), DEFAULTS)
        _progress = 0.25, "Compiling the engine. The first time, this takes about ten seconds…"
        run = runs.run_on(data, DEFAULTS)
        _progress = 0.85, "Compiling the last parts…"
        rounds_scene(run)
    finally:
        gc.enable()
        _finished.set()


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    threading.Thread(target=_work, daemon=True).start()
    yield


def wait_until_ready() -> None:
    slot = st.empty()
    if not _finished.is_set():
        with slot.container():
            bar = st.empty()
            _preload_widgets()
        while not _finished.wait(0.25):
            bar.progress(*_progress)
    slot.empty()


def _preload_widgets() -> None:
    """The browser fetches a widget's code when it first meets one. Unseen ones let it do that while it waits."""
    with st.container(key="unseen_widgets"):
        st.selectbox("List", [""])
        st.slider("Slider")
        st.number_input("Number")
        st.button("Button")
        st.components.v2.component("nothing", html="<p></p>")()
