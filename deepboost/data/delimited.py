"""Split text into columns at commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from deepboost.data.cells import Column, Reading
from deepboost.data.layout import HEAD_ROWS, Layout, Row, find_layout, is_footer_row, text_columns
from deepboost.data.limits import MAX_BYTES, TableError, check_bytes, check_shape, quoted

_MAX_LINE_CHARS = 1_000_000
_SEP_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t ]*(?=\n)', re.IGNORECASE)
_QUOTED = r'(?<![^\n {}])"(?:[^"]++|"")*+"'  # a quote opens a cell only at its start


def read_delimited(data: bytes, reading: Reading) -> list[Column]:
    if declared := _SEP_LINE.match(data):
        reading.separator, data = reading.separator or declared[1].decode(), data[declared.end() :]
    separator = reading.separator = reading.separator or _guess_separator(data)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise TableError(f"{quoted(separator)} is not one plain character.", "separator")
    # Arrow knows neither runs of spaces nor spaces before a quote.
    cell, mark = _QUOTED.format(re.escape(separator)), re.escape(separator)
    if separator == " ":
        data = data.replace(b"\t", b" ").strip(b" ")
        if any(padding in data for padding in (b"  ", b"\n ", b" \n")):
            data = re.sub(f"(?m)({cell})|^ +| +$| +(?= )".encode(), rb"\1", data)
    elif b'"' in data and b' "' in data and re.search(f'[\n{mark}] +"'.encode(), data):
        data = re.sub(f"(?<![^\n{mark}]) *+({cell})".encode(), rb"\1", data)
    return _split(data, separator, reading)


def read_rows(rows: Iterable[Sequence[object]], reading: Reading) -> list[Column]:
    """Read the rows of another format by way of CSV, which is compact to hold."""
    text = io.TextIOWrapper(buffer := io.BytesIO(), "utf-8", newline="", write_through=True)
    writer = csv.writer(text)
    for row in rows:
        writer.writerow([str(cell).removesuffix(".0") if type(cell) is float else cell for cell in row])
        reading.stores_fractions = reading.stores_fractions or any(type(cell) is float and cell % 1 for cell in row)
        check_bytes(buffer.tell())
    reading.separator = None
    return _split(buffer.getvalue(), ",", reading)


def _guess_separator(data: bytes) -> str:
    """The one that splits most of the first lines into the same number of cells."""
    text = re.sub(_QUOTED.format(",;\t|"), "x", "".join(islice(_lines(data), HEAD_ROWS)))
    lines = [re.sub(" ?([,;|]) ?", r"\1", re.sub(" +", " ", line)) for line in text.split("\n") if line.strip()]
    last = lines[-1] if lines else ""
    has_decimal_commas = bool(re.search("[;\t|]", last)) and not re.search(r"(?<!\d),|,(?!\d)", last)

    def agreement(separator: str) -> float:
        counts = Counter(len(line.split() if separator == " " else line.split(separator)) for line in lines)
        share = max((count / len(lines) for width, count in counts.items() if width > 1), default=0)
        is_doubtful = (separator == " " and (share < 1 or " " not in last)) or (separator == "," and has_decimal_commas)
        return min(share, 0.5) if is_doubtful else share

    best = max("\t;|, ", key=agreement)
    return best if agreement(best) >= 0.3 else ","


def _lines(data: bytes) -> Iterator[str]:
    for number, line in enumerate(io.BytesIO(data), 1):
        if len(line) > 4 * _MAX_LINE_CHARS or len(text := line.decode()) > _MAX_LINE_CHARS:
            raise TableError(f"Line {number} is longer than the limit of {_MAX_LINE_CHARS:,} characters.")
        yield text


def _rows(data: bytes, separator: str, strict: bool = False) -> Iterator[Row]:
    csv.field_size_limit(MAX_BYTES)
    number = 0
    try:
        for number, cells in enumerate(csv.reader(_lines(data), delimiter=separator, strict=strict), 1):
            if "".join(cells).strip():
                yield Row(number, [cell.strip() for cell in cells])
    except csv.Error as error:
        raise TableError(f"Row {number + 1} has a quote that is not closed properly. Correct that row.") from error


def _split(data: bytes, separator: str, reading: Reading) -> list[Column]:
    layout = find_layout(_rows(data, separator), reading)
    check_shape(data.count(b"\n") - HEAD_ROWS, layout.width)
    names, misfits = [str(n) for n in range(layout.width)], {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        misfits[row.number] = row.text
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24, use_threads=False),  # threads lose row numbers
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    count = len(table) + len(misfits)
    if b'"' in data and (count < data.count(b"\n") + (data[-1:] != b"\n") or data.count(b'"') % 2):
        spans = any("\n" in text for text in misfits.values())
        if spans or any(pc.any(pc.match_substring(cells, "\n")).as_py() for cells in table.columns):
            deque(_rows(data, separator, strict=True), 0)  # a stray quote swallows the lines after it
    rows = np.delete(np.arange(1, count + 1), np.fromiter(misfits, int) - 1)
    if mended := _mend(misfits, separator, layout, count, reading):
        extra = pa.table([list(cells) for cells in zip(*mended.values(), strict=True)], names)
        order = np.argsort(rows := np.append(rows, list(mended)))
        table, rows = pa.concat_tables([table, extra]).take(order), rows[order]
    start = np.searchsorted(rows, layout.first_row)
    return text_columns(layout.names, table[start:], rows[start:], reading)


def _mend(misfits: dict[int, str], separator: str, layout: Layout, last: int, reading: Reading) -> dict[int, list[str]]:
    """Of the rows of another width, those that differ only by empty cells at the end, and a footer."""
    mended, broken = {}, []
    for number, cells in zip(misfits, csv.reader(misfits.values(), delimiter=separator), strict=True):
        if number < layout.first_row or not "".join(cells).strip():
            continue
        is_footer = number == last and is_footer_row(cells, layout.width)
        if (len(cells) >= layout.least_cells or is_footer) and not "".join(cells[layout.width :]).strip():
            mended[number] = (cells + [""] * layout.width)[: layout.width]
        elif reading.skip_broken:
            broken.append(number)
        else:
            found = f"Row {number} has {len(cells):,} cells where {layout.width:,} were expected"
            raise TableError(f"{found}: a separator is missing or extra, or text needs quotes.", "skip_broken")
    if broken:
        reading.notes.append(f"Broken rows were left out: {len(broken):,}, from row {broken[0]} on.")
    return mended
