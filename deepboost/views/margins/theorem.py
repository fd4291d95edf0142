"""Theorem 1 for one run: over ρ, over the rounds, by family, and over the number of rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from deepboost.analysis.cache import cached
from deepboost.analysis.theorem import RHOS, Bound, Terms
from deepboost.analysis.tree_run import LEVELS, TreeRun
from deepboost.arrays import Floats
from deepboost.player.channels import Each, Pick, small
from deepboost.player.scene import Axis, Gesture, Mark, Panel, Scene, mark
from deepboost.player.words import formula, number, text
from deepboost.views.figures.ensemble import family_stack, rounds_axis
from deepboost.views.margins.terms import TERMS, THEOREM_HELP, terms_panel

_ONE = mark("rule", y=1, color="muted", dash=True, text="above 1 it promises nothing", side=-1)
CHOOSING_HELP = (
    f"The theorem fixes $ρ$ before the rows are seen. To choose the best of {len(RHOS)} values afterwards, all "
    f"{len(RHOS)} bounds must hold at once, so each is allowed to fail with chance $δ/{len(RHOS)}$."
)
_HELP = f"{THEOREM_HELP} The classical bound charges every tree the price of the dearest family."
_NO_VOTE = "There is no vote here, so there is no bound."


@cached
def bound_scene(run: TreeRun, rho: float, delta: float) -> Scene:
    terms = Terms(run, rho, delta)
    scene = Scene([_over_rho(terms)], run.n_rounds, widths=(1.25, 1), least_width=380, opening_frame=run.n_rounds)
    try:
        terms.mixture.check_rho(rho, terms.m)
    except ValueError as outside:
        return replace(scene, sentence=str(outside), widths=(1,))
    bounds = {"Theorem 1": terms.now, "Classical, at the dearest price": terms.classical(terms.now)}
    written = terms_panel(bounds, "Three terms add up to the bound", run.trace.families, row_span=2)
    panels = [*scene.panels, written, _by_family(terms), _over_rounds(terms), _over_rows(terms)]
    return replace(scene, panels=panels, sentence=Each(_verdicts(terms)))


def _term_marks(x: Floats, terms: Terms, bound: Bound, channel: Callable[[Floats], Any], **rest: Any) -> list[Mark]:
    classical = terms.classical(bound).total
    return [
        _ONE,
        mark("line", x=x, y=channel(bound.total), color="text", width=3.5, legend="bound", **rest),
        mark("line", x=x, y=channel(classical), color="adaboost", dash=True, legend="classical", **rest),
        *(
            mark("line", x=x, y=channel(getattr(bound, name)), color=colour, legend=legend, **rest)
            for name, (colour, legend) in TERMS.items()
        ),
    ]


def _bound_axis(highest: Floats) -> Axis:
    return Axis("error, log scale", (0.005, 2 * float(np.nanmax(highest, initial=5))), "log")


def _unless_empty(terms: Terms, template: str, **values: Any) -> dict[str, Any]:
    return text(Pick([template, _NO_VOTE], Each(terms.run.norms == 0)), **values)


def _over_rho(terms: Terms) -> Panel:
    run, least, best = terms.run, terms.smallest_rho, terms.best
    rhos = LEVELS[(least < LEVELS) & (np.arange(len(LEVELS)) % 2 == 0)]
    curves = terms.over(rhos)
    marks = [
        mark("bars", x=0, x2=least, y=1e9, y2=1e-9, color="band", legend="ρ too small"),
        *_term_marks(rhos, terms, curves, small),
        mark("rule", y=Each(run.test_errors), color="test", width=2, legend="test error"),
        mark("points", x=Each(best.rho), y=Each(best.total), color="accent"),
        mark("rule", x=terms.rho, color="accent", dash=True, text=f"ρ = {terms.rho:g}", draggable=True),
    ]
    caption = _unless_empty(
        terms,
        f"The dot is the best of {len(RHOS)} values of ρ, paid for with δ/{len(RHOS)}: {{total}} at ρ = {{rho}}.",
        total=Each(best.total),
        rho=Each([f"{rho:g}" for rho in best.rho]),
    )
    return Panel(
        "over_rho",
        "Which margin ρ gives the best bound?",
        marks,
        Axis("the margin asked for, ρ", (0, 1.01)),
        _bound_axis(terms.classical(curves).total),
        [caption],
        f"{_HELP}\n\n{CHOOSING_HELP}",
        gesture=Gesture("point", ("rho",)),
    )


def _over_rounds(terms: Terms) -> Panel:
    run, classical = terms.run, terms.classical(terms.now).total
    test = mark("line", x=run.frames, y=run.test_errors, color="test", legend="test error", grows=True)
    caption = _unless_empty(
        terms,
        "The bound is {total}, and the classical bound {classical}.",
        total=Each(terms.now.total),
        classical=Each(classical),
    )
    return Panel(
        "over_rounds",
        "The bound over the rounds",
        [*_term_marks(run.frames, terms, terms.now, np.asarray, grows=True), test],
        rounds_axis(run.n_rounds),
        _bound_axis(classical),
        [caption],
        _HELP,
        tab="By round",
    )


def _by_family(terms: Terms) -> Panel:
    run, dearest = terms.run, terms.classical_complexity
    classical = mark(
        "rule", y=dearest, color="adaboost", width=2, dash=True, text="classical: every tree at the dearest price"
    )
    caption = formula(
        r"(4/ρ)\,Σ\,|α_j|\,r_j = @ours\quad\text{against}\quad(4/ρ)\,r_{\text{dearest}} = @theirs",
        ours=Each(np.nan_to_num(terms.now.complexity)),
        theirs=dearest,
    )
    return Panel(
        "by_family",
        "Which trees does the complexity term pay for?",
        [*family_stack(run, terms.complexity_by_depth), classical, mark("rule", x=Each(run.frames), color="text")],
        rounds_axis(run.n_rounds),
        Axis("complexity", (0, 1.25 * dearest)),
        captions=[caption],
        help="Each tree is charged its own family's price $r$, in proportion to its say. A few deep trees with "
        "little say cost little: that is the gain over the classical bound, and what DeepBoost's $λ$ imitates.",
        tab="By family",
    )


def _over_rows(terms: Terms) -> Panel:
    needed = np.where(terms.run.norms > 0, terms.rows_for_one, np.nan)
    most = 30 * float(np.nanmax(needed, initial=1e3 * terms.m))
    rows = np.geomspace(terms.m, most, 40)
    totals = terms.totals_at(rows)
    told = [
        "Now m = {m:d}. The bound would be below 1 from m = {needed:d}.",
        "No margin is above ρ, so no number of rows would bring the bound below 1.",
        _NO_VOTE,
    ]
    which = Each(np.isnan(needed) + 1 * (terms.run.norms == 0))
    return Panel(
        "over_rows",
        "What if these margins came from more rows?",
        [
            _ONE,
            mark("line", x=rows, y=small(totals), color="text", width=3.5, legend="bound"),
            mark("points", x=Each(needed), y=1, color="accent", radius=6, legend="where it falls below 1"),
        ],
        Axis("training rows m, log scale", (terms.m, most), "log"),
        Axis("error, log scale", (0.05, 2 * float(np.nanmax(totals, initial=5))), "log"),
        captions=[text(Pick(told, which), m=terms.m, needed=Each(needed))],
        help="The bound if the very same margins and trees had been reached with $m$ rows. It is a thought experiment: "
        "more rows would also change the margins. The view A million rows does the real one.",
        tab="More rows",
    )


def _verdicts(terms: Terms) -> list[str]:
    told = []
    for total, needed, test in zip(terms.now.total, terms.rows_for_one, terms.run.test_errors, strict=True):
        if np.isnan(total):
            told.append("Theorem 1 is about a vote of trees, and the ensemble is empty here.")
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
