"""What stands beside a step's picture, and the list of lessons."""

from collections.abc import Sequence
from itertools import groupby
from urllib.parse import urlencode

from deepboost.course.lesson import Lesson
from deepboost.course.quotes import filled
from deepboost.player.prose import GO_TO, Link, Node, Words
from deepboost.player.protocol import Button, Card, Move
from deepboost.views.sources.subject import Subject

DRAFT = "~draft"  # the name of the lesson in a viewer's builder, which no file's name gives
THE_LIST = "lesson="
_ABOUT = "Each step is one idea and one live picture. Page Down and Page Up, or a clicker, turn the steps."


def place_of(lesson: Lesson, number: int) -> str:
    return urlencode({"lesson": lesson.name, "lesson_step": number})


def _button(label: str, query: str, help: str = "", key: str = "") -> Button:
    return Button(label, Move(action=GO_TO, argument=query), help, primary=key == "PageDown", key=key)


def step_card(lessons: Sequence[Lesson], lesson: Lesson, number: int, subject: Subject) -> Card:
    step, place = lesson.steps[number - 1], place_of(lesson, number)
    places = [place_of(each, k) for each in lessons for k in range(1, len(each.steps) + 1)]
    now = places.index(place)
    buttons = [_button("Back", places[now - 1] if now else THE_LIST, "Page Up", "PageUp")]
    if now + 1 < len(places):
        label = "Next step" if number < len(lesson.steps) else "Next lesson"
        buttons.append(_button(label, places[now + 1], "Page Down", "PageDown"))
    else:
        buttons.append(_button("Finish", THE_LIST, "Page Down", "PageDown"))
    buttons += [_button("Reset", place, "Put this step back as it was"), _button("All lessons", THE_LIST)]
    words = filled([Node("h2", step.heading), *step.words], step.view.path, subject)
    return Card(
        lesson.title,
        words,
        buttons,
        place,
        places[now - number + 1 :][: len(lesson.steps)],
        "Edit" * (lesson.name == DRAFT),
    )


def list_card(lessons: Sequence[Lesson]) -> Card:
    sections, count = [], 0
    for part, group in groupby(lessons, lambda lesson: lesson.part):
        items = [Node("li", [Link([lesson.title], place_of(lesson, 1)), *lesson.about]) for lesson in group]
        heading = [Node("h3", [part])] if part else []
        sections.append(Node("section", [*heading, Node("ol", items, {"start": str(count + 1)})]))
        count += len(items)
    words: list[Words] = [Node("h2", ["Lessons"]), Node("p", [_ABOUT]), Node("div", sections, {"class": "db-contents"})]
    return Card("", words, [_button("Start", place_of(lessons[0], 1), key="PageDown")], writing="Write a lesson")


def mistakes_card(message: str) -> Card:
    listed = Node("ul", [Node("li", [line]) for line in message.splitlines()])
    return Card(
        "",
        [Node("h2", ["This cannot be played yet"]), listed],
        [_button("All lessons", THE_LIST)],
        "mistakes",
        writing="Your draft",
    )
