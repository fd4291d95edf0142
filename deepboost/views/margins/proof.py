"""Why deep trees cost more, and the idea of Theorem 1's proof."""

import numpy as np

from deepboost.analysis.cache import cached
from deepboost.analysis.proof import NOISE_TRIALS, Draw, TradeOff, fit_to_noise
from deepboost.analysis.tree_run import TreeRun
from deepboost.arrays import Floats
from deepboost.player.channels import Pick
from deepboost.player.palette import CLASSES, DEPTHS
from deepboost.player.scene import Axis, Gesture, Panel, Scene, mark
from deepboost.player.words import counted, formula, text
from deepboost.views.figures.families import family_name
from deepboost.views.figures.ground import ground_of
from deepboost.views.figures.surface import forest_asset, surface_mark, surface_panel


def noise_panel(run: TreeRun) -> Panel:
    fits, prices = fit_to_noise(run.data, run.trace.families, run.trace.max_depth)
    depths = np.arange(len(fits))
    names = [(k, family_name(run.trace.families, k)) for k in range(len(fits))]
    return Panel(
        "noise",
        "Why deep trees cost more: they fit noise",
        [
            mark("bars", x=depths - 0.4, x2=depths - 0.01, y=fits, color=Pick(DEPTHS, depths)),
            mark(
                "bars",
                x=depths + 0.01,
                x2=depths + 0.4,
                y=prices,
                color="band",
                legend="grey: the price r of a tree of that size",
            ),
            mark("bars", show=False, color="depth1", legend="coloured: a tree's fit to random labels, 1 − 2ε"),
            mark("label", x=depths - 0.2, y=fits, dy=-0.7, text=text("{value}", value=fits)),
            mark("label", x=depths + 0.2, y=prices, dy=-0.7, text=text("{value}", value=prices)),
        ],
        Axis("", (-0.5, len(fits) - 0.5), ticks=names),
        Axis("fit, and price", (0, 1.15 * float(max(prices.max(), fits.max())))),
        captions=[
            f"Mean of {NOISE_TRIALS} tosses of a coin for every label. The price r is an upper bound on the fit."
        ],
        help="A family's Rademacher complexity is how well its best member agrees with random labels. The engine's "
        "greedy tree gives an estimate from below, and the price r of a tree of that size is a bound from above.",
        span=2,
    )


def vote_panel(run: TreeRun, weights: Floats, key: str, title: str, caption: str) -> Panel:
    ground = ground_of(run)
    layers = {"chosen": np.arange(len(weights)), "alphas": weights, "upto": len(weights), "saturation": 0.5}
    marks = [surface_mark(run, ground) | layers, *ground.points(run.data, radius=2)]
    return surface_panel(run, ground, marks, caption, vote=key, key=key, title=title)


def straying_panel(draw: Draw, rho: float) -> Panel:
    run, rows = draw.run, ground_of(draw.run).rows
    (of_f, of_g), ends = draw.margins(rows), np.array([-1.0, 1.0])
    return Panel(
        "straying",
        "g approaches f as n grows",
        [
            mark("area", x=ends, y=ends + rho / 2, y2=ends - rho / 2, color="band", legend="within ρ/2"),
            mark("points", x=of_f, y=of_g, color=Pick(CLASSES, run.data.y[rows]), shape=run.data.y[rows], radius=2.2),
        ],
        Axis("a row's margin under f", (-1.02, 1.02)),
        Axis("its margin under g", (-1.05, 1.05)),
        captions=[
            text("{share:%} of these rows stray by more than ρ/2.", share=float((abs(of_g - of_f) > rho / 2).mean()))
        ],
        help="g is right about f on average, and by Hoeffding's inequality it rarely strays far. The proof needs it "
        "within ρ/2, so that a row which f gets right by ρ is still right under g.",
    )


def trade_off_panel(run: TreeRun, n: int, rho: float) -> Panel:
    ns, trade_off = np.geomspace(1, 5000, 80), TradeOff(run, rho)
    straying, union = trade_off.costs(ns)
    now = trade_off.costs(np.array(float(n)))
    marks = [
        mark("line", x=ns, y=straying, color="class0", legend="straying"),
        mark("line", x=ns, y=union, color="positive", legend="counting the g's"),
        mark("line", x=ns, y=straying + union, color="text", width=3, legend="sum"),
        mark("rule", x=n, color="accent", width=2, text=f"n = {n}"),
    ]
    if best := trade_off.proofs_choice:
        marks.append(mark("rule", x=best, color="muted", dash=True, row=1, side=-1, text=f"the proof's n = {best:.0f}"))
    return Panel(
        "trade_off",
        "The trade-off that picks n",
        marks,
        Axis("trees drawn, n, log scale", (1, 5000), "log"),
        Axis("cost in the bound", (0, 1.25 * float(max(2.1, (straying + union)[:60].max())))),
        captions=[formula(r"2e^{-nρ^2/8} + (n\,\ln p\,/\,m)^{½} = @straying + @union", straying=now[0], union=now[1])],
        help="More draws stray less from f, but there are more possible g's, pⁿ kinds, and the bound must hold for "
        "all of them. The proof's n approximates the best balance; with few rows it is a loose approximation.",
        gesture=Gesture("point", ("draws",)),
        prompt="Drag n.",
    )


@cached
def proof_scene(run: TreeRun, rho: float, n: int) -> Scene:
    panels = [noise_panel(run), trade_off_panel(run, n, rho)]
    if not run.norms[-1]:
        return Scene(panels, sentence="The ensemble is empty, so there are no trees to draw. Lower λ or β.")
    draw = Draw(run, n)
    whole, drawn = counted(run.n_trees[-1], "tree"), counted(int(np.count_nonzero(draw.g)), "different tree")
    panels += [
        vote_panel(run, draw.f, "f", "f: the whole ensemble", f"{whole}, after the last round."),
        vote_panel(run, draw.g, "g", f"g: the mean of {n} drawn", f"{drawn}."),
        straying_panel(draw, rho),
    ]
    sentence = (
        "The proof stands a simple vote g in for f: n trees drawn at random, each as likely as its say α. "
        "A dear family then costs only as much as it is drawn."
    )
    return Scene(panels, sentence=sentence, assets={"forest": forest_asset(run)})
