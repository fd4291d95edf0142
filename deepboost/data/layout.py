"""Find the table among a file's rows: the title above it, its header, and the totals below it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepboost.arrays import Bools, Ints
from deepboost.data.cells import MISSING, PLACEHOLDERS, Column, Reading, name_key
from deepboost.data.dates import DATE_LIKE, TIME_LIKE
from deepboost.data.limits import TableError, check_shape, quoted
from deepboost.data.numerals import NUMBER_LIKE

HEAD_ROWS = 100
_VALUE = re.compile(f"{NUMBER_LIKE}(?: [a-zµ°]{{1,3}})?|{DATE_LIKE}|{TIME_LIKE}|[-+]?(?i:inf|infinity)")
_ABSENT = frozenset(MISSING + PLACEHOLDERS)
_TOTALS = ("total", "totals", "grand total", "sum")
# Orange's .tab files have a row of types and a row of roles below the header.
_ORANGE_TYPES = {"c", "d", "continuous", "discrete", "string"}
_ORANGE_ROLES = {"", "class", "meta", "ignore", "weight"}


class Row(NamedTuple):
    number: int  # counted from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def reach(self) -> int:
        """The number of cells up to the last filled one."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1]), 0)


class Layout(NamedTuple):
    names: list[str]  # "" for a column without one
    width: int
    first_row: int  # of the data
    least_cells: int  # a row with fewer is broken


def find_layout(rows: Iterable[Row], reading: Reading) -> Layout:
    if not (isinstance(reading.header, bool | None) or (isinstance(reading.header, int) and reading.header > 0)):
        raise TableError("A header is a row's number, counted from 1, or False for none.", "header")
    head = []
    for row in islice(rows, HEAD_ROWS + (reading.header or 0)):
        check_shape(0, len(row.cells))
        head.append(row)
    reading.first_rows = {number: [cell[:200] for cell in cells] for number, cells in head}
    if reading.header and head and reading.header not in reading.first_rows:
        raise TableError(f"Row {reading.header} is empty or past the end.", "header")
    if not (head := [row for row in head if row.number >= (reading.header or 0)]):
        raise TableError("The file is empty.")
    body = head[len(head) // 2 :]
    width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    body = [row for row in body if len(row.cells) == width]
    reach = max(row.reach for row in body)
    values = [n for n in range(width) if _holds_values([row.cells[n] for row in body])]

    if is_guess := reading.header is None:
        start = _count_titles(head, values, reach)
    else:
        start = 0 if reading.header else next(n for n, row in enumerate(head) if len(row.cells) >= reach)
    top, *below = head[start:]
    if start:
        title = quoted(" ".join(head[0].cells))
        reading.notes.append(f"The text above row {top.number} was skipped as a title. It begins {title}.")
    if len(top.cells) == reach - 1 and (reading.header or _lacks_first_name(top, below, reading.separator)):
        reading.notes.append("The header is one name short, so the first column was left unnamed.")
        top = Row(top.number, ["", *top.cells])
    if is_guess:
        reading.header = top.number if _is_header(top, below, values) else False
    width = max(width, top.reach)
    if not reading.header:
        reading.notes.append("The file has no header, so its columns are named by number.")
        return Layout([""] * width, width, top.number, max(reach, top.reach))
    if not below:
        raise TableError("The file has a header but no rows of data.", "header")
    if len(top.cells) < reach and is_guess:
        raise TableError(f"Row {top.number} has {len(top.cells):,} names for {reach:,} columns.", "header")
    if extra := _count_subheaders(below, values):
        reading.notes.append(f"The units or types between rows {top.number} and {below[extra].number} were skipped.")
    return Layout((top.cells + [""] * width)[:width], width, below[extra].number, top.reach)


def text_columns(names: list[str], table: pa.Table, rows: Ints, reading: Reading) -> list[Column]:
    """The columns, less empty rows, a last row of totals or a remark, and columns with no name or cell."""
    used = [n for n, cells in enumerate(table.columns) if names[n] or _is_filled(cells).any()]
    keep = np.zeros(len(rows), dtype=bool)
    for cells in table.columns:
        if not keep.all():
            keep |= _is_filled(cells)
    last = int(np.flatnonzero(keep)[-1])
    if empty_rows := last - int(keep[:last].sum()):
        reading.notes.append(f"Empty rows were skipped: {empty_rows:,}.")
    if word := _closing_word(table, last):
        reading.notes.append(f"The totals or remark in row {rows[last]}, marked {quoted(word)}, were left out.")
        keep[last] = False
    table = (table if keep.all() else table.filter(keep)).rename_columns(names).select(used)
    return _named_columns(table, rows[keep], reading)


def typed_columns(table: pa.Table, reading: Reading) -> list[Column]:
    """The columns of a format that has neither titles nor totals."""
    head = zip(*(cells[:HEAD_ROWS].cast(pa.string()).fill_null("").to_pylist() for cells in table.columns), strict=True)
    reading.first_rows = {0: table.column_names} | {n: [cell[:200] for cell in row] for n, row in enumerate(head, 1)}
    return _named_columns(table, np.arange(len(table)) + 1, reading)


def is_footer_row(cells: list[str], width: int) -> bool:
    """Whether a last row is a lone remark, such as a source."""
    is_remark = bool(re.match(r"[^\W\d]+:|(?:\S+ ){2}|[#(*`]", cells[0]))
    return width > 2 and is_remark and not "".join(cells[1:]).strip()


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column \d+", name))


def _named_columns(table: pa.Table, rows: Ints, reading: Reading) -> list[Column]:
    """Name blank columns by position, and number the repeats of a name."""
    check_shape(*table.shape)
    if not all(table.shape):
        raise TableError("The file has no rows of data.")
    wanted = [
        unicodedata.normalize("NFC", name.strip()) or f"column {n}" for n, name in enumerate(table.schema.names, 1)
    ]
    reserved, copies, columns = set(wanted), Counter[str](), []
    for name, cells in zip(wanted, table.columns, strict=True):
        copies[unique := name] += 1
        if copies[name] > 1:
            while (unique := f"{name} ({copies[name]})") in reserved:
                copies[name] += 1
            reading.notes.append(f"A repeat of the column name {quoted(name)} became {quoted(unique)}.")
        columns.append(Column(unique, cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks(), rows))
    return columns


def _is_filled(cells: pa.ChunkedArray) -> Bools:
    return np.asarray(pc.binary_length(pc.utf8_trim_whitespace(cells))) > 0


def _is_word(cell: str) -> bool:
    return cell not in _ABSENT and (len(cell) > 200 or not _VALUE.fullmatch(cell))


def _holds_values(cells: list[str]) -> bool:
    return 2 * sum(map(_is_word, cells)) < sum(cell not in _ABSENT for cell in cells)


def _names_values(row: Row, values: list[int]) -> bool:
    """Whether words stand above at least half of the columns of numbers and dates."""
    cells = [row.cells[n] for n in values if n < len(row.cells)]
    return any(map(_is_word, cells)) and not _holds_values(cells)


def _count_titles(head: list[Row], values: list[int], reach: int) -> int:
    titles = 0
    while titles < len(head) - 1 and _is_title(head[titles], head[titles + 1], values, reach):
        titles += 1
    # Details of an export, or groups of columns, can look like rows. A full header gives them away:
    # they are sparser than it, or they are words too and an empty row parts them from it.
    for index in range(titles + 1, len(head) // 2 + 1):
        row, above = head[index], head[titles:index]
        if row.reach < reach or not _names_values(row, values):
            continue
        are_sparser = all(other.filled < min(row.filled, reach - 1) or other.reach < reach for other in above)
        are_words = all(_names_values(other, values) for other in above)
        is_fuller = above[-1].filled < row.filled == sum(map(_is_word, set(row.cells))) and len(values) > 1
        if are_sparser or (are_words and (row.number > above[-1].number + 1 or is_fuller)):
            return index
    return titles


def _is_title(row: Row, following: Row, values: list[int], reach: int) -> bool:
    if row.filled == 1 and _is_word(row.cells[0]) and reach > 1:
        return True
    if len(row.cells) == reach - 1 and values == list(range(1, reach)) and not _names_values(following, values):
        return row.cells[0].startswith("#")  # otherwise it names every column of numbers
    stands_apart = following.number > row.number + 1 or row.cells[0].startswith("#")
    return stands_apart and len(row.cells) != len(following.cells) and row.reach != reach


def _lacks_first_name(top: Row, below: list[Row], separator: str | None) -> bool:
    """R writes no name above its row names, and some files none above the label."""
    has_row_names = separator in (" ", "\t") and len({row.cells[0] for row in below}) == len(below)
    return all(map(_is_word, top.cells)) and (has_row_names or below[0].number > top.number + 1)


def _count_subheaders(below: list[Row], values: list[int]) -> int:
    if len(below) > 2 and _ORANGE_TYPES.intersection(below[0].cells) and _ORANGE_ROLES.issuperset(below[1].cells):
        return 2
    cells = [cell for n, cell in enumerate(below[0].cells) if n in values and cell not in _ABSENT]
    has_no_text = len(below[0].cells) > 2 and all(n in values for n, cell in enumerate(below[0].cells) if cell)
    is_more_than_a_slip = len(cells) > (0 if has_no_text else 1)
    return int(len(below) > 2 and is_more_than_a_slip and all(map(_is_word, cells)))


def _is_header(top: Row, below: list[Row], values: list[int]) -> bool:
    if _names_values(top, values):
        return True
    words = [(n, name_key(cell)) for n, cell in enumerate(top.cells) if _is_word(cell)]
    recurring = sum(any(n < len(row.cells) and name_key(row.cells[n]) == word for row in below) for n, word in words)
    if any(_VALUE.fullmatch(top.cells[n]) for n in values if n < len(top.cells)):
        return not recurring and _counts_up(top) and not any(map(_counts_up, below))
    return 2 * recurring < len(words)


def _counts_up(row: Row) -> bool:
    """Whether the numbers run like column names: 0, 1, 2 or 2019, 2020 or wavelengths."""
    cells = [cell.replace(",", ".") for cell in row.cells if cell and not _is_word(cell)]
    if len(cells) < 2 or not all(re.fullmatch(r"[0-9]{1,5}(?:\.[0-9]+)?", cell) for cell in cells):
        return False
    first, steps = float(cells[0]), np.diff(np.array(cells, dtype=float))
    if len(cells) >= 5:
        return bool(steps[0] and np.allclose(steps, steps[0], rtol=0.25))
    return bool((steps == 1).all()) and (first >= 1900 or (first == 0 and row.filled > 2))


def _closing_word(table: pa.Table, row: int) -> str | None:
    """The text that opens a footer or a row of totals: it is nowhere else in its column, and no word follows."""
    cells: list[str] = [column[row].as_py() for column in table.columns]
    word, *others = filter(str.strip, cells)
    is_totals = name_key(word).rstrip(":") in _TOTALS and not any(cell.strip()[0].isalpha() for cell in others)
    if row == 0 or not (is_totals or is_footer_row(cells, len(cells))):
        return None
    return word if pc.sum(pc.equal(table[cells.index(word)], word)).as_py() == 1 else None
