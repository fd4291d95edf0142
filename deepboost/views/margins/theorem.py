"""Theorem 1, term by term: over ρ, over the rounds, by family, and over the number of rows."""

from typing import Any

import numpy as np

from deepboost.analysis.theorem import Terms
from deepboost.analysis.tree_run import LEVELS
from deepboost.arrays import Floats
from deepboost.player.channels import Each
from deepboost.player.scene import Axis, Gesture, Panel, mark
from deepboost.player.words import formula, number, text
from deepboost.views.figures.ensemble import family_stack, rounds_axis

_ONE = mark("rule", y=1, color="muted", dash=True, text="1: says nothing above here", side=-1)
_HELP = (
    "With probability 1 − δ, the true error is at most the sum of three terms: the share of training margins at or "
    "below ρ; the complexity, (4/ρ) Σ |α| r, with α scaled to sum to 1; and a confidence term that shrinks with the "
    "number of rows m. The classical bound charges every tree the price r of the dearest family."
)


def _term_marks(x: Floats, terms: dict[str, Any], **rest: Any) -> list[dict[str, Any]]:
    looks: dict[str, dict[str, Any]] = {
        "total": {"color": "text", "width": 3.5, "legend": "the bound"},
        "classical": {"color": "adaboost", "dash": True, "legend": "classical bound"},
        "margin": {"color": "class0", "legend": "margins ≤ ρ"},
        "complexity": {"color": "accent", "legend": "complexity"},
        "confidence": {"color": "positive", "legend": "confidence"},
    }
    return [_ONE, *(mark("line", x=x, y=terms[name], **look, **rest) for name, look in looks.items())]


def _bound_axis(highest: Floats) -> Axis:
    return Axis("error, log scale", (0.005, 2 * float(np.nanmax(highest, initial=5))), "log")


def over_rho(terms: Terms, captions: list[Any]) -> Panel:
    run, least = terms.run, terms.smallest_rho
    allowed = (least < LEVELS) & (np.arange(len(LEVELS)) % 2 == 0)
    curves = terms.at(LEVELS[allowed], run.distributions[0][:, allowed], terms.mean_complexity[:, None])
    marks = [
        mark("bars", x=0, x2=least, y=1e9, y2=1e-9, color="band", legend="ρ²m ≤ ln p"),
        *_term_marks(LEVELS[allowed], {name: Each(curve.astype(np.float32)) for name, curve in curves.items()}),
        mark("rule", y=Each(run.test_errors), color="test", width=2, legend="real test error"),
        mark("rule", x=terms.rho, color="accent", dash=True, text=f"ρ = {terms.rho:g}", draggable=True),
    ]
    x = Axis("the margin asked for, ρ", (0, 1))
    return Panel(
        "over_rho",
        "The bound over ρ",
        marks,
        x,
        _bound_axis(curves["classical"]),
        captions,
        _HELP,
        gesture=Gesture("point", ("rho",)),
    )


def statement(terms: Terms) -> Any:
    return formula(
        r"R(f) ≤ \mathit{R̂}_ρ + (4/ρ)\,Σ\,|α_j|\,r_j + \text{confidence}"
        r" = @margin + @complexity + @confidence = @total",
        **{name: Each(values) for name, values in terms.now.items()},
    )


def over_rounds(terms: Terms) -> Panel:
    run = terms.run
    test = mark("line", x=run.frames, y=run.test_errors, color="test", legend="real test error", grows=True)
    caption = text(
        "The bound is {total}, the classical bound {classical}, and the real test error {test:%}.",
        total=Each(terms.now["total"]),
        classical=Each(terms.now["classical"]),
        test=Each(run.test_errors),
    )
    marks = [*_term_marks(run.frames, terms.now, grows=True), test]
    return Panel(
        "over_rounds",
        "The bound over the rounds",
        marks,
        rounds_axis(run.n_rounds),
        _bound_axis(terms.now["classical"]),
        [caption],
        _HELP,
    )


def by_family(terms: Terms) -> Panel:
    run, dearest = terms.run, terms.classical_complexity
    parts = terms.complexity_by_depth
    classical = mark(
        "rule", y=dearest, color="adaboost", width=2, dash=True, text="classical: every tree at the dearest price"
    )
    caption = formula(
        r"(4/ρ)\,Σ\,|α_j|\,r_j = @ours\quad\text{against}\quad(4/ρ)\,r_{\text{dearest}} = @theirs",
        ours=Each(terms.now["complexity"]),
        theirs=dearest,
    )
    return Panel(
        "by_family",
        "The complexity term, by family",
        [*family_stack(run, parts), classical, mark("rule", x=Each(run.frames), color="text")],
        rounds_axis(run.n_rounds),
        Axis("complexity term", (0, 1.15 * dearest)),
        captions=[caption],
        help="Each tree is charged its own family's price r, in proportion to its weight. A few deep trees with little "
        "weight cost little: that is the gain over the classical bound, and what DeepBoost's λ term imitates.",
    )


def over_rows(terms: Terms) -> Panel:
    most = 30 * float(np.nanmax(np.where(terms.run.norms > 0, terms.rows_for_one, np.nan), initial=1e3 * terms.m))
    rows = np.geomspace(terms.m, most, 40)
    totals = terms.totals_at(rows)
    return Panel(
        "over_rows",
        "The same margins and trees, from more rows",
        [
            _ONE,
            mark("line", x=rows, y=Each(totals.astype(np.float32)), color="text", width=3.5, legend="the bound"),
            mark("points", x=Each(terms.rows_for_one), y=1, color="accent", radius=6, legend="where it falls below 1"),
        ],
        Axis("training rows m, log scale", (terms.m, most), "log"),
        Axis("error, log scale", (0.05, 2 * float(np.nanmax(totals, initial=5))), "log"),
        captions=[
            text("Now m = {m:d}. The bound is below 1 from m = {needed:d}.", m=terms.m, needed=Each(terms.rows_for_one))
        ],
        help="The bound if the very same margins and trees had been reached with m rows. It is a thought experiment: "
        "more rows would also change the margins.",
    )


def verdicts(terms: Terms) -> list[str]:
    told = []
    for total, needed, test in zip(terms.now["total"], terms.rows_for_one, terms.run.test_errors, strict=True):
        if np.isnan(total):
            told.append("Theorem 1 needs ‖α‖₁ > 0, and the ensemble is empty here.")
            continue
        sentence = f"With probability {100 * (1 - terms.delta):g}%, the true error is at most {number(total)}"
        sentence += f", or {total:,.0%}."
        if total >= 1:
            sentence += " That is above 100%, so it promises nothing here. "
            sentence += (
                "No number of rows would help, as no margin is above ρ."
                if np.isnan(needed)
                else f"The same margins and trees would bring it below 1 with {needed:,.0f} rows."
            )
        told.append(sentence if np.isnan(test) else f"{sentence} The real test error is {test:.1%}.")
    return told
