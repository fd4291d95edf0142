"""One run's margins: their distribution and its history, beside the errors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from deepboost.analysis.margins import flawless_since
from deepboost.analysis.tree_run import LEVELS, TreeRun
from deepboost.arrays import Floats
from deepboost.player.channels import Each, Either, Pick, small
from deepboost.player.scene import Axis, Gesture, Mark, Panel, mark
from deepboost.player.words import formula, text
from deepboost.views.figures.ensemble import MARGIN_AXIS, SHARE_AXIS, distribution_marks, error_axis

MARGIN_HELP = (
    "The trees vote on each row. A row's margin is the share of the vote for its true class, less the share against: "
    "1 if all are right, and below 0 if the row is wrong. The curve gives the share of rows at or below each margin, "
    "so the further right it lies, the surer the vote."
)
SOURCES = {
    "letter": "The experiment of Schapire, Freund, Bartlett and Lee (1998), with two classes.",
    "long-servedio": "Long and Servedio (2010): a plain majority of the 21 features is always right.",
}
NO_TREE = "Here no tree is worth its price, so there is no vote. Lower λ or β."
GHOST_COLOURS = ("class0", "class2", "class1", "class3", "class9")
BAR_EDGES = LEVELS[::5]


def log_rounds_axis(n_rounds: int) -> Axis:
    return Axis("round, log scale", (1, max(n_rounds, 2)), "log")


def stretched_error_axis(*curves: Floats) -> Axis:
    """Where the errors end far below where they began, late changes would not show on an even scale."""
    axis = error_axis(*curves)
    top = axis.range[1]
    if np.nanmax([curve[-1] for curve in curves]) > top / 4:
        return axis
    ticks = [(share, f"{share:.0%}") for share in (0, 0.01, 0.03, 0.1, 0.2, 0.5) if share <= top]
    return replace(axis, label="error, stretched", scale="sqrt", ticks=ticks)


def sentence(run: TreeRun) -> dict[str, Any]:
    since = flawless_since(run)
    meaning = "A row's margin is the share of the trees' vote for its true class, less the share against. "
    told = [
        meaning + ("There is no vote yet, so every margin is 0." if run.n_rounds else NO_TREE),
        meaning + "The vote is wrong on {wrong:#row} of the {m:d} that it trains on, and the least margin is {least}.",
        meaning + "Now every training row is right, and the least margin is {least}. Is there anything left to learn?",
        "There has been no training mistake since round {since:d}. Since then the least margin has gone from "
        "{least_then} to {least}" + ", and the test error from {test_then:%} to {test:%}" * run.data.has_test + ".",
    ]
    which = np.select([run.norms == 0, since == 0, since == run.frames], [0, 1, 2], 3)
    now = {"least": run.least_margins, "test": run.test_errors}
    then = {f"{name}_then": values[since] for name, values in now.items()}
    values = now | then | {"since": since, "wrong": np.rint(run.train_errors * len(run.data.y))}
    return text(Pick(told, Each(which)), m=len(run.data.y), **{name: Each(each) for name, each in values.items()})


def _ghosts(run: TreeRun, rounds: Sequence[int]) -> list[Mark]:
    """Each stays behind once the run has passed it."""
    kept = zip((t for t in rounds if 0 < t < run.n_rounds), GHOST_COLOURS, strict=False)
    return [
        mark(
            "line",
            x=LEVELS,
            y=run.distributions[0][t],
            color=colour,
            width=1.5,
            show=Each(run.frames > t),
            legend=f"round {t}",
        )
        for t, colour in kept
    ]


def distribution_panel(run: TreeRun, adaboost: TreeRun, rho: float, ghosts: Sequence[int]) -> Panel:
    train, test = Each(run.margin_errors(rho)), Each(run.margin_errors(rho, test=True))
    marks = [
        *distribution_marks(run),
        *_ghosts(run, ghosts),
        mark("rule", x=rho, color="accent", width=2, text=f"ρ = {rho:g}", draggable=True, side=-1),
        mark("points", x=rho, y=train, color="train"),
        mark("points", x=rho, y=test, color="test"),
    ]
    caption = "Margin at most ρ: {train:%} of training rows" + ", {test:%} of test rows" * run.data.has_test
    exact = r"\mathit{R̂}_ρ = @train:%" + r"\quad\text{on the test rows: }@test:%" * run.data.has_test
    if adaboost is not run:
        theirs = small(adaboost.distributions[0])
        marks.insert(0, mark("line", x=LEVELS, y=theirs, color="adaboost", dash=True, legend="AdaBoost, train"))
    return Panel(
        "margins",
        "How sure is the vote?",
        marks,
        MARGIN_AXIS,
        SHARE_AXIS,
        captions=[Either(text(caption + ".", train=train, test=test), formula(exact, train=train, test=test))],
        help=f"{MARGIN_HELP} Its height at $ρ$ is the first term of Theorem 1. Thin curves are of earlier rounds.",
        row_span=2,
        gesture=Gesture("point", ("rho",)),
    )


def history_panel(run: TreeRun, adaboost: TreeRun, source: str) -> Panel:
    curves = [(run, run.train_errors, {"color": "train", "legend": "train"})]
    if run.data.has_test:
        curves.append((run, run.test_errors, {"color": "test", "legend": "test"}))
    if adaboost is not run:
        look: dict[str, Any] = {"color": "adaboost", "dash": True, "legend": f"AdaBoost, {run.data.judged_name}"}
        curves.insert(0, (adaboost, adaboost.judged_errors, look))
    marks = [mark("line", x=one.frames, y=errors, grows=True, **look) for one, errors, look in curves]
    if since := int(flawless_since(run)[-1]):
        passed = {"color": "muted", "show": Each(run.frames >= since)}
        marks.append(
            mark("rule", x=since, text="no more training mistakes", side=-1 if since**2 > run.n_rounds else 1, **passed)
        )
        if run.data.has_test:
            level = float(run.test_errors[since])
            marks.append(mark("segments", x=since, x2=run.n_rounds, y=level, y2=level, width=1, dash=True, **passed))
    caption = "Training error {train:%}" + ", test error {test:%}" * run.data.has_test + "."
    return Panel(
        "history",
        "How often is it wrong?",
        marks,
        log_rounds_axis(max(run.n_rounds, adaboost.n_rounds)),
        stretched_error_axis(*(errors for _, errors, _ in curves)),
        [text(caption, train=Each(run.train_errors), test=Each(run.test_errors)), *filter(None, [source])],
        "Test error is measured on rows that training never sees. It often goes on falling after the training error "
        "has reached 0. Schapire, Freund, Bartlett and Lee (1998) explained that by the lowest margins, which go on "
        "growing, often at the cost of the high ones.",
        row_span=2,
    )


def histogram_panel(run: TreeRun, low: float, high: float) -> Panel:
    below = run.distributions[0][:, LEVELS.searchsorted(BAR_EDGES)]
    below[:, 0] = 0  # the first bar has the rows at exactly −1 too
    shares = np.diff(below, axis=1).astype(np.float32)
    top = float(shares[len(shares) // 4 :].max())
    return Panel(
        "histogram",
        "How many have each margin?",
        [
            mark("bars", x=low, x2=high, y=2, color="accent", opacity=0.18, legend="picked"),
            mark(
                "bars",
                x=BAR_EDGES[:-1],
                x2=BAR_EDGES[1:],
                y=Each(shares),
                color="muted",
                fill=0.9,
                legend="training rows",
            ),
            mark("rule", x=0, color="text"),
        ],
        MARGIN_AXIS,
        Axis("share of rows", (0, 1.1 * top), format="%", close=Each(np.outer(shares.max(axis=1), [0, 1.1]))),
        captions=["Left of 0 is wrong."],
        prompt="Click a bar, or drag across some.",
        help="The same training margins as a histogram. Another panel shows the rows in the picked range.",
        gesture=Gesture("range", ("margin_from", "margin_to"), BAR_EDGES.tolist()),
    )
