"""Turn a table into the matrix that the engine learns from, and its cuts back into words."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_datetime64_any_dtype
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from deepboost.arrays import Array, Floats
from deepboost.data.cells import name_key
from deepboost.data.columns import holds_numbers
from deepboost.data.labels import class_labels, value_name
from deepboost.data.limits import TableError, check_shape, quoted
from deepboost.data.values import reread
from deepboost.inputs import check_number

_SECONDS_A_DAY = 86_400
_EPOCH = np.datetime64(0, "us")


@dataclass(frozen=True)
class _Number:
    column: str

    @property
    def names(self) -> list[str]:
        return [self.column]

    def encode(self, values: pd.Series) -> Floats:
        values = values if holds_numbers(values) else reread(self.column, values)
        if not holds_numbers(values):
            raise _wrong_kind(self.column, values, "numbers")
        numbers = values.to_numpy(dtype=np.float64, na_value=np.nan)
        if (infinite := np.flatnonzero(np.isinf(numbers))).size:
            raise TableError(f"Column {quoted(self.column)} has an infinite value in row {infinite[0] + 1}.")
        return numbers[:, None]

    def question(self, offset: int, threshold: float) -> str:
        return f"{self.column} ≤ {threshold:.15g}"

    def cell(self, features: Floats) -> str:
        return f"{self.column} {features[0]:.6g}"


@dataclass(frozen=True)
class _Date:
    """Days since 1970 began."""

    column: str
    has_times: bool

    @property
    def names(self) -> list[str]:
        return [self.column]

    def encode(self, values: pd.Series) -> Floats:
        values = values if is_datetime64_any_dtype(values) else reread(self.column, values)
        if not is_datetime64_any_dtype(values) and values.notna().any():
            raise _wrong_kind(self.column, values, "dates")
        moments = pd.to_datetime(values, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
        days: Floats = (moments - _EPOCH) / np.timedelta64(1, "D")
        return days[:, None]

    def question(self, offset: int, threshold: float) -> str:
        if self.has_times:
            moment = np.datetime64(round(threshold * _SECONDS_A_DAY * 1000), "ms")
            return f"{self.column} ≤ {str(moment).replace('T', ' ').removesuffix('.000')}"
        return f"{self.column} ≤ {_day(threshold)}"

    def cell(self, features: Floats) -> str:
        return f"{self.column} {_day(features[0])}"


@dataclass(frozen=True)
class _Categories:
    """An indicator for each category. Any other category is 0 in all of them, and a missing one NaN."""

    column: str
    categories: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [f"{self.column} is {category}" for category in self.categories]

    def encode(self, values: pd.Series) -> Floats:
        codes, labels = pd.factorize(class_labels(values))
        positions = {name_key(category): n for n, category in enumerate(self.categories)}
        if holds_numbers(values):
            # A file in which every code looks like a number has 7 where training had "007".
            numbers = pd.to_numeric(pd.Series(self.categories, dtype="str"), errors="coerce").dropna()
            positions = {value_name(numbers[n]): n for n in numbers.index} | positions
        found = np.array([*(positions.get(name_key(label), -1) for label in labels), -1])[codes]
        indicators: Floats = (found[:, None] == np.arange(len(self.categories))).astype(np.float64)
        indicators[codes < 0] = np.nan
        return indicators

    def question(self, offset: int, threshold: float) -> str:
        if threshold >= 1:
            return f"{self.column} is not missing"
        return f"{self.column} is not {self.categories[offset]}"

    def cell(self, features: Floats) -> str:
        return self.names[int(features.argmax())] if features.any() else f"{self.column} is another category"


_Coder = _Number | _Date | _Categories


class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Encode every column of a DataFrame as float64 features, with NaN for a missing value.

    Numbers pass through, dates become days, and text gives an indicator for each of its `max_categories`
    commonest categories. A column that is empty in the training rows gives no feature.

    After `fit`, `source_columns_[i]` names the column that feature i came from.
    """

    def __init__(self, max_categories: int = 50) -> None:
        self.max_categories = max_categories

    def fit(self, X: pd.DataFrame | Array, y: ArrayLike | None = None) -> Self:
        check_number("max_categories", self.max_categories, 1, whole=True)
        frame = _as_frame(X)
        coders = [self._learn(name, frame[name]) for name in frame.columns]
        sources = [coder.column for coder in coders for _ in coder.names]
        if not sources:
            raise TableError("No column has any value to learn from.")
        _check_encoded_shape(len(frame), len(sources))
        self.coders_ = [coder for coder in coders if coder.names]
        self.source_columns_ = sources
        self.feature_names_in_ = np.array(frame.columns, dtype=object)
        self.n_features_in_ = frame.shape[1]
        return self

    def transform(self, X: pd.DataFrame | Array) -> Floats:
        """Encode the columns seen in `fit`, found by name. Their order and any others do not matter."""
        check_is_fitted(self)
        frame = _as_frame(X)
        _check_encoded_shape(len(frame), len(self.source_columns_))
        names = self._match_names(list(frame.columns))
        matrix = np.empty((len(frame), len(self.source_columns_)), order="F")
        start = 0
        for coder, name in zip(self.coders_, names, strict=True):
            stop = start + len(coder.names)
            matrix[:, start:stop] = coder.encode(frame[name])
            start = stop
        return matrix

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        check_is_fitted(self)
        return np.array([name for coder in self.coders_ for name in coder.names], dtype=object)

    def question(self, feature_index: int, threshold: float) -> str:
        """The test, in plain text, that a row passes when this feature is at most the threshold."""
        check_is_fitted(self)
        column = self.source_columns_[feature_index]
        if threshold >= np.finfo(np.float64).max:
            return f"{column} is not missing"
        coder = next(coder for coder in self.coders_ if coder.column == column)
        return coder.question(feature_index - self.source_columns_.index(column), threshold)

    def describe(self, row: Floats, most: int | None = None) -> list[str]:
        """An encoded row's cells in plain text, without the missing ones: all, or the first `most`."""
        check_is_fitted(self)
        cells: list[str] = []
        start = 0
        for coder in self.coders_:
            if len(cells) == most:
                break
            stop = start + len(coder.names)
            if not np.isnan(row[start]):
                cells.append(coder.cell(row[start:stop]))
            start = stop
        return cells

    def unknown_categories(self, X: pd.DataFrame) -> dict[str, pd.Series]:
        """For each column that has any, the cells whose category has no feature."""
        check_is_fitted(self)
        frame, found = _as_frame(X), {}
        for coder, name in zip(self.coders_, self._match_names(list(frame.columns)), strict=True):
            if isinstance(coder, _Categories) and (unknown := coder.encode(frame[name]).sum(axis=1) == 0).any():
                found[name] = frame[name][unknown]
        return found

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _learn(self, name: str, values: pd.Series) -> _Coder:
        values = values.dropna().infer_objects()
        if len(values) and holds_numbers(values):
            return _Number(name)
        if len(values) and is_datetime64_any_dtype(values):
            return _Date(name, has_times=bool((values != values.dt.normalize()).any()))
        commonest = class_labels(values).value_counts().sort_index().nlargest(self.max_categories)
        return _Categories(name, tuple(sorted(commonest.index)))

    def _match_names(self, given: list[str]) -> list[str]:
        """Match exactly, or else to the one spare column that differs in case or outer spaces."""
        spare = set(given).difference(self.feature_names_in_)
        claims = Counter(map(name_key, spare))
        loose = {name_key(name): name for name in spare if claims[name_key(name)] == 1}
        exact = set(given)
        names = {
            coder.column: coder.column if coder.column in exact else loose.pop(name_key(coder.column), None)
            for coder in self.coders_
        }
        if absent := [quoted(wanted) for wanted, found in names.items() if found is None]:
            more = f" and {len(absent) - 20:,} more" if len(absent) > 20 else ""
            raise TableError(f"The table lacks columns that the model needs: {', '.join(absent[:20])}{more}.")
        return [name for name in names.values() if name is not None]


def _day(days: float) -> np.datetime64:
    return np.datetime64(int(np.floor(days)), "D")


def _as_frame(X: pd.DataFrame | Array) -> pd.DataFrame:
    frame = pd.DataFrame(X).rename(columns=str)
    if frame.columns.has_duplicates:
        raise TableError(f"Two columns are named {quoted(frame.columns[frame.columns.duplicated()][0])}.")
    return frame


def _check_encoded_shape(rows: int, features: int) -> None:
    check_shape(rows, features, "With a column for each category, the table")


def _wrong_kind(name: str, values: pd.Series, kind: str) -> TableError:
    is_odd = values.notna()
    if kind == "numbers" and not is_datetime64_any_dtype(values):
        is_odd &= pd.to_numeric(values, errors="coerce").isna()
    row = int(np.argmax(is_odd))
    found = quoted(value_name(values.iloc[row]))
    return TableError(f"Column {quoted(name)} held {kind} in training, but has {found} in row {row + 1}.")
