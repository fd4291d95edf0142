"""How far a long computation has come, for whoever is waiting on it."""

from collections.abc import Callable
from contextvars import ContextVar

ON_PROGRESS: ContextVar[Callable[[float], object]] = ContextVar("on_progress", default=lambda _: None)


def report_progress(share: float) -> None:
    ON_PROGRESS.get()(share)
