"""The rows of a run."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from deepboost.analysis.rows import in_batches
from deepboost.arrays import Bools, Floats, Ints
from deepboost.data.encoding import TableEncoder


@dataclass(frozen=True, eq=False)
class Dataset:
    """Encoded rows. Labels are positions in `classes`, which is sorted as an estimator's `classes_` is.

    Of a large table, `X` and `X_test` are `EncodedRows`: take rows from them, or go through `in_batches`.
    """

    X: Floats
    y: Ints
    X_test: Floats  # may have no rows
    y_test: Ints
    classes: list[str]
    encoder: TableEncoder
    row_numbers: Ints  # of the training rows in their table, from 1
    flipped: Bools  # the training rows whose labels were made wrong on purpose
    image_shape: tuple[int, int] | None = None
    test_row_numbers: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # none for fresh points

    @property
    def nbytes(self) -> int:
        parts = self.X, self.y, self.X_test, self.y_test, self.row_numbers, self.flipped, self.test_row_numbers
        return sum(part.nbytes for part in parts)

    @property
    def n_columns(self) -> int:
        """Before encoding. A fit's work goes with these, since it skips each indicator's zeros."""
        return len(self.encoder.coders_)

    @cached_property
    def has_missing(self) -> Bools:
        """For each feature, in the training rows."""
        return np.asarray(np.any([np.isnan(batch).any(axis=0) for batch in in_batches(self.X)], axis=0))

    @property
    def has_test(self) -> bool:
        return len(self.y_test) > 0

    @property
    def judged_rows(self) -> tuple[Floats, Ints]:
        """The test rows, or the training rows if none is held out."""
        return (self.X_test, self.y_test) if self.has_test else (self.X, self.y)

    @property
    def judged_name(self) -> str:
        return "test" if self.has_test else "training"
