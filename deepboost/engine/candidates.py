"""A round's candidates: its tree cut off at each depth, each with a size, a complexity and perhaps a known twin."""

from deepboost.arrays import Array
from deepboost.engine.lowlevel.bitsets import same_or_opposite
from deepboost.engine.lowlevel.compiler import inner
from deepboost.engine.records import Ensemble, Rules


@inner
def describe_candidates(
    rules: Rules, ensemble: Ensemble, n_known: int, tree: Array, n_rows: int, born: int, doubt: float, logged: Array
) -> None:
    """Fill in the options that follow the known coordinates, one for each depth, and log them."""
    for depth in range(len(logged)):
        option, size = ensemble.options[n_known + depth], _size_at(tree, depth)
        is_distinct = depth == 0 or _layer_changes_a_vote(tree, depth)
        twin = _known_twin(ensemble, n_known, n_known + depth, n_rows, doubt)
        option["born"], option["depth"], option["size"], option["alpha"] = born, depth, size, 0.0
        option["family"] = max(depth, 1)  # the constant counts with the stumps
        option["is_eligible"] = is_distinct and twin < 0
        option["complexity"] = rules.complexities[size]
        entry = logged[depth]
        entry["size"], entry["coordinate"], entry["error"] = size if is_distinct else 0, twin, option["error"]


@inner
def log_tree(tree: Array, logged: Array) -> None:
    for index in range(len(tree)):
        logged[index] = tree[index]
        node = logged[index]
        if node["feature"] < 0:  # a leaf still holds the question of some earlier tree
            node["code"], node["left"], node["missing_left"] = 0, 0, False


@inner
def _size_at(tree: Array, depth: int) -> int:
    size = 0
    for node in tree:
        size += node["depth"] <= depth
    return size


@inner
def _layer_changes_a_vote(tree: Array, depth: int) -> bool:
    for node in tree:
        if node["depth"] == depth - 1 and node["feature"] >= 0:
            left, right = tree[node["left"]], tree[node["left"] + 1]
            if left["vote"] != node["vote"] or right["vote"] != node["vote"]:
                return True
    return False


@inner
def _known_twin(ensemble: Ensemble, n_known: int, candidate: int, n_rows: int, doubt: float) -> int:
    """The known coordinate that votes as a candidate does on every row, or always against it; or −1.

    The known errors may be off by `doubt`.
    """
    error = ensemble.options[candidate]["error"]
    for j in range(n_known):
        other = ensemble.options[j]["error"]
        could_be = min(abs(error - other), abs(error + other - 1)) <= doubt
        if could_be and same_or_opposite(ensemble.mistakes[j], ensemble.mistakes[candidate], n_rows):
            return j
    return -1
