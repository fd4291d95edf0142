"""The model as a vote: the trees that add up to it, and how they treat one point."""

import numpy as np

from deepboost.analysis.replay import Replay
from deepboost.analysis.tree_run import TreeRun
from deepboost.player.channels import Each, Either, OfPoint, Pick, PointHistory, PointVote, Scaled
from deepboost.player.scene import Axis, Panel, mark
from deepboost.player.words import formula, shortened, text
from deepboost.views.figures.ensemble import rounds_axis
from deepboost.views.figures.ground import Ground
from deepboost.views.figures.surface import DrawnRows, weights_of

_SUM_HELP = r"""The model is a vote. Each small picture is one tree: it votes for the class whose colour it shows. The
number under it is its say, $α$, and the larger its say the larger it is drawn.

Add up the votes, each times its say, and you have the large picture: $f = Σ\,α_j h_j$. Point at a tree to see it alone.
Trees stand in order of arrival, and this round's is framed."""
_VOTES_HELP = r"""Each bar is one tree's vote on this point, as long as the tree's say, and starts where the last one
ended. The sum decides: the model answers the class on whose side it ends.

The point's margin is the sum, counted towards its own label, as a share of all the say: $y f(x) / ‖α‖_1$. It runs from
−1 to 1. Below 0 the point is wrong."""


def _tree_tip(run: TreeRun) -> dict[str, object]:
    trees = run.trace.coordinates
    tip = text("Tree {number:d}: depth {depth:d}", number=np.arange(len(trees)), depth=trees["depth"])
    return {"tip": tip, "hypothesis": np.arange(len(trees))}


def sum_panel(run: TreeRun, ground: Ground, drawn: DrawnRows) -> Panel:
    places = None if ground.nearest is None else list(ground.places.T.astype(np.float32))
    strip = mark(
        "sum",
        forest="forest",
        ground={"x": ground.x.range, "y": ground.y.range, "places": places, "votes": drawn.votes},
        moved=Each(run.moved),
        hint=Pick(["", " + … more trees join as it plays"], Each(run.frames < min(3, run.n_rounds))),
        heaviest=Each(np.abs(run.alphas).max(axis=1, initial=0)),
        **weights_of(run),
        **_tree_tip(run),
    )
    title = Either("The model is these trees' vote", "f = Σ α h, the sum of the trees")
    return Panel("sum", title, [strip], help=_SUM_HELP, height=0.45)


def story_panels(run: TreeRun, replay: Replay, drawn: DrawnRows) -> list[Panel]:
    """About the picked point."""
    labels = run.data.y[replay.rows]
    names = [shortened(name, 20) for name in run.data.classes]
    number, label = OfPoint(run.data.row_numbers[replay.rows]), OfPoint(Pick(names, labels))
    lead, norm = Scaled(PointVote(drawn.votes, **weights_of(run)), OfPoint(2 * labels - 1)), Each(run.norms)
    tally = mark("tally", votes=drawn.votes, **weights_of(run), **_tree_tip(run))
    legend = [mark("bars", show=False, color=f"class{k}", legend=f"a vote for {name}") for k, name in enumerate(names)]
    margin = Scaled(lead, Each(1 / np.where(run.norms > 0, run.norms, np.inf)))
    verdict = Pick(["right", "wrong"], OfPoint(drawn.is_wrong))
    plain = text("It is labelled {label}, so the vote is {verdict}.", label=label, verdict=verdict)
    maths = formula(r"\text{margin} = y f(x) / ‖α‖_1 = @lead / @norm = @margin", lead=lead, norm=norm, margin=margin)
    votes = Panel(
        "votes",
        text("How do the trees vote on point {number:d}?", number=number),
        [tally, *legend],
        captions=[Either(plain, maths)],
        help=_VOTES_HELP,
    )
    history = PointHistory(drawn.weights)
    flipped = OfPoint(Pick(["", " Its label was flipped."], run.data.flipped[replay.rows]))
    weight = Panel(
        "weight",
        "How much does it weigh?",
        [
            mark("rule", y=1, color="muted", dash=True, text="average", side=-1),
            mark("line", x=run.frames, y=history, color="accent", width=2.5, grows=True),
        ],
        rounds_axis(run.n_rounds),
        Axis("× average", (0, 2), fits=history),
        [text("Now {now} times the average.{flipped}", now=OfPoint(Each(drawn.weights)), flipped=flipped)],
        "A point's weight is how much it counts when a round chooses its tree. It rises while the vote is wrong or "
        "unsure about the point, and falls as the vote grows surer and right.",
    )
    return [votes, weight]
