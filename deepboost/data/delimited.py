"""Read text files whose cells are set apart by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepboost.data.grid import Grid, gather, split_cells
from deepboost.data.layout import HEAD_RECORDS, Layout, Record, find_layout
from deepboost.data.limits import MAX_BYTES, TableError, check_shape

# A table has too little prose to tell code pages apart: offered more, the detector misreads Windows-1252.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_DELIMITERS = ",;\t| "
_SNIFF_LINES = 40
_SNIFF_LINE_CHARS = 2_000
_MAX_LINE_CHARS = 1_000_000
_SEP_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t ]*(?=\n)', re.IGNORECASE)


def read_delimited(raw: bytes, notes: list[str]) -> Grid:
    data = _as_utf8(raw, notes)
    rows_at_least = data.count(b"\n") - HEAD_RECORDS
    check_shape(rows_at_least, 0)
    if declared := _SEP_LINE.match(data):
        delimiter, data = declared[1].decode(), data[declared.end() :]
    else:
        delimiter = _sniff_delimiter(data)
    layout = find_layout(_records(data, delimiter), notes, may_have_row_names=delimiter.isspace())
    check_shape(rows_at_least, len(layout.header))
    return _read_regular(data, layout, delimiter) or gather(_records(data, delimiter), layout, delimiter)


def _as_utf8(raw: bytes, notes: list[str]) -> bytes:
    """The text in UTF-8, with Unix line ends and without the NULs that some exports pad with."""
    encoding = chardet.detect(raw, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise TableError(
            "The file is not a workbook, Parquet or plain text: it holds binary data or control characters."
        )
    if not raw.isascii() and not encoding.lower().startswith("utf"):
        notes.append(f"The text was read as {encoding}. If letters look wrong, save the file as UTF-8.")
    data = raw.decode(encoding).replace("\0", "").encode()
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _lines(data: bytes) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE_CHARS + 1), ""), 1):
        if len(line) > _MAX_LINE_CHARS:
            raise TableError(f"Line {number} is longer than the limit of {_MAX_LINE_CHARS:,} characters.")
        yield line


def _sniff_delimiter(data: bytes) -> str:
    lines = map(_shortened, islice(filter(str.strip, _lines(data)), _SNIFF_LINES))
    # Quoted text and padding say nothing about the delimiter, and mislead the detector.
    unquoted = re.sub(r'"[^"]*"', "x", "".join(lines))
    unpadded = [re.sub(r" ?([,;\t|]) ?", r"\1", re.sub(" +", " ", line)) for line in unquoted.split("\n")]
    sample = "\n".join(line.strip(" ") for line in unpadded)
    import clevercsv  # slow to import, and not needed until a file is read

    dialect = clevercsv.Detector().detect(re.sub(r"['~\\]", "x", sample), delimiters=_DELIMITERS)
    if dialect is None:
        raise TableError("It is unclear what separates the cells. Say so in a first line such as sep=;")
    return str(dialect.delimiter or ",")


def _shortened(line: str) -> str:
    """The start of a long line. It keeps a quote if the rest opens or closes one."""
    if len(line) <= _SNIFF_LINE_CHARS:
        return line
    return line[:_SNIFF_LINE_CHARS] + '"' * (line.count('"', _SNIFF_LINE_CHARS) % 2) + "\n"


def _records(data: bytes, delimiter: str) -> Iterator[Record]:
    spanned: list[str] = []

    def feed() -> Iterator[str]:
        for line in _lines(data):
            spanned.append(line.replace("\t", " ").strip() + "\n" if delimiter == " " else line)
            yield spanned[-1]

    start = 1
    try:
        for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
            if len(spanned) > 1 or (cells and cells[-1].endswith("\n")):
                # A stray quote swallows the lines after it; a strict reading finds it out.
                list(csv.reader(spanned, delimiter=delimiter, skipinitialspace=True, strict=True))
            yield Record(start, cells)
            start += len(spanned)
            spanned.clear()
    except csv.Error as error:
        raise TableError(
            f"Line {start} has a quote that is not closed properly, or a cell that is too long ({error})."
        ) from error


def _read_regular(data: bytes, layout: Layout, delimiter: str) -> Grid | None:
    """The quick way, for one record a line and all of one width. None for any other file."""
    if delimiter == " ":
        return None
    file = io.BytesIO(data)
    for _ in range(layout.first_line - 1):
        file.readline()
    try:
        cells = split_cells(memoryview(data)[file.tell() :], len(layout.header), delimiter)
    except pa.ArrowInvalid:
        return None
    if b'"' in data and any(pc.any(pc.match_substring_regex(c, '\n|^ +"')).as_py() for c in cells.columns):
        return None
    return Grid(layout.header, cells, layout.first_line + np.arange(len(cells)), delimiter)
