"""A round in plain words: one sentence for the whole, and one for each of its four stages."""

from typing import Any

import numpy as np

from deepboost.analysis.decisions import Decisions
from deepboost.analysis.tree_run import TreeRun
from deepboost.player.channels import Each, Either, Pick
from deepboost.player.scene import Stage
from deepboost.player.words import text
from deepboost.views.figures.narration import sentences

_WHAT_HAPPENS = {
    "nothing yet": "No tree has voted yet. Press play.",
    "first": "A tree is a few yes-or-no questions that end in a vote for a class. Round 1 starts with one, tree 0, "
    "which is right on {right:%} of the points. Press play: its mistakes will weigh more, and new trees will join the "
    "vote to put them right.",
    "adds": "Round {t:d} adds tree {tree:d}, grown for the points that the vote finds hardest. Counting each point by "
    "its weight, it is right on {right:%}, and it gets a say of {after}.",
    "brings back": "Round {t:d} brings back tree {tree:d}: on the new weights it is worth its price again.",
    "grows": "Round {t:d} gives tree {tree:d} more say: on the new weights, that helps more than adding a tree.",
    "shrinks": "Round {t:d} takes some say from tree {tree:d}: the others now do part of its work.",
    "reverses": "Round {t:d} reverses tree {tree:d}: on the new weights, the opposite of its vote helps.",
    "drops": "Round {t:d} drops tree {tree:d}: the others now do its work, and it is no longer worth its price.",
}
_GAMMA_GROWS = "Round {t:d} gives tree {tree:d} more say: on the new weights it is again the best of its depth."
_ENDINGS = {
    "converged": " After it no step lowers the cost, so the run ends.",
    "perfect_fit": " It makes no mistake, so the run ends.",
}


def _values(run: TreeRun, d: Decisions) -> dict[str, Any]:
    after = np.append(0.0, run.trace.steps["alpha"])
    return {
        "t": Each(run.frames),
        "tree": Each(run.moved),
        "right": Each(1 - d.error),
        "error": Each(d.error),
        "before": Each(d.alpha),
        "after": Each(after),
        "step": Each(d.taken.size),
    }


def round_sentence(run: TreeRun, d: Decisions) -> Either:
    maths = Each(sentences(run, d))
    if not run.n_rounds:
        return Either(maths, maths)
    before, after = d.alpha, np.append(0.0, run.trace.steps["alpha"])
    is_new = run.moved == np.append(0, run.trace.steps["n_known"])
    conditions = {
        "nothing yet": run.frames == 0,
        "first": (run.frames == 1) & (run.n_rounds > 1) & (run.trace.sample_weights is None),
        "adds": is_new,
        "brings back": before == 0,
        "drops": after == 0,
        "reverses": before * after < 0,
        "grows": np.abs(after) > np.abs(before),
    }
    templates = _WHAT_HAPPENS | ({} if run.gamma is None else {"grows": _GAMMA_GROWS})
    names = list(templates)
    which = np.select(list(conditions.values()), list(map(names.index, conditions)), names.index("shrinks"))
    ending = Pick(["", _ENDINGS.get(run.trace.stop_reason, "")], Each(run.frames == run.n_rounds))
    told = Pick([template + "{ending}" for template in templates.values()], Each(which))
    return Either(text(told, ending=ending, **_values(run, d)), maths)


def stages(run: TreeRun, d: Decisions) -> list[Stage]:
    values = _values(run, d)
    wrong = np.rint(run.train_errors * len(run.data.y))
    values |= {"wrong": Each(wrong), "were": Each(wrong[run.states])}
    is_even = run.trace.sample_weights is None
    is_first, is_less = Each(run.frames <= 1), Each(np.abs(d.alpha + d.taken.size) < np.abs(d.alpha))

    def told(plain: list[str], which: Any, maths: str) -> Either:
        return Either(text(Pick(plain, which), **values), text(maths, **values))

    weigh = told(
        [
            "The worse the vote so far treats a point, the more it now weighs. Wrong points swell, so that the next "
            "tree must attend to them.",
            "At the start every point weighs the same." if is_even else "The points start with their given weights.",
        ],
        is_first,
        "Each row's weight D(i) is the slope of the loss at its y f(x), scaled so that the weights add up to 1.",
    )
    choose = told(
        [
            "Of all trees, old and new, the round takes tree {tree:d}, shown here alone. It is right on {right:%} of "
            "the weight: the large points count most.",
            "Of all trees, old and new, the round takes tree {tree:d}, shown here alone. On these weights it has more "
            "say than it deserves.",
        ],
        is_less,
        "The round takes tree {tree:d}, shown here alone. Its weighted error is ε = {error}.",
    )
    step = told(
        [
            "The better a tree does on these weights, the more say it gets in the vote. This one's goes from {before} "
            "to {after}.",
            "It does too little on these weights to earn its say, which goes from {before} to {after}.",
        ],
        is_less,
        "The step is η = {step}, so α goes from {before} to {after}.",
    )
    vote = told(
        [
            "The tree's vote colours the ground. It gets {wrong:#point} wrong, ringed.",
            "All the trees now vote together, each with its say. The vote gets {wrong:#point} wrong, down from "
            "{were:d}.",
            "All the trees now vote together, each with its say: the ground is paler where they disagree. The vote "
            "gets {wrong:#point} wrong, for it takes several trees to outvote a mistake.",
            "All the trees now vote together, each with its say. No point is wrong, yet the vote can still grow surer.",
        ],
        Each(np.select([run.frames <= 1, wrong < wrong[run.states], wrong > 0], [0, 1, 2], 3)),
        "f becomes f + η h. It now errs on {wrong:#row}.",
    )
    return [
        Stage("Weigh the points", weigh, ("surface", "weights", "weight")),
        Stage("Choose a tree", choose, ("surface", "direction", "tree", *(() if run.gamma is None else ["case"]))),
        Stage("Find its say", step, ("case", "step")),
        Stage("Add its vote", vote, ("surface", "sum", "families", "error", "objective", "margins", "losses", "votes")),
    ]
