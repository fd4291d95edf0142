"""Read numbers as people write them: decimal commas, thousands marks, currency and percent signs."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepboost.data.cells import SAMPLE_CELLS, TextColumn, all_match, matches
from deepboost.data.limits import TableError, quoted

PLAIN_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
NUMBER_LIKE = "[-+−(]?[$€£¥]? ?[-−]?[.,]?[0-9][0-9.,'’ \u00a0\u202f]*(?:[eE][-+]?[0-9]+)?[$€£¥%]?[-)]?"
DECIMAL_COMMA_NOTE = "Numbers were read with a decimal comma."
_MARK_NAMES = {".": "point", ",": "comma"}
_OTHER_MARK = {".": ",", ",": "."}


def _numeral(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[decimal]}'’ ]\d{{3}})+"
    digits = rf"(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return rf"[-+]?(?:(?:{digits})(?:[eE][-+]?\d+)?|(?i:inf|infinity))"


def plain_numbers(cells: pa.Array) -> pa.Array | None:
    """The quick way, for cells written as a program writes them. None if any is not."""
    try:
        pc.cast(cells[:SAMPLE_CELLS], pa.float64())  # a cast that fails is slow, so fail on a few
        return pc.cast(cells, pa.float64())
    except pa.ArrowInvalid:
        return None


def comma_numbers(cells: pa.Array) -> pa.Array | None:
    """The quick way, for plain numbers whose comma can only be a decimal mark. None for any others."""
    if possible_marks(cells[:SAMPLE_CELLS]) != {","} or has_point(cells):
        return None
    return plain_numbers(pc.replace_substring(cells, ",", "."))


def is_code(cells: pa.Array) -> bool:
    """Whether digits would be lost in a number: postcodes with leading zeros, or very long keys."""
    if not all_match(cells, r"\d+"):
        return False
    shortest, longest = pc.min_max(pc.binary_length(cells)).as_py().values()
    is_padded = shortest == longest >= 4 and pc.starts_with(cells, "0").true_count > 0
    return bool(is_padded or longest > 15)


def narrowed(numbers: pa.Array) -> pd.Series:
    """Integers where every value is whole and present, else floats."""
    values = numbers.to_numpy(zero_copy_only=False)
    is_whole = np.all((values == np.rint(values)) & (np.abs(values) <= 2**53))
    return pd.Series(values.astype(np.int64 if is_whole else np.float64))


def bare_numerals(cells: pa.Array) -> pa.Array:
    """Drop a currency or percent sign that the column shares, and put minus signs in front."""
    cells = pc.replace_substring(pc.replace_substring_regex(cells, "[\u00a0\u202f]", " "), "−", "-")
    units = units_in(cells)
    # 5% beside 0.05 is on another scale, so a percent sign must be on every cell.
    if len(units) == 1 and (units != ["%"] or all_match(cells, ".*%.*")):
        cells = pc.replace_substring_regex(cells, rf"\s*[{units[0]}]\s*", "")
    return pc.replace_substring_regex(cells, r"^\((.+)\)$|^(.+)-$", r"-\1\2")


def units_in(cells: pa.Array) -> list[str]:
    return [unit for unit in "$€£¥%" if pc.match_substring(cells, unit).true_count]


def fits(numerals: pa.Array, decimal: str) -> pa.Array:
    return matches(numerals, _numeral(decimal))


def has_point(numerals: pa.Array) -> bool:
    return any(pc.match_substring(part, ".").true_count for part in (numerals[:SAMPLE_CELLS], numerals))


def possible_marks(numerals: pa.Array, known: str | None = None) -> set[str]:
    """The decimal marks under which every cell is a number. `known` is one that needs no check."""
    return {mark for mark in _MARK_NAMES if mark == known or all_match(numerals, _numeral(mark))}


def settle_mark(column: TextColumn, file_marks: set[str], delimiter: str | None) -> str:
    """Choose the decimal mark of a column of 1.234 or 1,234, which is a number under either."""
    commas = pc.match_substring(column.cells, ",")
    points = pc.match_substring(column.cells, ".")
    if not commas.true_count and (not points.true_count or delimiter is None):
        return "."
    if len(file_marks) == 1:
        return next(iter(file_marks))
    # Semicolons go with decimal commas, and commas with decimal points. Tabs go with either.
    if delimiter == ";" and not points.true_count:
        return ","
    if delimiter == "," or (delimiter != ";" and not commas.true_count):
        return "."
    raise TableError(
        f"{column.cite_first(pc.or_(commas, points))}, where the mark could set off decimals or "
        "thousands. Save the file without thousands marks, or with another number of decimals."
    )


def to_numbers(column: TextColumn, decimal: str, notes: list[str]) -> pa.Array:
    if pc.match_substring(column.cells, _OTHER_MARK[decimal]).true_count:
        name = _MARK_NAMES[_OTHER_MARK[decimal]]
        notes.append(f"In column {quoted(column.name)}, a {name} was read as a thousands mark.")
    if decimal == "," and pc.match_substring(column.cells, ",").true_count:
        notes.append(DECIMAL_COMMA_NOTE)
    ungrouped = pc.replace_substring_regex(column.cells, f"[{_OTHER_MARK[decimal]}'’ ]", "")
    return pc.cast(pc.replace_substring(ungrouped, ",", "."), pa.float64())
