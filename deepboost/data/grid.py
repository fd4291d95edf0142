"""Gather the records below a header into columns of text, keeping each row's line number."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from deepboost.arrays import Bools, Ints
from deepboost.data.cells import TextColumn, name_key, without_markers
from deepboost.data.layout import Layout, Record, unique_names, wrong_width
from deepboost.data.limits import check_shape, quoted

_TOTALS = ("total", "totals", "grand total", "sum")
_BLOCK_BYTES = 1 << 24


@dataclass(frozen=True)
class Grid:
    header: list[str]
    cells: pa.Table  # all strings
    lines: Ints
    delimiter: str | None  # None in a workbook


def split_cells(data: bytes | memoryview, width: int, delimiter: str) -> pa.Table:
    """Parse regular UTF-8 CSV. An empty line gives an empty row; a ragged one raises ArrowInvalid."""
    names = [str(column) for column in range(width)]
    return pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )


def gather(records: Iterable[Record], layout: Layout, delimiter: str | None) -> Grid:
    """Check the records one by one, and pass them on as regular CSV, which is compact to hold."""
    width = len(layout.header)
    regular = io.TextIOWrapper(buffer := io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(regular)
    lines = []
    for record in records:
        cells = record.cells
        if record.line < layout.first_line:
            continue
        if len(cells) != width:
            if not "".join(cells).strip():
                continue
            if len(cells) < layout.least_cells or "".join(cells[width:]).strip():
                raise wrong_width(record, width)
            cells = (cells + [""] * width)[:width]
        writer.writerow(cells)
        lines.append(record.line)
    regular.flush()
    return Grid(layout.header, split_cells(buffer.getvalue(), width, ","), np.array(lines), delimiter)


def text_columns(grid: Grid, notes: list[str]) -> list[TextColumn]:
    """Trim and name the columns, less empty rows, a row of totals, and columns with no name or cell."""
    unit = "line" if grid.delimiter else "row"
    trimmed = [pc.utf8_trim_whitespace(column.combine_chunks()) for column in grid.cells.columns]
    keep: Bools = np.zeros(len(grid.lines), dtype=bool)
    used = []
    for index, cells in enumerate(trimmed):
        is_filled = pc.binary_length(cells).to_numpy() > 0
        keep |= is_filled
        if grid.header[index] or is_filled.any():
            used.append(index)
    last = int(np.flatnonzero(keep)[-1])
    if empty_rows := last - int(keep[:last].sum()):
        notes.append(f"Empty rows were skipped: {empty_rows:,}.")
    if word := _totals_word(trimmed, last):
        notes.append(f"The totals in {unit} {grid.lines[last]}, marked {quoted(word)}, were left out.")
        keep[last] = False
    lines = grid.lines[keep]
    check_shape(len(lines), len(used))
    names = unique_names([grid.header[index] for index in used], notes)
    mask = pa.array(keep)
    return [
        TextColumn(name, without_markers(trimmed[index].filter(mask)), lines, unit)
        for name, index in zip(names, used, strict=True)
    ]


def _totals_word(columns: list[pa.Array], row: int) -> str | None:
    """The word that opens a row of totals: it is nowhere else in its column, and no other word follows."""
    first, *others = (cells for cells in columns if cells[row].as_py())
    word: str = first[row].as_py()
    if row == 0 or name_key(word).rstrip(":") not in _TOTALS or pc.equal(first, word).true_count > 1:
        return None
    return None if any(cells[row].as_py()[0].isalpha() for cells in others) else word
