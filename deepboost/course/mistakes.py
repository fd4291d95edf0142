"""What is wrong with a lesson file, and where."""

import difflib
from collections.abc import Iterable
from typing import NamedTuple

from deepboost.analysis.problem import Problem
from deepboost.player.words import shortened

_MOST_TOLD = 20


class Mistake(NamedTuple):
    line: int  # from 1
    message: str


class LessonError(Problem):
    def __init__(self, file_name: str, mistakes: Iterable[Mistake]) -> None:
        self.mistakes = sorted(set(mistakes))[:_MOST_TOLD]
        super().__init__("\n".join(f"{file_name}, line {line}: {message}" for line, message in self.mistakes))


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not among the known ones."""
    names = list(known)
    if near := difflib.get_close_matches(name[:40], names, 1):
        hint = f" Did you mean “{near[0]}”?"
    else:
        hint = f" Choose from {', '.join(names)}." if 0 < len(names) <= 25 else ""
    return f"There is no {kind} “{shortened(name, 40)}”.{hint}"
