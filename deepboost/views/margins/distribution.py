"""Margins: their distribution, their history, and the rows behind a range of them."""

import numpy as np

from deepboost.analysis.tree_run import LEVELS, TreeRun
from deepboost.player.channels import Each, Pick
from deepboost.player.palette import CLASSES
from deepboost.player.scene import Axis, Gesture, Panel, mark
from deepboost.player.words import formula, text
from deepboost.views.figures.ensemble import (
    MARGIN_AXIS,
    SHARE_AXIS,
    distribution_marks,
    error_panel,
    surface_mark,
    surface_panel,
)
from deepboost.views.figures.ground import ground_of

_IMAGES = 18
_LEVELS_PER_BAR = 5


def distribution_panel(run: TreeRun, key: str, name: str, rho: float) -> Panel:
    train, test = Each(run.margin_errors(rho)), Each(run.margin_errors(rho, test=True))
    marks = [
        *distribution_marks(run),
        mark("rule", x=rho, color="accent", width=2.5, text=f"ρ = {rho:g}", draggable=True, side=-1),
        mark("points", x=rho, y=train, color="train"),
        mark("points", x=rho, y=test, color="test"),
    ]
    caption = r"\text{Margin ≤ ρ: }\mathit{R̂}_ρ = @train:%\text{ of train}" + r"\text{, }@test:%\text{ of test}" * (
        len(run.data.y_test) > 0
    )
    return Panel(
        key,
        f"Margins: {name}",
        marks,
        MARGIN_AXIS,
        SHARE_AXIS,
        captions=[formula(caption, train=train, test=test)],
        help="A row's margin is the share of the vote for its true class, less the share against. The curve gives the "
        "share of rows at or below each margin: at 0 that is the error, and at ρ it is the first term of Theorem 1.",
        gesture=Gesture("point", ("rho",)),
    )


def history_panel(run: TreeRun, key: str, name: str, axis: Axis) -> Panel:
    errors = error_panel(run)
    return Panel(
        key,
        f"Error: {name}",
        errors.marks,
        Axis("round, log scale", (1, max(run.n_rounds, 2)), "log"),
        axis,
        [*errors.captions, text("least margin {least}", least=Each(run.least_margins))],
        "Training error stops at 0, but the margins go on growing, and test error often falls with them.",
    )


def histogram_panel(run: TreeRun, low: float, high: float) -> Panel:
    edges, below = LEVELS[::_LEVELS_PER_BAR], run.distributions[0][:, ::_LEVELS_PER_BAR].copy()
    below[:, 0] = 0  # the first bar has the rows at exactly −1 too
    shares = np.diff(below, axis=1).astype(np.float32)
    top = float(shares[len(shares) // 4 :].max())
    return Panel(
        "histogram",
        "Pick a range of margins",
        [
            mark("bars", x=low, x2=high, y=2, color="accent", opacity=0.18, legend="picked"),
            mark("bars", x=edges[:-1], x2=edges[1:], y=Each(shares), color="muted", fill=0.9, legend="training rows"),
            mark("rule", x=0, color="text"),
        ],
        MARGIN_AXIS,
        Axis("share of rows", (0, 1.1 * top), format="%", close=Each(np.outer(shares.max(axis=1), [0, 1.1]))),
        captions=["The training margins."],
        prompt="Drag across the bars to pick a range.",
        help="The same training margins as a histogram. Another panel shows the rows in the picked range.",
        gesture=Gesture("range", ("margin_from", "margin_to"), edges.tolist()),
    )


def picked_panel(run: TreeRun, low: float, high: float) -> Panel:
    ground, shape = ground_of(run), run.data.image_shape
    counts, shown, values = [], [], []
    for margins in run.margins():
        inside = (low <= margins) & (margins <= high)
        counts.append(inside.sum(axis=1))
        ranked = np.where(inside, margins, np.inf)
        if shape:
            rows = np.argpartition(ranked, _IMAGES, axis=1)[:, :_IMAGES]
            rows = np.take_along_axis(rows, np.take_along_axis(ranked, rows, 1).argsort(axis=1), 1)
            shown.append(rows)
        values.append(np.take_along_axis(ranked, rows, 1) if shape else ranked[:, ground.rows])
    picked = np.vstack(values).astype(np.float32)
    is_picked, title = (
        np.isfinite(picked),
        text(
            "{n:d} rows with a margin from {span}",
            n=Each(np.concatenate(counts)),
            span=f"{low:g} to {high:g}".replace("-", "−"),
        ),
    )
    if not shape:
        points = ground.points(
            run.data, radius=Each(np.where(is_picked, 5, 1.5).astype(np.float32)), ring=Each(is_picked)
        )
        return surface_panel(
            run, ground, [surface_mark(run, ground), *points], "Picked rows are large.", key="rows", title=title
        )

    rows = np.vstack(shown)
    needed, which = np.unique(rows, return_inverse=True)
    pixels = run.data.X[needed, -shape[0] * shape[1] :]
    gallery = mark(
        "gallery",
        pixels=(255 * pixels / pixels.max()).astype(np.uint8),
        columns=shape[1],
        which=Each(np.where(is_picked, which.reshape(rows.shape), -1)),
        color=Pick(CLASSES, Each(run.data.y[rows])),
        text=text("{margin}", margin=Each(picked)),
    )
    legend = [
        mark("bars", show=False, color=CLASSES[k], legend=f"labelled {name}") for k, name in enumerate(run.data.classes)
    ]
    return Panel(
        "rows",
        title,
        [gallery, *legend],
        captions=[f"The {_IMAGES} lowest at most, each with its margin."],
        help="The training digits in the picked range. Low margins are the ambiguous or badly written ones.",
    )
