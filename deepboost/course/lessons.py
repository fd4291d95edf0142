"""The lessons. tests/course/test_lessons.py holds every claim and figure here to the engine."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from deepboost.views.settings.table import DEFAULTS, Settings


@dataclass(frozen=True)
class Step:
    page: Literal["rounds", "step_lab", "margins", "two_learners"]
    panels: str  # the key of the panel to enlarge, then those of any to put beside it
    changes: dict[str, Any]  # on top of the steps before it
    text: str


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    steps: list[Step]
    exercise: str


KEPT_IN_LESSONS = ("hide", "pins", "table", "target", "switched", "points", "maths", "own_run")
_FREE = {"lam": 0.0, "beta": 0.0}

LESSONS = [
    Lesson(
        "AdaBoost is λ = β = 0",
        "What is left of DeepBoost when trees are free?",
        [
            Step("rounds", "surface direction error", {**_FREE, "max_depth": 1, "round": 1},
                 "With λ = β = 0 no tree has a price. Every row starts with the same weight, and round 1 takes the "
                 "stump that errs least. The ringed points are its mistakes."),
            Step("rounds", "surface direction error", {"round": 2},
                 "Those mistakes now hold exactly half of the weight, so the first stump is no better than chance "
                 "on it. Round 2 has to find something else."),
            Step("rounds", "step", {},
                 "The step comes from the root of a polynomial P, built from the tree's error ε and its price c. With "
                 "c = 0, P is AdaBoost's dashed curve, and gives η = ½ ln((1 − ε)/ε), as in every textbook."),
        ],
        "Drag λ up from 0, and watch P's root leave AdaBoost's for a shorter step.",
    ),
    Lesson(
        "Margins",
        "Why does test error keep falling after training error is 0?",
        [
            Step("margins", "history margins rows",
                 {**_FREE, "data": "ocr49", "test_share": 0.5, "seed": 0, "max_depth": 3, "max_iter": 500,
                  "round": 10, "margin_to": 0.45, "speed": "60"},
                 "AdaBoost on 1,000 handwritten 4s and 9s. By round 10 it makes no training mistake. Test error "
                 "is 3.5%, and the least margin is only 0.10."),
            Step("margins", "history margins rows", {"round": 40},
                 "More rounds cannot lower the training error, but they widen the margins. By round 40 the least is "
                 "0.28, and test error has halved, to 1.8%."),
            Step("margins", "margins history rows", {"round": 500},
                 "By round 500 the least margin is 0.40. Test error has levelled off, between 1.7% and 2.4%: a model "
                 "ten times the size does not overfit."),
            Step("margins", "rows histogram margins", {},
                 "These are the digits with the lowest margins. Boosting has spent its rounds on them."),
        ],
        "Go back to round 10 and play. Then drag across the histogram's right end to see the easy digits.",
    ),
    Lesson(
        "The bound",
        "What does Theorem 1 promise?",
        [
            Step("margins", "over_rho", {"margins_view": "bound", "round": 60},
                 "The true error is at most three terms. A larger ρ shrinks the complexity term but counts more "
                 "rows as unsure. With 300 rows the sum is 26: far above 1, so it promises nothing."),
            Step("margins", "by_family", {},
                 "Its shape still teaches. Each tree pays its own family's price, which here comes to about half "
                 "of what the classical bound charges. DeepBoost's λ term is this sum."),
            Step("margins", "over_rows", {},
                 "For the same margins and trees to give a bound below 1, we would need about 540,000 rows."),
            Step("margins", "noise trade_off g", {"margins_view": "proof"},
                 "The prices are there because deeper trees fit even random labels better."),
        ],
        "Drag n, and see how few trees drawn from α already give f's picture.",
    ),
    Lesson(
        "The dead zone",
        "Why can a tree that beats chance be left out?",
        [
            Step("rounds", "direction", {"data": "blobs", "noise": 0.5, "lam": 2.2, "round": 1},
                 "Each low tick is how hard the loss pulls on a tree, and each grey band is that tree's price. The "
                 "tree of depth 4 errs least, on 5%, yet its tick is inside its band: δF = 0. The stump errs on 12%, "
                 "but its tick is outside, so it wins."),
            Step("step_lab", "case0 case1 case2", {"error": 0.4, "alpha": 0.0, "toll": 0.3},
                 "At α = 0 the penalty puts a kink in F. Here the tree errs on only 40%, but F rises to both sides, "
                 "so the best step is none."),
            Step("rounds", "direction", {"lam": 3.0, "round": 0},
                 "At λ = 3 every candidate is in its dead zone. Nothing descends, and the model stays empty."),
        ],
        "Lower λ slowly. Which family escapes first, and why is it not the most accurate one?",
    ),
    Lesson(
        "A tree is dropped",
        "How can boosting change its mind?",
        [
            Step("rounds", "surface", {"round": 3}, "Round 3 adds tree 2. For now it is the best thing on offer."),
            Step("rounds", "direction", {"round": 5},
                 "Deeper trees have since taken over its work, and its tick no longer reaches the edge of its price. "
                 "A tree in use has no dead zone: its bar points up, so less of it lowers F. Round 5 shrinks it."),
            Step("rounds", "case", {"round": 13},
                 "In round 13 the lowest point of F along tree 2 is the kink itself. The step lands on it, α "
                 "becomes exactly 0, and the tree is gone."),
            Step("rounds", "step case direction", {},
                 "That is eq. 14: |z| ≤ c. With no price there is no kink to land on, and AdaBoost keeps every "
                 "tree that it ever chose."),
        ],
        "Step on through the rounds, and click column 2 of the Direction chart to see why it stays out.",
    ),
    Lesson(
        "β thins, λ flattens",
        "There are two penalties. Do they do the same thing?",
        [
            Step("rounds", "families surface error", {**_FREE, "max_iter": 100, "round": 100},
                 "With no penalty, 100 rounds keep 46 trees, and nearly all of the vote goes to the deepest family."),
            Step("rounds", "families surface error", {"beta": 0.1},
                 "β charges every tree alike. Only 6 trees are left, but all are still of depth 4."),
            Step("rounds", "families surface error", {"beta": 0.0, "lam": 1.0},
                 "λ charges by size. It leaves 5 trees, and none is deeper than 2."),
            Step("rounds", "surface error families",
                 {"noise": 0.3, "flipped": 0.1, "lam": 0.0, "max_iter": 200, "round": 200},
                 "Why want that? With more noise and a tenth of the labels flipped, AdaBoost builds an island for "
                 "each. It errs 17.2% on clean test points, with 3,429 nodes. Over ten seeds: 16%, about 3,500 nodes."),
            Step("rounds", "surface error families", {"lam": 0.2},
                 "At λ = 0.2 most islands are not worth their price: 11.8% error, with 190 nodes. Over ten seeds: "
                 "11%, about 230 nodes."),
        ],
        "Drag λ on from 0.2, watching the test error. When does the model become too simple?",
    ),
    Lesson(
        "Two losses, wrong labels",
        "Which loss is more upset by a mislabelled point?",
        [
            Step("rounds", "surface error",
                 {**_FREE, "data": "blobs", "noise": 0.0, "flipped": 0.03, "max_depth": 1, "max_iter": 30, "round": 3},
                 "Nine labels are flipped. Under the exponential loss a row's weight grows without limit as it "
                 "gets more wrong: by round 3 the heaviest weighs 15 times the average."),
            Step("rounds", "surface error", {"loss": "logistic"},
                 "The logistic loss's slope levels off. In the same round its heaviest row weighs only 4 times "
                 "the average."),
            Step("rounds", "error", {"round": 30},
                 "Here that pays. After 30 rounds, over ten seeds, the logistic loss errs 2.0% and the exponential "
                 "3.1%. It is a tendency, not a law."),
        ],
        "Switch the loss back and forth while it plays. Then drop an outlier of your own on the Data page.",
    ),
    Lesson(
        "DeepBoost-γ",
        "Can we prefer simple trees with no penalty at all?",
        [
            Step("rounds", "step", {"gamma": 0.1, "round": 1},
                 "DeepBoost-γ climbs the families from the simplest, and stops at the first whose edge over chance "
                 "is above γ. In round 1 a stump is enough."),
            Step("rounds", "families step surface", {"round": 60},
                 "As the weights get harder, stumps fall short and it climbs. At γ = 0.1 it never goes past depth 2."),
            Step("rounds", "families step surface", {"gamma": 0.3},
                 "Ask for γ = 0.3, and most of the vote goes to depths 3 and 4."),
        ],
        "Find the largest γ at which only stumps are used.",
    ),
    Lesson(
        "Two learners at once",
        "Can boosting step along two different kinds of learner together?",
        [
            Step("two_learners", "plane", {"order": "second"},
                 "Each round fits a tree g and a ridge h, and must pick two steps, ε and δ. Newton's step goes to "
                 "the lowest point of the dashed quadratic. It lowers the risk, but stops short of the true minimum."),
            Step("two_learners", "plane", {"quadratic": "printed"},
                 "The quadratic as the paper prints it is not the risk's own: it bends along δ by 583, where the "
                 "risk bends by 39."),
            Step("two_learners", "error", {"quadratic": "exact", "data": "digits-two-views", "round": 20},
                 "Now the tree sees six measures of a digit's shape, and the ridge its pixels. Alone they err "
                 "29.7% and 5.2%. Together they err 1.7%."),
        ],
        "First order searches for the true minimum, and is far ahead after one round. Play on: does it keep its lead?",
    ),
]  # fmt: skip


def settings_at(lesson: int, step: int, current: Settings = DEFAULTS) -> Settings:
    """The settings of a step. Lessons and steps count from 1."""
    settings = replace(current.only(*KEPT_IN_LESSONS), lesson=lesson, lesson_step=step)
    for done in LESSONS[lesson - 1].steps[:step]:
        settings = settings.changed(**done.changes)
    return settings
