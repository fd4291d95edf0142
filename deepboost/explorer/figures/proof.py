"""Why deep trees cost more, and the idea of Theorem 1's proof."""

from dataclasses import dataclass

import numpy as np

from deepboost.arrays import Floats
from deepboost.engine.forest import unpack_bits
from deepboost.estimators import DeepBoostClassifier
from deepboost.explorer.figures.ensemble import surface_mark, surface_panel
from deepboost.explorer.figures.ground import ground_of
from deepboost.explorer.memory import remembered
from deepboost.explorer.palette import CLASSES, DEPTHS, family_name
from deepboost.explorer.player.scene import Axis, Gesture, Panel, Pick, formula, mark, text
from deepboost.explorer.runs import Run, binned
from deepboost.explorer.sources import Dataset
from deepboost.theory.bound import draw_costs, draws, smallest_rho
from deepboost.theory.prices import complexity, count_families

_TRIALS = 20


@remembered
def fit_to_noise(data: Dataset, families: str, max_depth: int) -> Floats:
    """Two rows, by depth: how well the engine's tree agrees with random labels (1 − 2ε), and its price r."""
    rows, rng, trials = binned(data), np.random.default_rng(0), []
    for _ in range(_TRIALS):
        noise = rows._replace(data=rows.data._replace(positive=rng.random(len(data.y)) < 0.5))
        model = DeepBoostClassifier(0, families=families, max_depth=max_depth, max_iter=1).fit_binned(noise)
        offered = model.trace_.history.candidates[0]
        prices = complexity(families, np.maximum.accumulate(offered["size"]), len(data.y), data.X.shape[1])
        trials.append((1 - 2 * offered["error"], prices))
    return np.asarray(np.mean(trials, axis=0))


def noise_panel(run: Run) -> Panel:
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
        captions=[f"Mean of {_TRIALS} tosses of a coin for every label. The price r is an upper bound on the fit."],
        help="A family's Rademacher complexity is how well its best member agrees with random labels. The engine's "
        "greedy tree gives an estimate from below, and the price r of a tree of that size is a bound from above.",
        span=2,
    )


@dataclass(frozen=True)
class Draw:
    """n trees drawn from the final α, each with its sign: their mean is g."""

    run: Run
    n: int

    @property
    def f(self) -> Floats:
        return np.asarray(self.run.alphas[-1] / self.run.norms[-1])

    @property
    def g(self) -> Floats:
        picks = np.random.default_rng(0).choice(len(self.f), self.n, p=np.abs(self.f))
        return np.asarray(np.sign(self.f) * np.bincount(picks, minlength=len(self.f)) / self.n)


def vote_panel(run: Run, weights: Floats, key: str, title: str, caption: str) -> Panel:
    ground = ground_of(run.data)
    layers = {"chosen": np.arange(len(weights)), "steps": weights, "upto": len(weights), "saturation": 0.5}
    marks = [surface_mark(run, ground) | layers, *ground.points(run.data, radius=2)]
    return surface_panel(run, ground, marks, caption, vote=key, key=key, title=title)


def straying_panel(draw: Draw, rho: float) -> Panel:
    run, rows = draw.run, ground_of(draw.run.data).rows
    votes = np.where(unpack_bits(run.mistakes, len(run.data.y))[:, rows], -1.0, 1.0)
    of_f, of_g, ends = draw.f @ votes, draw.g @ votes, np.array([-1.0, 1.0])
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


def trade_off_panel(run: Run, n: int, rho: float) -> Panel:
    m, p = len(run.data.y), count_families(run.trace.families, run.trace.max_depth)
    ns = np.geomspace(1, 5000, 80)
    straying, union = draw_costs(ns, rho, m, p)
    now = draw_costs(np.array(float(n)), rho, m, p)
    marks = [
        mark("line", x=ns, y=straying, color="class0", legend="straying"),
        mark("line", x=ns, y=union, color="positive", legend="counting the g's"),
        mark("line", x=ns, y=straying + union, color="text", width=3, legend="sum"),
        mark("rule", x=n, color="accent", width=2, text=f"n = {n}"),
    ]
    if rho > smallest_rho(m, p):
        best = float(draws(rho, m, p))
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
