import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from deepboost.data.generators import GENERATORS, generate, long_servedio
from deepboost.data.samples import SAMPLES, load_sample
from deepboost.data.splits import class_names, hold_out, mislabel, two_sides


@pytest.mark.parametrize("n_classes", [2, 3, 6])
@pytest.mark.parametrize("name", GENERATORS)
def test_generators_are_seeded_learnable_and_flip_exactly(name, n_classes):
    X, y = generate(name, 1800, 0.0, seed=1, n_classes=n_classes)
    same_points, flipped = generate(name, 1800, 0.0, 0.1, seed=1, n_classes=n_classes)
    np.testing.assert_array_equal(X, same_points)
    assert (y != flipped).sum() == 180
    assert np.bincount(y).tolist() == [1800 // n_classes] * n_classes
    assert KNeighborsClassifier(1).fit(X, y).score(*generate(name, 500, 0.0, seed=2, n_classes=n_classes)) > 0.85


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_load(name):
    X, y = load_sample(name)
    assert len(X) == len(y) > 300
    assert y.nunique() == {"penguins": 3, "digits-two-views": 10}.get(name, 2)


def test_sides_and_the_held_out_rows():
    labels = pd.Series(["10"] * 40 + ["9"] * 20 + ["rare", "other", None], dtype="str")
    assert class_names(labels) == ["9", "10", "other", "rare"]
    sides = two_sides(labels, ["10", "9"], ["rare"])
    assert sides.value_counts().to_dict() == {"10 + 9": 60, "rare": 1}
    train, test = hold_out(sides, 0.9, seed=0)
    assert sorted([*train, *test]) == list(range(61))
    assert (len(test), 60 in train) == (54, True)


def test_long_and_servedios_rows_are_of_three_kinds_and_the_majority_is_right():
    X, y = long_servedio(4000, seed=1)
    agrees = (2 * y - 1)[:, None] == X
    kinds = pd.Series(zip(agrees[:, :11].sum(axis=1), agrees[:, 11:].sum(axis=1), strict=True))
    shares = {(11, 10): 0.25, (11, 0): 0.25, (5, 6): 0.5}
    assert kinds.value_counts(normalize=True).to_dict() == pytest.approx(shares, abs=0.03)
    np.testing.assert_array_equal(X.sum(axis=1) > 0, y)
    same_rows, flipped = long_servedio(4000, 0.1, seed=1)
    assert ((same_rows == X).all(), (flipped != y).sum()) == (True, 400)


def test_mislabelling_changes_exactly_its_share():
    _, labels = load_sample("penguins")
    changed = mislabel(labels[::2], 0.25, seed=3)
    assert ((changed != labels[::2]).sum(), set(changed)) == (43, set(labels))
