"""From settings to rows: a labelled table, then its encoded training and test parts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from deepboost.arrays import Floats, Ints
from deepboost.data.encoding import TableEncoder
from deepboost.data.generators import GENERATORS, generate
from deepboost.data.labels import class_labels
from deepboost.data.samples import SAMPLES, load_sample
from deepboost.data.splits import class_names, hold_out, two_sides
from deepboost.explorer.memory import remembered
from deepboost.explorer.own_data.drawing import Drawing, drawing_of
from deepboost.explorer.own_data.upload import Upload, upload_of
from deepboost.explorer.settings import Settings
from deepboost.explorer.viewer import Problem, Viewer

GENERATED_TEST_ROWS = 2000
PLANE_COLUMNS = ["x₁", "x₂"]


@dataclass(frozen=True, eq=False)
class Table:
    """Features as the user knows them, and a class name for each row (missing: the row is left out)."""

    features: pd.DataFrame
    labels: pd.Series
    code: str  # Python that sets `X` and `y` to these two, for the snippet
    test: tuple[pd.DataFrame, pd.Series] | None = None  # if given, all of `features` is for training
    image_shape: tuple[int, int] | None = None

    @cached_property
    def classes(self) -> list[str]:
        return class_names(self.labels)

    @property
    def nbytes(self) -> int:
        return 8 * self.features.size

    def sides(self, settings: Settings) -> tuple[list[str], list[str]]:
        """The classes chosen, or else the first half against the second."""
        names = self.classes
        if len(names) < 2:
            raise Problem("These rows have fewer than two classes. Boosting needs two.")
        these, those = ([names[k] for k in side if k < len(names)] for side in (settings.side_a, settings.side_b))
        if len(names) == 2 or not (these or those):
            return names[: len(names) // 2], names[len(names) // 2 :]
        these = these or [name for name in names if name not in those]
        those = [name for name in those if name not in these] or [name for name in names if name not in these]
        if not (these and those):
            raise Problem("Every class is on one side. Move at least one to the other.")
        return these, those

    def binary_labels(self, settings: Settings) -> pd.Series:
        these, those = self.sides(settings)
        return self.labels if len(self.classes) == 2 else two_sides(self.labels, these, those)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Encoded rows. Labels are positions in `classes`, which is sorted as an estimator's `classes_` is."""

    X: Floats
    y: Ints
    X_test: Floats  # may have no rows
    y_test: Ints
    classes: list[str]
    encoder: TableEncoder
    image_shape: tuple[int, int] | None

    @property
    def nbytes(self) -> int:
        return self.X.nbytes + self.X_test.nbytes


def judged_rows(data: Dataset) -> tuple[Floats, Ints]:
    """The test rows, or the training rows if none is held out."""
    return (data.X_test, data.y_test) if len(data.y_test) else (data.X, data.y)


def judged_name(data: Dataset) -> str:
    return "test" if len(data.y_test) else "training"


def table_of(viewer: Viewer, n_classes: int = 2) -> Table:
    """`n_classes` is for the generators."""
    if viewer.settings.data == "upload":
        return uploaded_table(upload_of(viewer), viewer.settings)
    if viewer.settings.data == "drawn":
        return drawn_table(drawing_of(viewer))
    return shipped_table(viewer.settings, n_classes)


def uploaded_table(upload: Upload, settings: Settings) -> Table:
    return _uploaded(upload, settings.only("target", "switched"))


@remembered
def drawn_table(drawing: Drawing) -> Table:
    """Every point is trained on, so there are no test rows."""
    if len(set(drawing.y)) < 2:
        raise Problem("Your drawing needs points of both classes. Paint them on the Data page.")
    features, labels = plane_frame(drawing.X, drawing.y)
    return Table(features, labels, drawing.code, (features[:0], labels[:0]))


def shipped_table(settings: Settings, n_classes: int = 2) -> Table:
    if settings.data in GENERATORS:
        return _generated(settings.data, settings.size, settings.noise, settings.flipped, settings.seed, n_classes)
    return _sample(settings.data)


def dataset_of(viewer: Viewer) -> Dataset:
    """The viewer's data as two sides."""
    return split(table_of(viewer), viewer.settings)


def split(table: Table, settings: Settings, binary: bool = True) -> Dataset:
    return _split(table, settings.only("side_a", "side_b", "test_share", "seed"), binary)


def plane_frame(X: Floats, y: Ints) -> tuple[pd.DataFrame, pd.Series]:
    """Points in the plane, with classes named A, B, …."""
    return pd.DataFrame(X, columns=PLANE_COLUMNS), pd.Series(np.array(list("ABCDEF"))[y], dtype="str")


@remembered
def _generated(name: str, size: int, noise: float, flipped: float, seed: int, n_classes: int) -> Table:
    test = generate(name, GENERATED_TEST_ROWS, noise, 0.0, seed + 10**6, n_classes)
    code = "from deepboost.data.generators import generate\n\n"
    code += f"X, y = generate({name!r}, size={size}, noise={noise}, flipped={flipped}, seed={seed}"
    code += ")" if n_classes == 2 else f", n_classes={n_classes})"
    return Table(*plane_frame(*generate(name, size, noise, flipped, seed, n_classes)), code, plane_frame(*test))


@remembered
def _uploaded(upload: Upload, settings: Settings) -> Table:
    features, target = upload.chosen(settings)
    return Table(upload.frame[features], class_labels(upload.frame[target]), upload.code(features, target))


@remembered
def _sample(name: str) -> Table:
    code = f"from deepboost.data.samples import load_sample\n\nX, y = load_sample({name!r})"
    return Table(*load_sample(name), code, image_shape=SAMPLES[name].image_shape)


@remembered
def _split(table: Table, settings: Settings, binary: bool) -> Dataset:
    labels = table.binary_labels(settings) if binary else table.labels
    if table.test is None:
        rows = hold_out(labels, settings.test_share, settings.seed)
        (train, train_labels), (test, test_labels) = ((table.features.iloc[part], labels.iloc[part]) for part in rows)
    else:
        train, train_labels, (test, test_labels) = table.features, labels, table.test
    classes, encoder = pd.Index(sorted(train_labels.unique())), TableEncoder().fit(train)
    y, y_test = (classes.get_indexer(pd.Index(part)).astype(np.int64) for part in (train_labels, test_labels))
    return Dataset(
        encoder.transform(train),
        y,
        encoder.transform(test),
        y_test,
        list(classes),
        encoder,
        table.image_shape,
    )
