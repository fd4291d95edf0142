"""Where the lesson numbers of released links lead: for each of a lesson's steps, the step on its subject now."""

from collections.abc import Sequence

from deepboost.course.lesson import Lesson

_LEAST_MARGIN = ("margins", "The least margin goes on growing")
RELEASED = {
    1: [("weights", "Every point has a weight"), ("weights", "Mistakes grow heavy"), ("step", "The polynomial P")],
    2: [("margins", "A puzzle"), _LEAST_MARGIN, _LEAST_MARGIN, ("margins", "Which rows are hard?")],
    3: [
        ("bound", title)
        for title in (
            "Theorem 1",
            "Each tree pays its own way",
            "On 300 points it promises nothing",
            "Deep trees can fit noise",
        )
    ],
    4: [("direction", "The dead zone"), ("step", "Three cases of slope"), ("direction", "Nothing is worth its price")],
    5: [("dropping", title) for title in ("Tree 2 joins", "Tree 2 shrinks", "Tree 2 goes")],
    6: [
        *(("families", title) for title in ("Free trees are deep", "β thins", "λ flattens")),
        ("price", "Every tree gets a price"),
        ("price", "The islands go"),
    ],
    7: [
        ("wrong-labels", title) for title in ("A wrong label grows heavy", "The logistic loss keeps calm", "Calm pays")
    ],
    8: [
        ("gamma", title)
        for title in ("The first that is good enough", "Harder weights need deeper trees", "Ask for more")
    ],
    9: [("two-learners", title) for title in ("Two steps in one round", "Check the bowl", "Better together")],
}


def by_released_number(lessons: Sequence[Lesson], number: int, step: int) -> tuple[str, int]:
    if number not in RELEASED:
        return "", 1
    name, title = RELEASED[number][:step][-1]
    steps = next(lesson.steps for lesson in lessons if lesson.name == name)
    return name, [each.title for each in steps].index(title) + 1
