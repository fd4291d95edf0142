"""Import and compile the engine in the background, while the browser is still opening."""

import gc
import threading
import time

_finished = threading.Event()
_doing = "Loading the libraries…"


def start() -> None:
    threading.Thread(target=_work, daemon=True).start()


def wait() -> None:
    _finished.wait()


def doing() -> str:
    return "" if _finished.is_set() else _doing


def _work() -> None:
    global _doing
    try:
        from deepboost.explorer import visits
        from deepboost.player.protocol import Request

        gc.freeze()  # the libraries' objects live for good: collections need not walk them
        gc.enable()
        _doing = "Compiling the engine. The first time, this takes about ten seconds…"
        visits.reply("", Request("", "data=moons"))
    finally:
        gc.enable()
        _finished.set()
    time.sleep(5)  # the first picture goes first
    visits.reply("", Request("", "data=moons&size=3000&max_iter=1"))  # larger data has its own round loop to compile
