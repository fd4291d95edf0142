"""The lessons that this server plays: the shipped course or a teacher's, and a viewer's own draft."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from deepboost.course.course import SHIPPED, read_course
from deepboost.course.drafts import Draft, lesson_of
from deepboost.course.lesson import Lesson
from deepboost.course.page import LessonsPage, by_position
from deepboost.course.released import by_released_number

_course = SHIPPED


def teach(course: Path) -> None:
    global _course
    _course = course


def lessons_page(draft: Draft | None = None) -> LessonsPage:
    """With a draft, that is the whole course."""
    if draft:
        return LessonsPage(cache(lambda: [lesson_of(draft)]))
    return LessonsPage(lambda: read_course(_course), _numbered)


def _numbered(lessons: Sequence[Lesson], number: int, step: int) -> tuple[str, int]:
    return (by_released_number if _course == SHIPPED else by_position)(lessons, number, step)
