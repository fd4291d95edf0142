"""Decide whether each column of text holds numbers, dates or text, and convert it."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepboost.data import numerals
from deepboost.data.cells import TextColumn, mostly_match, without_placeholders
from deepboost.data.dates import DATE_LIKE, to_dates
from deepboost.data.limits import TableError, quoted

_STRAY_SHARE = 0.01  # up to this share of odd cells are mistakes; more make a column of codes


def convert_columns(
    columns: list[TextColumn], delimiter: str | None, notes: list[str], *, keep_codes: bool = True
) -> dict[str, pd.Series]:
    """Convert a file's columns together, since one can show which decimal mark another uses."""
    converted: dict[str, pd.Series] = {}
    plain: list[TextColumn] = []
    styled: list[TextColumn] = []
    seen_marks: set[str] = set()
    for column in columns:
        cells = column.cells
        if keep_codes and cells.null_count < len(cells) and numerals.is_code(cells):
            notes.append(f"Column {quoted(column.name)} was kept as text, so that no digit of it is lost.")
            converted[column.name] = _as_text(cells)
        elif (numbers := numerals.plain_numbers(cells)) is not None:
            converted[column.name] = numerals.narrowed(numbers)
            plain.append(column)
        elif (numbers := numerals.comma_numbers(cells)) is not None:
            converted[column.name] = numerals.narrowed(numbers)
            notes.append(numerals.DECIMAL_COMMA_NOTE)
            seen_marks.add(",")
        elif mostly_match(cells, DATE_LIKE):
            converted[column.name] = _dates_or_text(column, notes)
        elif mostly_match(cells, numerals.NUMBER_LIKE) and (bare := _bare_numerals(column, notes)):
            styled.append(bare)
        else:
            converted[column.name] = _as_text(cells)
    if styled or seen_marks or delimiter == ";":
        converted |= _read_marks(plain, styled, seen_marks, delimiter, notes)
    return {column.name: converted[column.name] for column in columns}


def _read_marks(
    plain: list[TextColumn],
    styled: list[TextColumn],
    seen_marks: set[str],
    delimiter: str | None,
    notes: list[str],
) -> dict[str, pd.Series]:
    """Read the styled columns, and again any plain one whose 1.234 may mean thousands."""
    doubtful = [column for column in plain if numerals.has_point(column.cells)]
    marks = {column.name: numerals.possible_marks(column.cells) for column in styled}
    marks |= {column.name: numerals.possible_marks(column.cells, known=".") for column in doubtful}
    file_marks = seen_marks.union(*(possible for possible in marks.values() if len(possible) == 1))
    converted = {}
    for column in styled + [column for column in doubtful if len(marks[column.name]) == 2]:
        possible = marks[column.name]
        mark = min(possible) if len(possible) == 1 else numerals.settle_mark(column, file_marks, delimiter)
        converted[column.name] = numerals.narrowed(numerals.to_numbers(column, mark, notes))
    return converted


def _bare_numerals(column: TextColumn, notes: list[str]) -> TextColumn | None:
    """The column with only digits, signs and marks left in it, or None if it is text after all."""
    filled = without_placeholders(column.cells)
    bare = numerals.bare_numerals(filled)
    with_point, with_comma = numerals.fits(bare, "."), numerals.fits(bare, ",")
    fits = max(with_point, with_comma, key=lambda mask: mask.true_count)
    if fits.false_count and not pc.or_(with_point, with_comma).false_count:
        raise TableError(f"{column.cite_first(pc.invert(fits))}, but its other numbers use another decimal mark.")
    if not _accept(column, fits, "number", notes):
        return None
    if units := numerals.units_in(filled):
        notes.append(f"Column {quoted(column.name)} was read as numbers, without its {units[0]} sign.")
    return replace(column, cells=bare)


def _dates_or_text(column: TextColumn, notes: list[str]) -> pd.Series:
    dates = to_dates(column)
    is_absent = without_placeholders(column.cells).is_null().to_numpy(zero_copy_only=False)
    fits = pa.array(dates.notna().to_numpy(), mask=is_absent)
    return dates if _accept(column, fits, "date", notes) else _as_text(column.cells)


def _accept(column: TextColumn, fits: pa.Array, kind: str, notes: list[str]) -> bool:
    """Whether every filled cell fits the kind. A few that do not are an error, and many make it text."""
    if not fits.false_count:
        if fits.null_count > column.cells.null_count:
            blanked = pc.and_(fits.is_null(), column.cells.is_valid())
            notes.append(f"{column.cite_first(blanked)}. Such cells were read as missing.")
        return True
    stray = f"{column.cite_first(pc.invert(fits))}, which is not a {kind}"
    if fits.false_count <= max(1, _STRAY_SHARE * fits.true_count) < fits.true_count:
        raise TableError(f"{stray} like the rest of the column. Correct that cell or leave it empty.")
    notes.append(f"{stray}. With {fits.false_count:,} such cells, the column was read as text.")
    return False


def _as_text(cells: pa.Array) -> pd.Series:
    text = pd.Series(cells, dtype="str")
    return text if pc.string_is_ascii(cells).false_count == 0 else text.str.normalize("NFC")
