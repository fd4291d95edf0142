"""One coordinate's case and step (the paper's Figures 5 and 6), for any number of frames at once."""

from typing import Any

import numpy as np

from deepboost.analysis.decisions import CASES, NEGATIVE, Decisions
from deepboost.arrays import Floats
from deepboost.player.channels import Each, Pick, small
from deepboost.player.scene import Axis, Panel, mark
from deepboost.player.words import formula, text

SLOPE_CASES = (
    r"\mathit{F′}_{-} ≤ 0 ≤ \mathit{F′}_{+}\text{, so }δF = 0\text{: the dead zone}",
    r"\mathit{F′}_{+} < 0\text{, so }δF = \mathit{F′}_{+}\text{: raise }α",
    r"\mathit{F′}_{-} > 0\text{, so }δF = \mathit{F′}_{-}\text{: lower }α",
)
STEP_CASES = (
    r"\text{Eq. 14: }|z| = @size ≤ c = @c\text{, so }η = \mathit{−α} = @step",
    r"\text{Eq. 16: }z = @z > c = @c\text{, so }η = @step",
    r"\text{Eq. 17: }z = @z < \mathit{−c} = @minus_c\text{, so }η = @step",
)
_VERDICTS = ("α becomes 0", "α ends positive: η = ln(root)", "α ends negative: η = ln(root)")


def eta_axes(d: Decisions, lowest: Floats, label: str) -> tuple[Axis, Axis]:
    """Axes for a change in F or J whose least value in each frame is `lowest`."""
    reach, steepness = np.minimum(d.reach, 2), np.maximum(np.abs(d.gradient), 0.4 * np.abs(d.slopes).max(axis=0))
    depth = np.maximum.reduce([-lowest, 0.12 * reach**2, 0.3 * steepness * reach])
    x = Axis("step η along this coordinate", (-d.widest, d.widest), close=Each(np.outer(d.reach, [-1, 1])))
    deepest = float(depth.max())
    return x, Axis(label, (-1.35 * deepest, 1.6 * deepest), close=Each(np.outer(depth, [-1.6, 3])))


def slope_marks(d: Decisions, change: Floats, name: str = "F") -> list[dict[str, Any]]:
    left, right = d.slopes
    return [
        mark("rule", y=0, color="muted"),
        mark("rule", x=Each(-d.alpha), color="muted", dash=True, text="kink, α + η = 0", show=Each(d.price > 0)),
        mark("line", x=small(d.grid), y=small(change), color="text", legend=name, width=2.5),
        mark("segments", x=0, y=0, x2=-30, y2=Each(-30 * left), color="negative", legend="slope F′₋", dash=True),
        mark("segments", x=0, y=0, x2=30, y2=Each(30 * right), color="positive", legend="slope F′₊", dash=True),
        mark("points", x=0, y=0, color="text", radius=4.5),
    ]


def case_panel(d: Decisions, change: Floats, title: str = "2 Subgradient case") -> Panel:
    """`change` is F's change on `d.grid`."""
    landing = d.on_grid(change, d.taken.size)
    step = mark("points", x=Each(d.taken.size), y=Each(landing), color="accent", legend="step", radius=5.5)
    left, right = d.slopes * d.mean_weight
    return Panel(
        "case",
        title,
        [*slope_marks(d, change), step],
        *eta_axes(d, landing, "change in F ÷ (S/m)"),
        captions=[
            formula(
                r"α = @alpha\quad \mathit{F′}_{-} = @left\quad \mathit{F′}_{+} = @right",
                alpha=Each(d.alpha),
                left=Each(left),
                right=Each(right),
            ),
            formula(Pick([rf"\text{{Eq. 11: }}{case}" for case in SLOPE_CASES], Each(d.slope_case))),
        ],
        help="The objective F as this one tree's weight α moves by η. The penalty Λ|α + η| puts a kink where the "
        "weight is 0. F′₋ and F′₊ are the slopes just left and right of where we stand; they differ only on the kink. "
        "δF is the slope between them that is nearest to 0. While paused, the axes close in on the round.",
    )


def step_panel(d: Decisions, title: str = "3 Step") -> Panel:
    (case, step), root = d.closed_form, d.root
    negative = case == NEGATIVE
    pivot, plain = np.exp(np.clip(-d.alpha, -50, 50)), np.exp(d.adaboost_step)
    inside = np.column_stack(
        [root, np.minimum(plain, 3 * root + 3), np.ones(len(root)), np.clip(pivot, 0, 2 * root + 2)]
    )
    low, high = inside.min(axis=1), inside.max(axis=1)
    pad = 0.3 * (high - low) + 0.03
    close = np.column_stack([np.maximum(low - pad, 0), high + pad])
    widest = float(min(close[:, 1].max(), 6))
    xs = np.sort(
        np.hstack([np.linspace(close[:, 0], close[:, 1], 14).T, np.tile(np.linspace(0, widest, 12), (len(root), 1))]),
        axis=1,
    )
    ends = d.polynomial(close)
    height = np.maximum(np.abs(ends).max(axis=1), 1e-3)
    at_pivot = d.polynomial(pivot[:, None])[:, 0]
    z = d.pull_at_zero
    colour, grid = Pick(CASES, Each(d.taken.case)), small(xs)
    polynomial = Pick([r"P(x) = @e x^2 + @c x - @rest", r"P(x) = @e x^2 - @c x - @rest"], Each(negative))
    numbers = {
        "c": Each(d.toll),
        "step": Each(step),
        "z": Each(z),
        "size": Each(np.abs(z)),
        "minus_c": Each(-d.toll),
    }
    captions = [
        formula(polynomial, e=Each(d.error), c=Each(d.toll), rest=Each(1 - d.error)),
        formula(Pick(STEP_CASES, Each(case)), **numbers),
    ]
    if d.searched is not None:
        captions.append(
            formula(r"\text{The line search on F takes }η = @step\text{ instead}", step=Each(d.searched.size))
        )
    marks = [
        mark("rule", y=0, color="muted"),
        mark("line", x=grid, y=small(d.polynomial(xs)), color="accent", width=4, legend="P"),
        mark(
            "line",
            x=grid,
            y=small(d.polynomial(xs, priced=False)),
            color="adaboost",
            dash=True,
            legend="AdaBoost, c = 0",
        ),
        mark("segments", x=Each(pivot), y=0, x2=Each(pivot), y2=Each(at_pivot), color="text", width=1),
        mark("points", x=Each(plain), y=0, color="adaboost", hollow=True, radius=4),
        mark("points", x=Each(pivot), y=Each(at_pivot), color="text", shape=3, radius=4.5, legend="exp(−α)"),
        mark("points", x=Each(root), y=0, color="accent", radius=5.5, legend="root"),
        mark(
            "label",
            x=-1e9,
            y=1e9,
            align="left",
            bold=True,
            color=colour,
            text=Pick(_VERDICTS, Each(d.taken.case)),
        ),
        mark(
            "label",
            x=1e9,
            y=-1e9,
            align="right",
            color="muted",
            text=text("AdaBoost's η = {step}", step=Each(d.adaboost_step)),
        ),
    ]
    return Panel(
        "step",
        title,
        marks,
        Axis("x = exp(η)", (0, widest), close=Each(close)),
        Axis("P(x)", (-1.05, 1.05), close=Each(np.outer(height, [-1.25, 1.25]))),
        captions=captions,
        help="P(x) = εx² + cx − (1 − ε), where ε is the tree's weighted error and c = Λm/S its price. The best step is "
        "η = ln of P's root, provided that P(e^−α) < 0, which is the same as z = (1 − ε)e^α − εe^−α > c. If |z| ≤ c "
        "the tree is not worth its price, and η = −α removes it. With c = 0 the root is AdaBoost's step.",
    )
