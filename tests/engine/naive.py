"""DeepBoost written the slow, obvious way, on raw values. It shares no code with the engine."""

import numpy as np


def phi(loss, u):
    return np.exp(u) if loss == "exponential" else np.logaddexp(0, u) / np.log(2)


def distribution(loss, margins):
    slopes = np.exp(1 - margins) if loss == "exponential" else 1 / (np.log(2) * (1 + np.exp(margins - 1)))
    return slopes / slopes.sum(), slopes.mean()


def objective(loss, signed_votes, alphas, prices):
    return phi(loss, 1 - alphas @ signed_votes).mean() + prices @ np.abs(alphas)


def tree_price(size, m, d):
    return np.sqrt((4 * size + 2) * np.log2(d + 2) * np.log(m + 1) / m)


def questions(X):
    """Every (feature, rows that go left), earliest first."""
    for f, column in enumerate(X.T):
        missing = np.isnan(column)
        for value in np.unique(column[~missing]):
            yield f, column <= value
            if missing.any():
                yield f, (column <= value) | missing


def best_split(asked, signed, groups, barred=None):
    """The earliest question that removes most weighted error from all `groups` of rows, or None."""
    gains = [
        sum(abs(signed[g & left].sum()) + abs(signed[g & ~left].sum()) - abs(signed[g].sum()) for g in groups)
        * (f != barred)
        for f, left in asked
    ]
    return asked[np.argmax(np.array(gains) > max(gains) - 1e-9)] if max(gains) > 1e-7 else None


def candidates(X, y, weights, max_depth, stumps=False):
    """(depth, size, error) for the constant and each added layer."""
    asked, signed = list(questions(X)), y * weights
    leaves, size, first = [np.ones(len(y), bool)], 1, None
    found = [(0, 1, (1 - abs(signed.sum())) / 2)]
    for depth in range(1, max_depth + 1):
        shared = best_split(asked, signed, leaves, first) if stumps else None
        splits = [shared if stumps else best_split(asked, signed, [leaf]) for leaf in leaves]
        if not any(splits):
            break
        first, size = splits[0] and splits[0][0], size + 2 * sum(map(bool, splits))
        leaves = [
            part
            for leaf, split in zip(leaves, splits, strict=True)
            for part in ([leaf & split[1], leaf & ~split[1]] if split else [leaf])
        ]
        found.append((depth, size, (1 - sum(abs(signed[leaf].sum()) for leaf in leaves)) / 2))
    return found


def arc_gv(X, y, start, rounds):
    """f on the rows, and each step's length, for arc-gv over every stump, the constant and their negations."""
    stumps = np.unique([np.where(left, 1, -1) * (1 if left[0] else -1) for _, left in questions(X)], axis=0)
    alphas, lengths = np.zeros(len(stumps)), []
    for _ in range(rounds):
        margins = y * (alphas @ stumps)
        edges = stumps @ (y * start * np.exp(-margins)) / (start @ np.exp(-margins))
        best, rho = np.argmax(np.abs(edges)), margins.min() / np.abs(alphas).sum() if alphas.any() else 0
        lengths.append(np.clip(np.arctanh(abs(edges[best])) - np.arctanh(max(rho, 0)), 0, 1))
        alphas[best] += np.sign(edges[best]) * lengths[-1]
    return alphas @ stumps, np.array(lengths)


def walk(forest, X):
    """(trees, rows) of ±1, one row and one node at a time."""
    votes = np.zeros((len(forest.trees), len(X)))
    for j, (root, _, cut) in enumerate(forest.trees):
        for i, row in enumerate(X):
            node = forest.nodes[root]
            while node["feature"] >= 0 and node["depth"] < cut:
                value = row[node["feature"]]
                left = node["missing_left"] if np.isnan(value) else value <= node["threshold"]
                node = forest.nodes[root + node["left"] + (not left)]
            votes[j, i] = node["vote"]
    return votes


def random_problem(seed, m=70, d=3, missing=0.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, d)).round(rng.integers(0, 3))
    y = np.where(X[:, 0] * X[:, -1] + X[:, 0] + rng.normal(size=m) > 0, 1, -1)
    X[rng.random(X.shape) < missing] = np.nan
    return X, y
