"""Make lessons, and read their words."""

from pathlib import Path

from deepboost.course.lesson import read_lesson
from deepboost.player.prose import Link, Node, Slot

FIXTURE = Path(__file__).parent / "format-1.md"


def lesson_with(words, link="/?show=surface"):
    """Its words start on line 6."""
    return read_lesson(f"# Title\n\n## Step\n[view]({link})\n\n{words}\n", "lesson", "lesson.md")


def parts(words):
    for part in words:
        yield part
        if isinstance(part, Node | Link):
            yield from parts(part.children)


def tags(words):
    return [part.tag for part in parts(words) if isinstance(part, Node)]


def quoted(card, frame):
    """The card's numbers, as (template, value)."""
    texts = [part.text for part in parts(card.words) if isinstance(part, Slot)]
    values = [text["values"].get("value") for text in texts]
    values = [v.values[min(frame, len(v.values) - 1)] if hasattr(v, "values") else v for v in values]
    return [(text["template"], value) for text, value in zip(texts, values, strict=True)]
