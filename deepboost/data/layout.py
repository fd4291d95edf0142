"""Find the table among a file's first records: the title above it, its header and its width."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from deepboost.data.cells import MISSING, PLACEHOLDERS, name_key
from deepboost.data.dates import DATE_LIKE
from deepboost.data.limits import TableError, check_shape, quoted
from deepboost.data.numerals import NUMBER_LIKE

HEAD_RECORDS = 100
_VALUE = re.compile(f"{NUMBER_LIKE}|{DATE_LIKE}|[-+]?(?i:inf|infinity)")
_ABSENT = frozenset(MISSING + PLACEHOLDERS)
_UNNAMED = re.compile(r"column \d+")


class Record(NamedTuple):
    line: int  # where it starts, counted from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def reach(self) -> int:
        """The number of cells up to the last filled one."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1]), 0)


@dataclass(frozen=True)
class Layout:
    header: list[str]  # a name or "" for each column
    first_line: int  # of the data
    least_cells: int  # a row with fewer is broken


def find_layout(records: Iterable[Record], notes: list[str], *, may_have_row_names: bool = False) -> Layout:
    head = _read_head(records)
    body = head[len(head) // 2 :]
    width = Counter(len(record.cells) for record in body).most_common(1)[0][0]
    body = [record for record in body if len(record.cells) == width]
    reach = max(record.reach for record in body)
    value_columns = [column for column in range(width) if _holds_values(body, column)]

    start = _count_titles(head, value_columns, reach)
    if start:
        title = quoted(" ".join(head[0].cells))
        notes.append(f"The text above line {head[start].line} was skipped as a title. It begins {title}.")
    top, below = head[start], head[start + 1 :]
    if may_have_row_names and len(top.cells) == reach - 1 and _are_row_names(below):
        named = Record(top.line, ["", *top.cells])
        if _is_header(named, below, value_columns):
            notes.append("The header is one name short, so the first column was read as row names.")
            top = named
    if not _is_header(top, below, value_columns):
        notes.append("The file has no header, so its columns are named by number.")
        return Layout([""] * max(width, top.reach), top.line, max(reach, top.reach))
    if not below:
        raise TableError("The file has a header but no rows of data.")
    if len(top.cells) < reach:
        wider = next(record for record in below if record.reach > len(top.cells))
        raise wrong_width(wider, len(top.cells))
    return Layout((top.cells + [""] * width)[: max(width, top.reach)], below[0].line, top.reach)


def wrong_width(record: Record, expected: int) -> TableError:
    return TableError(
        f"Line {record.line} has {len(record.cells):,} cells where {expected:,} were expected. "
        "Look there for a missing or extra separator, or for text that needs quotes."
    )


def unique_names(header: list[str], notes: list[str]) -> list[str]:
    """Name blank columns by position, and number the repeats of a name."""
    wanted = [unicodedata.normalize("NFC", name.strip()) or f"column {n}" for n, name in enumerate(header, 1)]
    reserved = set(wanted)
    copies: Counter[str] = Counter()
    names = []
    for name in wanted:
        copies[name] += 1
        if copies[name] == 1:
            names.append(name)
            continue
        while (renamed := f"{name} ({copies[name]})") in reserved:
            copies[name] += 1
        notes.append(f"A repeat of the column name {quoted(name)} became {quoted(renamed)}.")
        names.append(renamed)
    return names


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def _read_head(records: Iterable[Record]) -> list[Record]:
    head = []
    for line, cells in islice((record for record in records if "".join(record.cells).strip()), HEAD_RECORDS):
        check_shape(0, len(cells))
        head.append(Record(line, [cell.strip() for cell in cells]))
    if not head:
        raise TableError("The file is empty.")
    return head


def _is_word(cell: str) -> bool:
    return cell not in _ABSENT and not _VALUE.fullmatch(cell)


def _holds_values(body: list[Record], column: int) -> bool:
    filled = [record.cells[column] for record in body if record.cells[column] not in _ABSENT]
    return 2 * sum(map(_is_word, filled)) < len(filled)


def _names_values(record: Record, value_columns: list[int]) -> bool:
    """Whether words stand above at least half of the columns of numbers and dates."""
    cells = [record.cells[n] for n in value_columns if n < len(record.cells) and record.cells[n] not in _ABSENT]
    return bool(cells) and 2 * sum(map(_is_word, cells)) >= len(cells)


def _count_titles(head: list[Record], value_columns: list[int], reach: int) -> int:
    titles = 0
    while titles < len(head) - 1 and _is_title(head[titles], head[titles + 1], reach):
        titles += 1
    # Details of an export can look like rows. A full header gives them away: they are sparser
    # than it, or they are words too and an empty line parts them from it.
    for index in range(titles + 1, len(head) // 2 + 1):
        record, above = head[index], head[titles:index]
        if record.reach < reach or not _names_values(record, value_columns):
            continue
        are_sparser = all(other.filled < min(record.filled, reach - 1) or other.reach < reach for other in above)
        stand_apart = record.line > above[-1].line + 1 and all(_names_values(o, value_columns) for o in above)
        if are_sparser or stand_apart:
            return index
    return titles


def _is_title(record: Record, following: Record, reach: int) -> bool:
    is_alone = record.filled == 1 and _is_word(record.cells[0]) and reach > 1
    stands_apart = following.line > record.line + 1 or record.cells[0].startswith("#")
    return is_alone or (stands_apart and len(record.cells) != len(following.cells) and record.reach != reach)


def _is_header(top: Record, below: list[Record], value_columns: list[int]) -> bool:
    if _names_values(top, value_columns):
        return True
    words = [(n, name_key(cell)) for n, cell in enumerate(top.cells) if _is_word(cell)]
    recurring = sum(
        any(n < len(record.cells) and name_key(record.cells[n]) == word for record in below) for n, word in words
    )
    if any(_VALUE.fullmatch(top.cells[n]) for n in value_columns if n < len(top.cells)):
        return not recurring and _counts_up(top) and not any(map(_counts_up, below))
    return 2 * recurring < len(words)


def _counts_up(record: Record) -> bool:
    """Whether the numbers run like column names: 0, 1, 2 or 2019, 2020, 2021."""
    numbers = [cell for cell in record.cells if _VALUE.fullmatch(cell)]
    if len(numbers) < 2 or not re.fullmatch(r"[0-9]{1,4}", numbers[0]):
        return False
    first = int(numbers[0])
    is_run = numbers == [str(first + step) for step in range(len(numbers))]
    is_short_run_of_names = first >= 1900 or (first == 0 and len(numbers) + any(map(_is_word, record.cells)) > 2)
    return is_run and (len(numbers) >= 5 or is_short_run_of_names)


def _are_row_names(below: list[Record]) -> bool:
    return len({record.cells[0] for record in below}) == len(below)
