"""The ensemble as it grows: its surface, its trees, its errors, its margins and its families."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from deepboost.analysis.replay import Replay
from deepboost.analysis.tree_run import LEVELS, TreeRun, is_wrong
from deepboost.arrays import Array, Floats
from deepboost.player.channels import Each, Either
from deepboost.player.scene import Axis, Mark, Panel, mark
from deepboost.player.words import counted, formula, text
from deepboost.views.figures.families import depth_colours, legend_names
from deepboost.views.figures.ground import Ground

MOST_NUMBERED = 14  # so few points are each drawn with their number
_CHOOSING, _VOTING = 2, 4  # stages of a round in slow motion
MARGIN_AXIS = Axis(Either("margin", "margin, y f(x) ÷ ‖α‖₁"), (-1, 1))
SHARE_AXIS = Axis("at or below", (0, 1.02), format="%")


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


def weights_of(run: TreeRun) -> dict[str, Array]:
    """The channels from which a mark tells every tree's α in every frame."""
    return {"chosen": run.moved[1:], "alphas": run.trace.steps["alpha"]}


def _as_bytes(votes: Array) -> Array:
    return votes.view(np.uint8) if len(votes) else np.zeros((1, 8 * votes.shape[1]), np.uint8)


def surface_mark(run: TreeRun, ground: Ground, forest: str = "forest", follows: bool = False) -> Mark:
    """The trees so far, piled up. If it `follows`, it outlines each round's tree and shows a hovered one alone."""
    cells = None
    if ground.nearest is not None:
        votes = (run.hypotheses if follows else run.trace.forest).votes(run.data.X[ground.rows])
        cells = {"nearest": ground.nearest, "votes": _as_bytes(votes)}
    return mark(
        "surface",
        forest=forest,
        saturation=Each(0.5 * run.norms),
        cells=cells,
        follows=follows,
        outlined=Each(run.moved) if follows else -1,
        **weights_of(run),
    )


def surface_panel(
    run: TreeRun, ground: Ground, marks: Sequence[Mark], caption: str, help: str = "", vote: str = "f", **rest: Any
) -> Panel:
    if ground.nearest is None:
        title = "What does the model answer here?"
        about = (
            "Each point is an example to learn from, and its shape is its true class. The ground takes the colour of "
            f"the class that {vote} votes for, deeper where it is surer."
        )
        caption = f"Paler ground is less sure. {caption}"
    else:
        title = f"Two of {counted(run.data.X.shape[1], 'feature')}" if run.data.X.shape[1] > 1 else "The one feature"
        about = (
            "This is not the decision surface, which a flat picture cannot hold. Rows stand in the order of two of "
            "their features, and those with equal values are shuffled within a band. The patch of ground under each "
            "row shows the model's true vote on that row, from all of its features."
        )
        caption = f"Ground: the vote on the nearest row. {caption}"
    captions = [*([f"{ground.note}; all of them are trained on."] if ground.note else []), caption]
    return Panel(
        **{"key": "surface", "title": title, **rest},
        marks=marks,
        x=ground.x,
        y=ground.y,
        captions=captions,
        help=f"{about}\n\n{help}".strip(),
    )


class DrawnRows(NamedTuple):
    """What several panels show of the drawn rows. Sharing the arrays sends each once."""

    weights: Array  # (frames, rows): as multiples of the average
    is_wrong: Each
    votes: Array  # (coordinates, bytes): a bit for each row

    @classmethod
    def of(cls, run: TreeRun, replay: Replay) -> "DrawnRows":
        wrong = is_wrong(replay.margins, run.data.y[replay.rows]) & (run.norms > 0)[:, None]
        weights = (replay.weights[run.states] * len(run.data.y)).astype(np.float32)
        return cls(weights, Each(wrong), _as_bytes(run.trace.forest.votes(run.data.X[replay.rows])))


def weighted_surface(run: TreeRun, drawn: DrawnRows, ground: Ground, pickable: bool = False) -> Panel:
    count, flipped, weights = len(ground.rows), run.data.flipped[ground.rows], Each(drawn.weights)
    points = ground.points(
        run.data,
        radius=9 if count <= MOST_NUMBERED else 3.4 if count < 400 else 2.8,
        area=weights,
        ring=drawn.is_wrong,
        cross=flipped,
        opacity=0.9,
        tip=text("{name}\nweight {weight} × the average", name=ground.row_names, weight=weights),
        pickable=pickable,
        stages={"ring": _VOTING},
    )
    surface = surface_mark(run, ground, follows=True) | {"alone_in_stage": _CHOOSING}
    surface["stages"] = {"alphas": _VOTING, "saturation": _VOTING}
    marks = [surface, *points, mark("points", show=False, hollow=True, color="text", legend="wrong")]
    if flipped.any():
        marks.append(mark("points", show=False, cross=True, color="text", legend="label flipped"))
    if ground.nearest is None:
        marks.append(mark("line", show=False, color="accent", legend="this round's cuts"))
    if count <= MOST_NUMBERED:
        x, y = ground.places.T.copy()
        numbers = text("{number:d}", number=run.data.row_numbers[ground.rows])
        marks.append(mark("label", x=x, y=y, dx=1.6, dy=-0.9, text=numbers, bold=True))
    return surface_panel(
        run,
        ground,
        marks,
        "Larger points weigh more.",
        "A point's area is its weight as this round began: the worse the vote treated it, the larger. "
        "Ringed points are still wrong after the round.",
        vote="the model",
        prompt="Click one to see why." if pickable else "",
        height=1.25,
    )


def tree_panel(run: TreeRun, tab: str = "") -> Panel:
    nodes = run.hypotheses.nodes
    features, codes = nodes["feature"].astype(np.int64), nodes["code"].astype(np.int64)
    keys = np.where(features >= 0, features << 33 | codes << 1 | nodes["missing_left"], -1)
    _, firsts, asks = np.unique(keys, return_index=True, return_inverse=True)
    edges, has_missing = run.trace.cuts.edges, run.data.has_missing.tolist()
    distinct = nodes[firsts][["threshold", "feature", "code", "missing_left"]].tolist()
    questions = [
        run.data.encoder.question(
            feature, _shortest(threshold, edges[feature], code), missing_left and has_missing[feature]
        )
        if feature >= 0
        else ""
        for threshold, feature, code, missing_left in distinct
    ]
    tree = mark(
        "tree", forest="forest", hypothesis=Each(run.moved), questions=questions, asks=asks, classes=run.data.classes
    )
    legend = [
        mark("points", show=False, color=f"class{k}", shape=k, legend=name) for k, name in enumerate(run.data.classes)
    ]
    return Panel(
        "tree",
        "What does this round's tree ask?",
        [tree, *legend],
        tab=tab,
        captions=["This round's tree, or the one that you point at."],
        help="A tree asks a point one question after another, and each answer leads to the next. The last leads to a "
        "leaf, where the tree votes for a class. A large tree is listed with a question a line. Thresholds are rounded "
        "for reading.",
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
    marks = [mark("line", x=run.frames, y=run.train_errors, color="train", legend="train", grows=True)]
    summary, about = (
        "train error {train:%}",
        "The share of points that the vote gets wrong. It learns from the train points.",
    )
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
        "How sure is the vote?",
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
    tops, deepest = np.cumsum(parts, axis=1), parts.shape[1] - 1
    colours, names = depth_colours(deepest), legend_names(run.trace.families, deepest)
    return [
        mark(
            "area",
            x=run.frames if x is None else x,
            y=tops[:, depth],
            y2=tops[:, depth] - parts[:, depth],
            color=colours[depth],
            legend=names[depth],
            grows=grows,
        )
        for depth in range(parts.shape[1])
        if depth or parts[:, 0].any()
    ]


def usage_panel(run: TreeRun, title: str) -> Panel:
    numbers = {"trees": Each(run.n_trees), "nodes": Each(run.n_nodes), "norm": Each(run.norms)}
    maths = formula(r"\text{trees: }@trees:d\quad\text{nodes: }@nodes:d\quad ‖α‖_1 = @norm", **numbers)
    return Panel(
        "families",
        title,
        [*family_stack(run, run.family_shares), mark("rule", x=Each(run.frames), color="text")],
        rounds_axis(run.n_rounds),
        Axis("share of say", (0, 1), format="%"),
        [Either(text("{trees:#tree}. Depth counts questions in a row.", **numbers), maths)],
        r"""A tree's depth is the most questions that it asks of a point. Trees of one depth make a family, and the
chart shows how all the say, $‖α‖_1 = Σ\,|α_j|$, is shared among the families.

A deep tree can fit more, but is more likely to fit luck. A larger $λ$ makes deep trees dearer, and moves the say to
shallow ones.""",
    )
