"""Turn a column's values into names: of classes for a target, of categories for a feature."""

import re
import unicodedata
from datetime import datetime

import numpy as np
import pandas as pd

from deepboost.data.cells import name_key

_WHOLE_WITH_POINT = re.compile(r"(-?\d+)\.0+")


def class_labels(column: pd.Series) -> pd.Series:
    """Each row's class name, as text, under the same index. A missing or blank label stays missing.

    Labels that differ only in case or outer spaces take their commonest spelling, and 1.0 is named 1.
    """
    codes, values = pd.factorize(column)
    spellings = [value_name(value) for value in values]
    counts: dict[str, int] = {}
    for spelling, count in zip(spellings, np.bincount(codes[codes >= 0]).tolist(), strict=True):
        counts[spelling] = counts.get(spelling, 0) + count
    commonest: dict[str, str] = {}
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        commonest.setdefault(name_key(spelling), spelling)
    names = pd.array([commonest[name_key(spelling)] or None for spelling in spellings], dtype="str")
    return pd.Series(names.take(codes, allow_fill=True), index=column.index, name=column.name)


def value_name(value: object) -> str:
    """One value as a person would write it."""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    text = unicodedata.normalize("NFC", str(value).strip())
    whole = _WHOLE_WITH_POINT.fullmatch(text)
    return whole[1] if whole else text
