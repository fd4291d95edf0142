"""The Step lab: the paper's Figures 5 and 6, for numbers from the sliders or from a run."""

from typing import Any

import numpy as np

from deepboost.analysis.cache import cached
from deepboost.analysis.decisions import CASES, Decisions
from deepboost.analysis.replay import line_searches, replay_of
from deepboost.analysis.tree_run import TreeRun
from deepboost.arrays import Floats
from deepboost.player.channels import Each, Pick, small
from deepboost.player.scene import Axis, Gesture, Panel, Scene, mark
from deepboost.player.words import formula, number, text
from deepboost.views.figures.decision import CHANGE_AXIS, eta_axes, slope_marks, slope_values, step_panel
from deepboost.views.figures.ground import MOST_POINTS

# By position in SLOPE_CASES: a title, and an ε that shows the case at α = 0 and c = 0.3.
_CASES = (("F′₋ ≤ 0 ≤ F′₊: δF = 0", 0.45), ("F′₊ < 0: δF = F′₊", 0.15), ("F′₋ > 0: δF = F′₋", 0.85))
_ALPHAS = np.linspace(-2, 2, 61)


def slider_values(run: TreeRun) -> dict[str, Floats]:
    """Each frame's numbers, as near as the lab's sliders can show them."""
    d = replay_of(run, MOST_POINTS).decisions
    limits = {"error": (0.01, 0.99), "alpha": (-2, 2), "toll": (0, 1.5)}
    return {name: np.clip(getattr(d, name), *ends).round(4) for name, ends in limits.items()}


@cached
def free_scene(error: float, alpha: float, toll: float) -> Scene:
    d = Decisions(np.array([error]), np.array([alpha]), np.array([toll]), np.ones(1))
    return Scene(_panels(d, [], []), sentence=_sentences(d)[0])


@cached
def run_scene(run: TreeRun) -> Scene:
    replay = replay_of(run, MOST_POINTS)
    d, marks, captions = replay.decisions, [], []
    if run.trace.loss == "logistic" and run.n_rounds:
        steps, landings = line_searches(run, d)
        marks = [
            mark("line", x=small(replay.decisions.grid), y=small(replay.change), color="text", legend="F"),
            mark("points", x=Each(steps), y=Each(landings), color="text", shape=3, legend="line search"),
        ]
        captions = [formula(r"\text{The logistic F lies under J, and is least at }η = @searched", searched=Each(steps))]
    told = [f"Round {max(t, 1)}: {sentence}" for t, sentence in enumerate(_sentences(d))]
    followed = {name: Each(values) for name, values in slider_values(run).items()}
    return Scene(_panels(d, marks, captions, landings if marks else None), run.n_rounds, Each(told), followed=followed)


def _sentences(d: Decisions) -> list[str]:
    verdicts = (
        "the tree is not worth its price, and its say goes to 0",
        "its say ends positive",
        "its say ends negative, which is to use −h",
    )
    return [
        f"A tree h with error ε = {number(error)}, say α = {number(alpha)} and price c = {number(toll)} steps by "
        f"η = {number(step)}: {verdicts[case]}. AdaBoost would step by {number(plain)}."
        for error, alpha, toll, step, case, plain in zip(
            d.error, d.alpha, d.toll, d.taken.size, d.taken.case, d.adaboost_step, strict=True
        )
    ]


def _panels(
    d: Decisions, marks: list[dict[str, Any]], captions: list[Any], lowest: Floats | None = None
) -> list[Panel]:
    cases = [_case_panel(d, case, "F" if lowest is None else "J") for case in (1, 0, 2)]
    return [*cases, _bound_panel(d, marks, captions, lowest), step_panel(d, "The polynomial P"), _map_panel(d)]


def _case_panel(live: Decisions, case: int, curve_name: str) -> Panel:
    title, example = _CASES[case]
    lit = live.slope_case == case
    example_numbers = {"error": example, "alpha": 0.0, "price": 0.3, "mean_weight": 1.0}
    error, alpha, price, mean_weight = (
        np.where(lit, getattr(live, name), value) for name, value in example_numbers.items()
    )
    d = Decisions(error, alpha, price, mean_weight)
    change = d.bound(d.grid)
    marks = [layer | {"opacity": Each(np.where(lit, 1, 0.35))} for layer in slope_marks(d, change, curve_name)]
    slopes = r"\mathit{F′}_{-} = @left\quad \mathit{F′}_{+} = @right\quad δF = @gradient"
    caption = Pick([rf"\text{{An example: }}ε = {example},\ α = 0,\ c = 0.3", slopes], Each(lit))
    return Panel(
        f"case{case}",
        title,
        marks,
        *eta_axes(d, change.min(axis=1), CHANGE_AXIS),
        captions=[formula(caption, **slope_values(d))],
        help=r"""The three cases of eq. 11, of which the lit one holds now. The curve is the cost $F$ as one tree's
say moves by $η$. $\mathit{F′}_{-}$ and $\mathit{F′}_{+}$ are its slopes just left and right of where we stand, and
the descent gradient $δF$ is the slope between them that is nearest to 0.

The chart is in units of the mean row weight $S/m$, which is 1 for the sliders. The numbers under it are the true
ones.""",
        lit=Each(lit),
    )


def _bound_panel(d: Decisions, extra: list[dict[str, Any]], captions: list[Any], lowest: Floats | None) -> Panel:
    curve = d.bound(d.grid)
    least, at_plain = d.on_grid(curve, d.closed_form.size), d.bound(d.adaboost_step[:, None])[:, 0]
    marks = [
        mark("rule", y=0, color="muted"),
        mark("rule", x=Each(-d.alpha), color="muted", dash=True, text="kink", show=Each(d.price > 0)),
        mark("line", x=small(d.grid), y=small(curve), color="accent", width=2.5, legend="J(η) − J(0)"),
        mark("points", x=Each(d.closed_form.size), y=Each(least), color="accent", radius=5.5, legend="minimum"),
        *extra,
        mark("points", x=Each(d.adaboost_step), y=Each(at_plain), color="adaboost", hollow=True, legend="AdaBoost"),
    ]
    bound = formula(
        r"J = @rest\,e^{-η} + @error\,e^{η} + @toll\,|@alpha + η|",
        **{"rest": Each(1 - d.error), "error": Each(d.error), "toll": Each(d.toll), "alpha": Each(d.alpha)},
    )
    return Panel(
        "bound",
        "J(η), which the step minimises",
        marks,
        *eta_axes(d, least if lowest is None else lowest, CHANGE_AXIS),
        captions=[bound, *captions],
        help=r"""$J(η) = (1 - ε)e^{-η} + εe^{η} + c|α + η|$, in units of the mean row weight $S/m$. For the
exponential loss it is the cost $F$ as this tree's say moves by $η$.

For the logistic loss it lies above $F$ and touches it at $η = 0$, so its step is safe but short. Take the numbers
from the run, with the logistic loss, to see both.""",
    )


def _map_panel(d: Decisions) -> Panel:
    lower, upper = map(small, d.case_borders(_ALPHAS))
    regions = {
        "zero": (upper, lower, "zero, 14"),
        "positive": (lower, 0, "positive, 16"),
        "negative": (1, upper, "negative, 17"),
    }
    marks = [
        mark("area", x=_ALPHAS, y=y, y2=y2, color=case, opacity=0.55, legend=name)
        for case, (y, y2, name) in regions.items()
    ]
    marks += [
        mark("rule", y=0.5, color="muted", dash=True, text="chance"),
        mark(
            "points",
            x=Each(np.clip(d.alpha, -2, 2)),
            y=Each(d.error),
            color=Pick(CASES, Each(d.taken.case)),
            radius=8,
            ring=True,
        ),
    ]
    return Panel(
        "map",
        "Step case for every ε and α",
        marks,
        Axis("say so far, α", (-2, 2)),
        Axis("error ε", (0, 1)),
        captions=[text("At c = {toll}.", toll=Each(d.toll))],
        prompt="Click or drag to move the point.",
        help="Which of eqs. 14, 16 and 17 gives the step. The grey band, where a tree is dropped or stays out, widens "
        "with the price $c$. A new tree has $α = 0$ and $ε ≤ ½$, which is why real runs hardly ever reach eq. 17.",
        gesture=Gesture("point", ("alpha", "error")),
    )
