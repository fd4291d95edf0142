"""A course: one lesson file, or a folder of them in the order of their names."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from deepboost.analysis.problem import Problem
from deepboost.course.lesson import Lesson, read_lesson
from deepboost.course.mistakes import LessonError
from deepboost.course.outline import MOST_BYTES, decoded

SHIPPED = Path(__file__).parent / "lessons"
_ENDINGS = (".md", ".markdown")


def read_course(path: Path) -> list[Lesson]:
    """As the files are now, so an edit shows on the next reload. Raises `Problem`, with the mistakes of all of them."""
    lessons, errors = [], []
    try:
        files = _lesson_files(path) if path.is_dir() else [path]
        for file, name in zip(files, _names(files), strict=True):
            stat = file.stat()
            try:
                lessons.append(_read(file, name, (stat.st_mtime_ns, stat.st_size)))
            except LessonError as error:
                errors.append(str(error))
    except OSError as error:
        raise Problem(f"{Path(error.filename or path).name}: {error.strerror}") from None
    if errors or not lessons:
        raise Problem("\n".join(errors) or f"{path.name} holds no lesson: no file's name ends in .md.")
    return lessons


def _lesson_files(folder: Path) -> list[Path]:
    def in_counting_order(file: Path) -> list[str]:
        return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", file.stem.lower())]

    files = [file for file in folder.iterdir() if file.suffix.lower() in _ENDINGS and file.is_file()]
    # Editors keep hidden and "~" copies of a file that is open.
    return sorted((f for f in files if f.stem.lower() != "readme" and f.name[0] not in ".~"), key=in_counting_order)


def _names(files: Sequence[Path]) -> list[str]:
    """A file's name less the number that orders it, so that a link outlives a new order."""
    names: list[str] = []
    for place, file in enumerate(files, 1):
        name = "-".join(re.findall(r"[^\W_]+", file.stem.lower())).lstrip("0123456789-") or f"lesson-{place}"
        while name in names:
            name += f"-{place}"
        names.append(name)
    return names


@lru_cache(maxsize=500)
def _read(file: Path, name: str, version: tuple[int, int]) -> Lesson:
    with file.open("rb") as stream:
        return read_lesson(decoded(stream.read(MOST_BYTES + 1), file.name), name, file.name)
