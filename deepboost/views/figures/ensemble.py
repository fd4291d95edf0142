"""The ensemble as it grows: its surface, its trees, its errors, its margins and its families."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from deepboost.analysis.tree_run import LEVELS, TreeRun
from deepboost.arrays import Array, Floats
from deepboost.player.channels import Each
from deepboost.player.palette import DEPTHS
from deepboost.player.scene import Axis, Mark, Panel, mark
from deepboost.player.words import counted, formula, text
from deepboost.views.figures.families import family_name
from deepboost.views.figures.ground import Ground, ground_of

MARGIN_AXIS = Axis("margin, y f(x) ÷ ‖α‖₁", (-1, 1))
SHARE_AXIS = Axis("rows at or below it", (0, 1.02), format="%")


def rounds_axis(n_rounds: int) -> Axis:
    return Axis("round", (0, max(n_rounds, 1)), format="d")


def error_axis(*curves: Floats) -> Axis:
    """From 0, with room for every round but the guess made before the first."""
    top = np.nanmax(np.concatenate([curve[1:] if len(curve) > 1 else curve for curve in curves]))
    return Axis("error", (0, max(0.05, 1.15 * float(top))), format="%")


def forest_asset(run: TreeRun) -> dict[str, Array]:
    """Goes in a scene's assets, under the name that its surface and tree marks give as `forest`."""
    nodes, trees, _ = run.hypotheses
    columns = {name: np.ascontiguousarray(nodes[name]) for name in ("feature", "threshold", "left", "depth", "vote")}
    return columns | {"root": trees[:, 0], "cut": trees[:, 2]}


def surface_mark(run: TreeRun, ground: Ground, forest: str = "forest", follows: bool = False) -> Mark:
    """The steps so far, piled up. If it `follows`, it outlines each round's tree and shows a hovered one alone."""
    steps, cells = run.trace.steps, None
    if ground.nearest is not None:
        votes = (run.hypotheses if follows else run.trace.forest).votes(run.data.X[ground.rows])
        cells = {
            "nearest": ground.nearest,
            "votes": votes.view(np.uint8) if len(votes) else np.zeros((1, 80), np.uint8),
        }
    return mark(
        "surface",
        forest=forest,
        chosen=steps["coordinate"],
        alphas=steps["alpha"],
        saturation=Each(0.5 * run.norms),
        cells=cells,
        follows=follows,
        outlined=Each(run.moved) if follows else -1,
    )


def surface_panel(
    run: TreeRun, ground: Ground, marks: Sequence[Mark], caption: str, help: str = "", vote: str = "f", **rest: Any
) -> Panel:
    if ground.nearest is None:
        title = "Decision surface"
        about = f"The ground takes the colour of the class that {vote} votes for, deeper where it is surer."
    else:
        title = f"Two of {counted(run.data.X.shape[1], 'feature')}" if run.data.X.shape[1] > 1 else "The one feature"
        about = (
            "This is not the decision surface, which a flat picture cannot hold. Rows stand in the order of two of "
            "their features, and those with equal values are shuffled within a band. The patch of ground under each "
            "row shows the model's true vote on that row, from all of its features."
        )
        caption = f"Ground: the vote on the nearest row. {caption}"
    captions = [caption, *([f"{ground.note}; all of them are trained on."] if ground.note else [])]
    return Panel(
        **{"key": "surface", "title": title, **rest},
        marks=marks,
        x=ground.x,
        y=ground.y,
        captions=captions,
        help=f"{about} {help}",
    )


def weighted_surface(run: TreeRun, weights: Floats, margins: Floats, ground: Ground | None = None) -> Panel:
    """`weights` and `margins` are (states, drawn rows)."""
    ground = ground or ground_of(run)
    relative = (weights[run.states] * len(run.data.y)).astype(np.float32)
    wrong = (margins < 0) | ((margins == 0) & (run.data.y[ground.rows] == 1) & (run.norms > 0)[:, None])
    points = ground.points(
        run.data,
        radius=Each(np.clip(np.sqrt(relative) * (2.7 if len(ground.rows) < 400 else 2.3), 1.6, 22)),
        ring=Each(wrong),
        opacity=0.88,
        tip=text("weight {weight} × the average", weight=Each(relative)),
    )
    ring = mark("points", show=False, hollow=True, color="text", legend="wrong")
    return surface_panel(
        run,
        ground,
        [surface_mark(run, ground, follows=True), *points, ring],
        "Area: weight D(i)." + (" Lines: this round's cuts." if ground.nearest is None else ""),
        "A point's area is its weight D(i) as this round began: rows that the ensemble finds hard grow. "
        "Ringed points are still wrong after the step.",
    )


def tree_panel(run: TreeRun, tab: str = "") -> Panel:
    nodes = run.hypotheses.nodes
    keys = np.where(nodes["feature"] >= 0, (nodes["feature"] * 512 + nodes["code"]) * 2 + nodes["missing_left"], -1)
    _, firsts, asks = np.unique(keys, return_index=True, return_inverse=True)
    edges, has_missing = run.trace.cuts.edges, np.any(np.isnan(run.data.X), axis=0).tolist()
    questions = []
    for threshold, feature, code, missing_left in nodes[firsts][
        ["threshold", "feature", "code", "missing_left"]
    ].tolist():
        question = (
            run.data.encoder.question(feature, _shortest(threshold, edges[feature], code)) if feature >= 0 else ""
        )
        questions.append(question + " or missing" * bool(missing_left and has_missing[feature]))
    tree = mark("tree", forest="forest", hypothesis=Each(run.moved), questions=questions, asks=asks)
    legend = [
        mark("points", show=False, color=f"class{k}", shape=k, legend=name) for k, name in enumerate(run.data.classes)
    ]
    return Panel(
        "tree",
        "This round's tree",
        [tree, *legend],
        tab=tab,
        captions=["This round's tree h, or the one that you hover."],
        help="Each line is a question. A coloured answer is a leaf, where the tree votes for that class; "
        "any other answer leads to the line below. Thresholds are rounded for reading.",
    )


def _shortest(threshold: float, edges: Floats, code: int) -> float:
    """The threshold in few digits, yet enough to tell it from the feature's neighbouring cuts."""
    if threshold == np.inf:  # present against missing
        return threshold
    gap = min(threshold - edges[code - 2] if code > 1 else np.inf, edges[code] - threshold)
    for digits in range(4, 16):
        rounded = float(f"{threshold:.{digits}g}")
        if not abs(rounded - threshold) > gap / 20:
            return rounded
    return threshold


def error_panel(run: TreeRun, tab: str = "") -> Panel:
    has_test = run.data.has_test
    marks = [mark("line", x=run.frames, y=run.train_errors, color="train", legend="training", grows=True)]
    summary, about = "train error {train:%}", "The share of rows that the vote gets wrong."
    if has_test:
        marks.append(mark("line", x=run.frames, y=run.test_errors, color="test", legend="test", grows=True))
        summary += ", test error {test:%}"
        about += f" Test error is on {counted(len(run.data.y_test), 'row')} that training never sees."
    return Panel(
        "error",
        "How often is it wrong?",
        marks,
        rounds_axis(run.n_rounds),
        error_axis(run.train_errors, run.test_errors),
        [text(summary, train=Each(run.train_errors), test=Each(run.test_errors))],
        about,
        tab,
    )


def distribution_marks(run: TreeRun) -> list[Mark]:
    train, test = (Each(shares.astype(np.float32)) for shares in run.distributions)
    marks = [mark("rule", x=0, color="muted"), mark("line", x=LEVELS, y=train, color="train", legend="train")]
    return marks + [mark("line", x=LEVELS, y=test, color="test", legend="test")] * run.data.has_test


def margins_panel(run: TreeRun, tab: str = "") -> Panel:
    return Panel(
        "margins",
        "Margin distribution",
        distribution_marks(run),
        MARGIN_AXIS,
        SHARE_AXIS,
        captions=[text("The least training margin is {least}.", least=Each(run.least_margins))],
        help="A row's margin is the share of the vote for its true class, less the share against. Below 0 the row is "
        "wrong. The further right the curve lies, the surer the ensemble is.",
        tab=tab,
    )


def family_stack(run: TreeRun, parts: Floats, grows: bool = True, x: Floats | None = None) -> list[Mark]:
    """(points, depths) as stacked areas in the families' colours."""
    tops = np.cumsum(parts, axis=1)
    return [
        mark(
            "area",
            x=run.frames if x is None else x,
            y=tops[:, depth],
            y2=tops[:, depth] - parts[:, depth],
            color=DEPTHS[depth],
            legend=family_name(run.trace.families, depth),
            grows=grows,
        )
        for depth in range(parts.shape[1])
    ]


def usage_panel(run: TreeRun, title: str = "Family usage", key: str = "families") -> Panel:
    shares = run.family_shares
    return Panel(
        key,
        title,
        [*family_stack(run, shares), mark("rule", x=Each(run.frames), color="text")],
        rounds_axis(run.n_rounds),
        Axis("share of the vote", (0, 1), format="%"),
        captions=[
            formula(
                r"\text{trees: }@trees:d\quad\text{nodes: }@nodes:d\quad\text{whole vote ‖α‖₁: }@norm",
                trees=Each(run.n_trees),
                nodes=Each(run.n_nodes),
                norm=Each(run.norms),
            )
        ],
        help="How the ensemble's whole weight, ‖α‖₁ = Σ|α|, is shared among the families. A larger λ makes deep trees "
        "dearer, and moves the weight to shallow ones.",
    )
