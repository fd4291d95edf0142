"""Import and compile the engine in the background, while the browser is still opening."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

import streamlit as st

_finished = threading.Event()
_progress = 0.0, "Loading the libraries…"


def _work() -> None:
    global _progress
    try:
        sources, runs, rounds = (
            import_module(f"deepboost.explorer.{name}") for name in ("sources", "runs", "scenes.rounds")
        )
        opening = import_module("deepboost.explorer.settings").DEFAULTS
        import_module("deepboost.explorer.widgets")
        data = sources.split(sources.shipped_table(opening), opening)
        _progress = 0.25, "Compiling the engine. This happens only once, and takes about ten seconds…"
        run = runs.run_on(data, opening)
        _progress = 0.85, "Compiling the last parts…"
        rounds.rounds_scene(run)
        gc.freeze()  # the libraries' objects live for good: collections need not walk them
    finally:
        _finished.set()


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    threading.Thread(target=_work, daemon=True).start()
    yield


def wait_until_ready() -> None:
    slot = st.empty()
    while not _finished.wait(0.25):
        slot.progress(*_progress)
    slot.empty()
