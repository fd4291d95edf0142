"""Text cells with their places in the file, and the steps that every reader of them shares."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepboost.arrays import Ints
from deepboost.data.limits import quoted

_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
MISSING = ("", "?", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "<NA>", *_SPREADSHEET_ERRORS)
# These are missing among numbers or dates only: in text, "None" or "-" can be a category.
PLACEHOLDERS = ("-", "--", "–", "—", ".", "..", "na", "n.a.", "nat", "none", "missing", "unknown")
SAMPLE_CELLS = 200


@dataclass(frozen=True)
class TextColumn:
    name: str
    cells: pa.Array  # trimmed strings, null where missing
    lines: Ints  # where each cell is in the file, counted from 1
    unit: str  # "line" or "row"

    def cite_first(self, mask: pa.Array) -> str:
        """Name the first cell that the mask picks, to start a message."""
        row = pc.index(mask, True).as_py()
        return f"Column {quoted(self.name)} has {quoted(self.cells[row])} in {self.unit} {self.lines[row]}"


def without_markers(trimmed: pa.Array) -> pa.Array:
    return _blank_out(trimmed, pc.is_in(trimmed, pa.array(MISSING, trimmed.type)))


def without_placeholders(cells: pa.Array) -> pa.Array:
    return _blank_out(cells, pc.is_in(pc.utf8_lower(cells), pa.array(PLACEHOLDERS, cells.type)))


def _blank_out(cells: pa.Array, mask: pa.Array) -> pa.Array:
    return pc.if_else(mask, None, cells) if mask.true_count else cells


def matches(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$")


def all_match(cells: pa.Array, pattern: str) -> bool:
    """Whether no filled cell breaks the pattern. The first few usually settle it."""
    return not any(matches(part, pattern).false_count for part in (cells[:SAMPLE_CELLS], cells))


def mostly_match(cells: pa.Array, pattern: str) -> bool:
    """Whether more than half of a sample, spread over the filled cells, fits the pattern."""
    filled = cells.drop_null()
    sample = without_placeholders(filled[:: max(1, len(filled) // SAMPLE_CELLS)])
    fits = matches(sample, pattern)
    return bool(fits.true_count > fits.false_count)


def name_key(name: object) -> str:
    """What two spellings of one column name, class or category have in common."""
    return str(name).strip().casefold()


def text_cells(column: pd.Series) -> pa.Array:
    """A frame's column as trimmed strings, null where missing."""
    strings = pa.chunked_array([pa.array(column.astype("str"))]).combine_chunks()
    return without_markers(pc.utf8_trim_whitespace(strings))
