"""Up to four runs on one split and one scrubber."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from deepboost.arrays import Array, Floats
from deepboost.explorer.compare.pins import read_pins
from deepboost.explorer.figures.ensemble import (
    Mark,
    error_axis,
    forest_asset,
    rounds_axis,
    surface_mark,
    surface_panel,
)
from deepboost.explorer.figures.ground import ground_of
from deepboost.explorer.memory import remembered
from deepboost.explorer.palette import DEPTHS, family_name
from deepboost.explorer.player.mount import View
from deepboost.explorer.player.scene import Axis, Each, Packed, Panel, Scene, mark, text
from deepboost.explorer.runs import Run, run_on
from deepboost.explorer.settings import Settings
from deepboost.explorer.sources import dataset_of
from deepboost.explorer.viewer import Viewer

_COLOURS = ("adaboost", "positive", "accent", "negative")
Runs = Mapping[str, Run]


def contenders(settings: Settings) -> dict[str, Settings]:
    if settings.side_runs == "pins":
        pins = {f"Pin {k + 1}": pin for k, pin in enumerate(read_pins(settings.pins))}
        return pins | {"Now": settings.model()}
    models = (
        settings.changed(lam=0, beta=0),
        settings.changed(lam=0),
        replace(settings, algorithm="deepboost"),
        replace(settings, algorithm="gamma"),
    )
    plain = "LogReg" if settings.loss == "logistic" else "AdaBoost"
    return dict(zip((plain, f"{plain}-L1", "DeepBoost", "DeepBoost-γ"), models, strict=True))


def side_by_side_view(viewer: Viewer) -> View:
    data, models = dataset_of(viewer), contenders(viewer.settings)
    scene = _scene(tuple(models), *(run_on(data, model) for model in models.values()))
    if viewer.settings.side_runs == "pins":
        return View(scene, ("lam", "beta", "gamma", "algorithm", "loss"))
    return View(scene, ("lam", "beta", "gamma", "loss"), all_live=True)


@remembered
def _scene(names: tuple[str, ...], *fitted: Run) -> Packed:
    runs, count = dict(zip(names, fitted, strict=True)), len(names)
    last, has_test = max(run.n_rounds for run in fitted), len(fitted[0].data.y_test) > 0
    errors = {"Training": [run.train_errors for run in fitted]}
    if has_test:
        errors = {"Test": [run.test_errors for run in fitted]} | errors
    kind, axis = next(iter(errors)), error_axis(*(curve for curves in errors.values() for curve in curves))
    least = min(float(curve.min()) for curves in errors.values() for curve in curves)
    axis = replace(axis, range=(0.9 * least, axis.range[1]))  # the runs differ by little
    surfaces = [
        _surface(k, name, run, kind, errors[kind][k], span=2 if count == 2 else 1)
        for k, (name, run) in enumerate(runs.items())
    ]
    curves = [_errors(runs, *part, axis, last, tabbed=has_test and count % 2 == 1) for part in errors.items()]
    if not has_test and count % 2 == 0:
        curves = [replace(curves[0], span=2)]
    return Scene(
        [*surfaces, *curves, _error_by_nodes(runs, kind, errors[kind], axis), _usage(runs, last)],
        last,
        _sentence(runs, kind, errors[kind], last),
        columns=(2, 4, 3, 4)[count - 1],
        assets={f"forest{k}": forest_asset(run) for k, run in enumerate(fitted)},
        least_width=240,
    ).pack()


def _held(values: Array, last: int) -> Array:
    """A run that stops early keeps its final state."""
    return values[np.minimum(np.arange(last + 1), len(values) - 1)]


def _sentence(runs: Runs, kind: str, errors: list[Floats], last: int) -> Each:
    names, sentences = np.array(list(runs)), ["Before round 1, every ensemble is empty."]
    wrong = np.column_stack([_held(curve, last) for curve in errors])
    nodes = np.column_stack([_held(run.n_nodes, last) for run in runs.values()])
    if len(runs) == 1:
        return Each(
            ["Nothing is pinned. Press “Pin this run” in the sidebar, then change a setting to compare the two."]
        )
    for these, sizes in zip(wrong[1:], nodes[1:], strict=True):
        sentences.append(
            f"Lowest {kind.lower()} error: {', '.join(names[these == these.min()])} ({these.min():.1%}). "
            f"Fewest nodes: {', '.join(names[sizes == sizes.min()])} ({sizes.min():,}). "
            "One split is weak evidence; the paper's protocol tests a lead."
        )
    return Each(sentences)


def _recipe(s: Settings) -> list[str]:
    rule = f"γ = {s.gamma:g}" if s.algorithm == "gamma" else f"λ = {s.lam:g}, β = {s.beta:g}"
    trees = f"depth ≤ {s.max_depth}" if s.families == "trees" else "H1 stumps" if s.max_depth == 1 else "stumps"
    searched = ", line search" * (s.loss == "logistic" and s.step == "line_search")
    return [rule, f"{s.loss}{searched}, {trees}"]


def _surface(k: int, name: str, run: Run, kind: str, errors: Floats, span: int) -> Panel:
    ground, (rule, rest) = ground_of(run.data), _recipe(run.settings)
    marks = [surface_mark(run, ground, f"forest{k}"), *ground.points(run.data, radius=2.4, opacity=0.85)]
    panel = surface_panel(run, ground, marks, "", key=f"run{k}", span=span)
    score = text(
        kind.lower() + " error {error:%}, {trees:d} trees, {nodes:d} nodes",
        error=Each(errors),
        trees=Each(run.n_trees),
        nodes=Each(run.n_nodes),
    )
    return replace(
        panel,
        title=f"{name}: {rule}",
        captions=[score, f"{rest}, {run.n_rounds} rounds", *[str(panel.title)] * (ground.nearest is not None)],
        help=f"{panel.title}. {panel.help} {ground.note}",
    )


def _lines(runs: Runs, xs: list[Array], ys: list[Floats]) -> list[Mark]:
    return [
        mark("line", x=x, y=y, color=colour, legend=name, grows=True, dash=k == 0 and len(runs) > 1)
        for k, (name, x, y, colour) in enumerate(zip(runs, xs, ys, _COLOURS, strict=False))
    ]


def _errors(runs: Runs, kind: str, errors: list[Floats], axis: Axis, last: int, tabbed: bool) -> Panel:
    return Panel(
        kind.lower(),
        f"{kind} error",
        _lines(runs, [run.frames for run in runs.values()], errors),
        rounds_axis(last),
        axis,
        help="Every run trains on the same rows and is tested on the same others. A curve ends where its run "
        "stops. If you tune by the test error it stops being one: choose on the λ × β map instead.",
        tab=f"{kind} error" * tabbed,
    )


def _error_by_nodes(runs: Runs, kind: str, errors: list[Floats], axis: Axis) -> Panel:
    nodes = [run.n_nodes for run in runs.values()]
    most = max(int(counts.max()) for counts in nodes)
    return Panel(
        "nodes",
        f"{kind} error against size",
        _lines(runs, nodes, errors),
        Axis("nodes in all active trees", (0, 1.05 * max(most, 1)), format="d"),
        axis,
        help="Each run's path, round by round. Lower left is better: few mistakes from a small model. "
        "A path turns back when a tree is dropped.",
    )


def _usage(runs: Runs, last: int) -> Panel:
    shares = np.zeros((last + 1, len(runs), len(DEPTHS)), np.float32)
    for k, run in enumerate(runs.values()):
        own = run.by_depth(run.trace.mixture(run.alphas).shares)
        shares[:, k, : own.shape[1]] = _held(own, last)
    ends, rows = shares.cumsum(axis=2), np.arange(len(runs), 0, -1) / len(runs)
    families = "stumps" if all(run.trace.families == "stumps" for run in runs.values()) else "trees"
    bars = [
        mark(
            "bars",
            x=Each(ends[..., depth] - shares[..., depth]),
            x2=Each(ends[..., depth]),
            y=rows - 0.42 / len(runs),
            y2=rows - 0.92 / len(runs),
            color=DEPTHS[depth],
            legend=family_name(families, depth),
        )
        for depth in range(len(DEPTHS))
        if shares[..., depth].any()
    ]
    names = [
        mark("label", x=0, y=row - 0.22 / len(runs), text=name, align="left", bold=True, color=colour)
        for name, row, colour in zip(runs, rows, _COLOURS, strict=False)
    ]
    return Panel(
        "families",
        "Family usage",
        [*bars, *names],
        Axis("share of the vote", (-0.04, 1), format="%"),
        help="How each ensemble's whole weight, ‖α‖₁ = Σ|α|, is shared among the families in this round.",
    )
