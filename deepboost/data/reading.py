"""Read a user's table, whatever saved it."""

import lzma
import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from deepboost.data.delimited import read_delimited
from deepboost.data.grid import text_columns
from deepboost.data.limits import TableError
from deepboost.data.parquet import PARQUET_MAGIC, read_parquet
from deepboost.data.unpacking import ZIP_MAGIC, load_bytes, unpack
from deepboost.data.values import convert_columns
from deepboost.data.workbook import XLS_MAGIC, read_workbook

__all__ = ["TableError", "read_table"]

_DAMAGE = (
    *(OSError, EOFError, IndexError, UnicodeError, RuntimeError),  # zipfile raises the last for a password
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, pa.ArrowException, CalamineError),
)


def read_table(source: str | Path | BinaryIO) -> pd.DataFrame:
    """Read delimited text, an Excel workbook or Parquet from a local path or an open binary file.

    The content decides the format, not the name. Columns come out as numbers, datetimes or text, under
    unique names. `frame.attrs["notes"]` lists, as plain sentences, what the reader had to decide.
    Raises `TableError` if the file is missing, broken, ambiguous or too large.
    """
    notes: list[str] = []
    try:
        columns = _read_columns(unpack(load_bytes(source)), notes)
    except _DAMAGE as error:
        raise TableError(f"The file could not be read: {error}") from error
    frame = pd.DataFrame(columns)
    frame.attrs["notes"] = list(dict.fromkeys(notes))
    return frame


def _read_columns(data: bytes, notes: list[str]) -> dict[str, pd.Series]:
    if data.startswith(PARQUET_MAGIC) and b"\0" in data:  # a CSV header may start with PAR1 too
        return read_parquet(data, notes)
    read_grid = read_workbook if data.startswith((ZIP_MAGIC, XLS_MAGIC)) else read_delimited
    grid = read_grid(data, notes)
    return convert_columns(text_columns(grid, notes), grid.delimiter, notes)
