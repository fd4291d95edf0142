"""Theorem 1 written out: each term's formula with its numbers, under bars that add them up."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from deepboost.analysis.theorem import Bound
from deepboost.arrays import Floats
from deepboost.player.channels import Each, Pick
from deepboost.player.scene import Axis, Panel, mark
from deepboost.player.words import formula, text

TERMS = {
    "margin": ("class0", "low margins"),
    "complexity": ("class1", "complexity"),
    "confidence": ("class2", "confidence"),
}
THEOREM_HELP = (
    "Theorem 1 of Cortes, Mohri and Syed (2014). The true error is the share of all future rows that the vote would "
    "get wrong. With probability $1 − δ$ it is at most the sum of three terms.\n\n"
    "Low margins: the share of training rows whose margin is at most $ρ$. Complexity: each tree's price $r$, which "
    "says how well trees of its size could fit random labels, averaged by its share $|α|$ of the vote. Confidence: "
    "room for an unlucky sample of $m$ rows, which grows slowly with the number $p$ of families.\n\n"
    "A larger $ρ$ raises the first term and shrinks the other two."
)
_LINES = (
    r"\text{Low margins: }\mathit{R̂}_ρ = \text{share of margins ≤ }@rho = @margin",
    r"\text{Complexity: }(4/ρ)\,Σ\,|α_j|\,r_j = (4/@rho) × @mean_complexity = @complexity",
    r"\text{Confidence: }(2/ρ)(\ln(p)/m)^{½}\quad + (n\,\ln(p)/m + \ln(2/δ)/(2m))^{½}",
    r"= (2/@rho)(\ln(@p:d)/@m:d)^{½}\quad + (@draws:d\,\ln(@p:d)/@m:d + \ln(2/@delta)/@twice:d)^{½} = @confidence",
    r"\text{where }n = ⌈(4/ρ^2)\,\ln(ρ^2 m/\ln p)⌉ = @draws:d",
    r"\text{True error ≤ }@margin + @complexity + @confidence = @total",
)
_SILENT = (r"\text{There is no vote here, so there is no bound.}", *[r"\text{ }"] * (len(_LINES) - 1))


def terms_panel(bounds: Mapping[str, Bound], title: str, families: str, **rest: Any) -> Panel:
    """A bar for each of `bounds`, which have a value a frame, or just one. The first is written out."""
    bound, places = next(iter(bounds.values())), -np.arange(len(bounds), dtype=float)

    def across(name: str) -> Floats:
        return np.column_stack([np.atleast_1d(getattr(one, name)) for one in bounds.values()])

    totals, marks = across("total"), []
    left = 0 * totals
    for name, (colour, legend) in TERMS.items():
        ends = {"x": Each(left), "x2": Each(left := left + across(name))}
        marks.append(mark("bars", **ends, y=places + 0.1, y2=places - 0.4, color=colour, legend=legend))
    said = Pick(["{name}: {total}", "{name}: no vote, so no bound"], Each(np.isnan(totals)))
    marks += [
        mark(
            "segments",
            x=1 + 0 * places,
            x2=1,
            y=places + 0.17,
            y2=places - 0.47,
            dash=True,
            color="text",
            legend="1, or 100%",
        ),
        mark(
            "label", x=0, y=places + 0.3, dx=0.3, align="left", text=text(said, name=list(bounds), total=Each(totals))
        ),
    ]
    names = (*TERMS, "mean_complexity", "draws", "total")
    values = {name: Each(np.atleast_1d(getattr(bound, name))) for name in names}
    values["rho"] = Each([f"{rho:g}" for rho in np.atleast_1d(bound.rho)])
    sizes = {"p": bound.p, "m": bound.m, "twice": 2 * bound.m, "delta": f"{bound.delta:g}"}
    is_silent = Each(np.isnan(totals[:, 0]))
    lines = [formula(Pick(pair, is_silent), **values, **sizes) for pair in zip(_LINES, _SILENT, strict=True)]
    kinds = "one for each size of tree allowed" if families == "trees" else "H1 and H2 stumps"
    return Panel(
        "terms",
        title,
        marks,
        Axis("", (0, 1.05 * float(np.nanmax(totals, initial=1.1)))),
        Axis("", (0.45 - len(bounds), 0.55), ticks=[]),
        [
            *lines,
            f"Here m = {bound.m:,} counts the training rows, and p = {bound.p} the families of trees: {kinds}. "
            "A tree has a share |α| of the vote and a price r. The bound fails with chance δ at most.",
        ],
        THEOREM_HELP,
        height=1.6,
        **rest,
    )
