"""The rows of a run."""

from dataclasses import dataclass

from deepboost.arrays import Bools, Floats, Ints
from deepboost.data.encoding import TableEncoder


@dataclass(frozen=True, eq=False)
class Dataset:
    """Encoded rows. Labels are positions in `classes`, which is sorted as an estimator's `classes_` is."""

    X: Floats
    y: Ints
    X_test: Floats  # may have no rows
    y_test: Ints
    classes: list[str]
    encoder: TableEncoder
    row_numbers: Ints  # of the training rows in their table, from 1
    flipped: Bools  # the training rows whose labels were made wrong on purpose
    image_shape: tuple[int, int] | None = None

    @property
    def nbytes(self) -> int:
        return self.X.nbytes + self.X_test.nbytes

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
