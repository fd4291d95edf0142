"""One tree as a diagram of its questions."""

import numpy as np

from deepboost.analysis.tree_run import TreeRun
from deepboost.arrays import Floats
from deepboost.player.channels import Each
from deepboost.player.scene import Panel, mark


def tree_panel(run: TreeRun, tab: str = "") -> Panel:
    nodes = run.hypotheses.nodes
    features, codes = nodes["feature"].astype(np.int64), nodes["code"].astype(np.int64)
    keys = np.where(features >= 0, features << 33 | codes << 1 | nodes["missing_left"], -1)
    _, firsts, asks = np.unique(keys, return_index=True, return_inverse=True)
    edges, has_missing = run.trace.cuts.edges, run.data.has_missing.tolist()
    distinct = nodes[firsts][["threshold", "feature", "code", "missing_left"]].tolist()
    questions = [
        run.data.encoder.question(
            feature, _shortest(threshold, edges[feature], code), missing_left and has_missing[feature]
        )
        if feature >= 0
        else ""
        for threshold, feature, code, missing_left in distinct
    ]
    tree = mark(
        "tree", forest="forest", hypothesis=Each(run.moved), questions=questions, asks=asks, classes=run.data.classes
    )
    legend = [
        mark("points", show=False, color=f"class{k}", shape=k, legend=name) for k, name in enumerate(run.data.classes)
    ]
    return Panel(
        "tree",
        "What does this round's tree ask?",
        [tree, *legend],
        tab=tab,
        captions=["This round's tree, or the one that you point at."],
        help="A tree asks a point one question after another, and each answer leads to the next. The last leads to a "
        "leaf, where the tree votes for a class. A large tree is listed with a question a line. Thresholds are rounded "
        "for reading.",
    )


def _shortest(threshold: float, edges: Floats, code: int) -> float:
    """The threshold in few digits, yet enough to tell it from the feature's neighbouring cuts."""
    if threshold == np.inf:  # present against missing
        return threshold
    gap = min(threshold - edges[code - 2] if code > 1 else np.inf, edges[code] - threshold)
    for digits in range(4, 16):
        rounded = float(f"{threshold:.{digits}g}")
        if not abs(rounded - threshold) > gap / 20:
            return rounded
    return threshold
