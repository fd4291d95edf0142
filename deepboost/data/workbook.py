"""Read the first sheet of an Excel workbook that holds a table."""

import io
import re
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from deepboost.data.grid import Grid, gather
from deepboost.data.layout import HEAD_RECORDS, Record, find_layout
from deepboost.data.limits import MAX_COLUMNS, TableError, check_bytes, check_shape, quoted
from deepboost.data.unpacking import CHUNK_BYTES, ZIP_MAGIC

XLS_MAGIC = b"\xd0\xcf\x11\xe0"
MAX_SHEET_CELLS = 20_000_000

_FILLED_CELL = re.compile(rb"""r=["']([A-Z]+)(\d+)["'][^<>]*+(?<!/)>""")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^<>]*+>\s*<(?:\w+:)?v>(\d+)""")
_SHARED_TEXT_START = re.compile(rb"<(?:\w+:)?si[ />]")
_TAG_BYTES = 256


def read_workbook(data: bytes, notes: list[str]) -> Grid:
    if data.startswith(ZIP_MAGIC):
        _check_sheets(zipfile.ZipFile(io.BytesIO(data)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    sheet = _choose_sheet(book, names)
    if len(names) > 1:
        notes.append(f"Of the workbook's {len(names)} sheets, {quoted(sheet.name)} was read.")
    check_shape(sheet.height - HEAD_RECORDS, sheet.width)
    return gather(_records(sheet), find_layout(_records(sheet), notes), None)


def _choose_sheet(book: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """Pass over empty sheets, and over a cover sheet of one column if a table follows."""
    narrow = None
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.width > 1 and sheet.height > 1:
            return sheet
        if narrow is None and sheet.height:
            narrow = sheet
    if narrow is None:
        raise TableError("The workbook is empty.")
    return narrow


def _records(sheet: CalamineSheet) -> Iterator[Record]:
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield Record(number, [str(cell).removesuffix(".0") if type(cell) is float else str(cell) for cell in row])


def _check_sheets(archive: zipfile.ZipFile) -> None:
    """Measure the sheets before they are loaded.

    Loading fills the whole rectangle around a sheet's cells and copies a shared text into every cell
    that uses it, so a file of a few kilobytes can ask for more memory than there is.
    """
    parts = [name for name in archive.namelist() if name.lower().endswith(".xml")]
    text_sizes = [
        max(0, len(text) - len("<t></t></si>"))
        for name in parts
        if name.lower().endswith("sharedstrings.xml")
        for text in _SHARED_TEXT_START.split(archive.read(name))[1:]
    ]
    text_bytes = 0
    for name in parts:
        rows = columns = 0
        for xml in _pieces(archive, name) if "sheet" in name.lower() else ():
            if cells := _FILLED_CELL.findall(xml):
                rows = max(rows, *map(int, {row for _, row in cells}))
                columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            if columns > MAX_COLUMNS or rows * columns > MAX_SHEET_CELLS:
                raise TableError(
                    f"A sheet reaches row {rows:,} and column {columns:,}, past the limit of {MAX_COLUMNS:,} "
                    f"columns or {MAX_SHEET_CELLS:,} cells in a sheet. Delete stray cells, or save it as CSV."
                )
            text_bytes += sum(text_sizes[int(index)] for index in _SHARED_TEXT_USE.findall(xml))
            check_bytes(text_bytes)


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A part in pieces that overlap, so that every tag is whole in one of them."""
    with archive.open(name) as part:
        tail = b""
        while chunk := part.read(CHUNK_BYTES):
            yield tail + chunk
            tail = chunk[-_TAG_BYTES:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:7])))
