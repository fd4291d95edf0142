"""How a round picks its coordinate: every δF side by side, and DeepBoost-γ's climb."""

from typing import Any

import numpy as np

from deepboost.analysis.options import best_edges, known_options, new_options
from deepboost.analysis.replay import Replay
from deepboost.analysis.tree_run import TreeRun
from deepboost.arrays import Array
from deepboost.player.channels import Each, Pick, Ragged, Scaled
from deepboost.player.palette import DEPTHS
from deepboost.player.scene import Axis, Panel, mark
from deepboost.player.words import formula, text
from deepboost.views.figures.families import family_name

_DIVIDE = 0.7  # known coordinates are drawn left of this, new candidates right
_TIP = "{family}, {size:d} nodes\nerror ε = {error}, weight α = {alpha}\nprice Λ = {price}, δF = {gradient}"


def _bars(
    run: TreeRun, band: tuple[float, float, int], name: str, winner: Array, shade: Any, names: Any, **columns: Any
) -> list[dict[str, Any]]:
    """The price, the loss's slope and δF for a row of options. All from `shade` on are channels."""
    mean_weight = run.trace.history.rounds["mean_weight"][run.states]
    zone = Scaled(columns["price"], Each(1 / mean_weight)), Scaled(columns["price"], Each(-1 / mean_weight))
    slope, depth = Scaled(columns["error"], 2, -1), columns["depth"]
    families = Pick([family_name(run.trace.families, k) for k in range(len(DEPTHS))], depth)
    tip = text(
        name + _TIP,
        **columns | {"family": families, "gradient": Scaled(columns["gradient"], Each(mean_weight))},
    )
    return [
        mark("bars", band=band, y=zone[0], y2=zone[1], color=shade, fill=0.94, names=names),
        mark(
            "bars",
            band=band,
            y=columns["gradient"],
            color=Pick(DEPTHS, depth),
            fill=0.72,
            least=1.5,
            outline=Each(winner),
            tip=tip,
            hypothesis=columns["hypothesis"],
        ),
        mark("bars", band=band, y=slope, y2=slope, color="text", fill=0.9, least=1.5, opacity=0.8),
    ]


def _known_bars(run: TreeRun, replay: Replay) -> list[dict[str, Any]]:
    known = known_options(run, replay)
    counts = known.offered.sum(axis=1)
    stops = np.cumsum(counts)

    def by_frame(values: Array) -> Ragged:
        return Ragged(known.where_offered(values).astype(np.float32), stops - counts, stops)

    columns = {name: by_frame(getattr(known, name)) for name in ("error", "alpha", "gradient")}
    columns |= {
        name: Ragged(getattr(known, name), 0 * counts, counts) for name in ("price", "depth", "size", "hypothesis")
    }
    shade = Pick(["band", "grid"], by_frame(known.alpha != 0))  # a tree in use has no dead zone
    band = 0.005, _DIVIDE - 0.015, 12
    return _bars(run, band, "Tree {hypothesis:d}: ", known.winner, shade, columns["hypothesis"], **columns)


def _candidate_bars(run: TreeRun) -> list[dict[str, Any]]:
    new = new_options(run)
    return _bars(
        run,
        (_DIVIDE + 0.015, 0.995, len(new.depth)),
        "New candidate: ",
        new.winner,
        "band",
        new.depth,
        error=Each(np.where(new.offered, new.error, np.nan)),
        alpha=0,
        gradient=Each(new.gradient),
        price=Each(np.where(new.offered, new.price, np.nan)),
        depth=new.depth,
        size=Each(new.size),
        hypothesis=Each(new.hypothesis),
    )


def direction_panel(run: TreeRun, replay: Replay) -> Panel:
    d = replay.decisions
    marks = [
        *_known_bars(run, replay),
        *_candidate_bars(run),
        mark("rule", x=_DIVIDE, color="muted", dash=True),
        mark("bars", show=False, color="band", legend="dead zone"),
        mark("bars", show=False, color="grid", legend="in use"),
        mark("line", show=False, color="text", legend="slope"),
        mark("points", show=False, color="text", shape=1, legend="winner"),
    ]
    top = float(np.clip(1.1 * np.abs(d.pull / d.mean_weight).max() + 0.2, 0.6, 1.25))
    return Panel(
        "direction",
        "1 Direction: δF of every tree",
        marks,
        Axis("", (0, 1), ticks=[(_DIVIDE / 2, "trees so far, by number"), ((1 + _DIVIDE) / 2, "new, by depth")]),
        Axis("δF ÷ (S/m), root scale", (-top, 0.6), "sqrt"),
        captions=[
            formula(
                r"δF = @unit × S/m = @gradient\quad ε = @error",
                unit=Each(d.gradient),
                gradient=Each(d.gradient * d.mean_weight),
                error=Each(d.error),
            ),
            text("S/m = {mean}, the mean row weight.", mean=Each(d.mean_weight)),
        ],
        prompt="Hover or click a bar.",
        help="Each bar is one tree's descent gradient δF, in its family's colour: below 0, more of the tree lowers F. "
        "The tick is the loss's own slope, (2ε − 1)S/m, where ε is the tree's weighted error. An unused tree whose "
        "tick lies in its dead zone, ±Λ, is not worth its price. A tree in use has a paler band and no dead zone: it "
        "rests only with its tick on the band's edge. DeepBoost takes the longest bar. On the focused "
        "chart, ↑ and ↓ move among the bars and Enter inspects one.",
    )


def climb_panel(run: TreeRun, replay: Replay) -> Panel:
    edges, gamma, d = best_edges(run, replay), run.gamma or 0.0, replay.decisions
    depths = np.arange(1, edges.shape[1] + 1)
    taken = np.maximum(np.r_[run.trace.coordinates["depth"], 0][run.trace.history.rounds["coordinate"][run.states]], 1)
    names = [(int(k), family_name(run.trace.families, k) if len(depths) < 6 else str(k)) for k in depths]
    return Panel(
        "step",
        "3 The climb",
        [
            mark(
                "bars",
                x=depths - 0.35,
                x2=depths + 0.35,
                y=Each(edges),
                color=Pick(DEPTHS, depths),
                outline=Each(taken - 1),
            ),
            mark("rule", y=gamma, color="accent", width=2, dash=True, text=f"γ = {gamma:g}"),
            mark("label", x=depths, y=Each(edges), dy=-0.7, text=text("{edge}", edge=Each(edges))),
        ],
        Axis("family, simplest first", (0.4, len(depths) + 0.6), ticks=names),
        Axis("best edge, ½ − ε", (0, 1.15 * max(float(np.nanmax(edges)), gamma, 0.01))),
        captions=[
            Pick(
                ["None is above γ, so the best of all is taken.", "The first family above γ is taken."],
                Each(np.nanmax(edges, axis=1) > gamma),
            ),
            formula(r"\text{AdaBoost's step: }η = ½\,\ln((1 - ε)/ε) = @step", step=Each(d.taken.size)),
        ],
        help="DeepBoost-γ has no penalty. It tries the families from the simplest up, and takes the first whose best "
        "tree beats chance by more than γ. A missing bar means that no deeper tree would help.",
    )
