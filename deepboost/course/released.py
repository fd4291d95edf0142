"""Where the lesson numbers of released links lead: for each of a lesson's steps, the step on its subject now."""

from collections.abc import Sequence

from deepboost.course.lesson import Lesson

RELEASED = {
    1: [("adaboost", "Step 1"), ("adaboost", "Step 2"), ("adaboost", "Step 3")],
    2: [("margins", "Step 1"), ("margins", "Step 2"), ("margins", "Step 3"), ("margins", "Step 4")],
    3: [("bound", "Step 1"), ("bound", "Step 2"), ("bound", "Step 3"), ("bound", "Step 4")],
    4: [("dead-zone", "Step 1"), ("dead-zone", "Step 2"), ("dead-zone", "Step 3")],
    5: [("dropping", "Step 1"), ("dropping", "Step 2"), ("dropping", "Step 3"), ("dropping", "Step 4")],
    6: [
        ("two-prices", "Step 1"),
        ("two-prices", "Step 2"),
        ("two-prices", "Step 3"),
        ("two-prices", "Step 4"),
        ("two-prices", "Step 5"),
    ],
    7: [("label-noise", "Step 1"), ("label-noise", "Step 2"), ("label-noise", "Step 3")],
    8: [("gamma", "Step 1"), ("gamma", "Step 2"), ("gamma", "Step 3")],
    9: [("two-learners", "Step 1"), ("two-learners", "Step 2"), ("two-learners", "Step 3")],
}


def by_released_number(lessons: Sequence[Lesson], number: int, step: int) -> tuple[str, int]:
    if number not in RELEASED:
        return "", 1
    name, title = RELEASED[number][:step][-1]
    steps = next(lesson.steps for lesson in lessons if lesson.name == name)
    return name, [each.title for each in steps].index(title) + 1
