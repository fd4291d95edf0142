import gzip
import io
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from deepboost.data import limits
from deepboost.data.reading import TableError, read_table

TEXT = b"a,b\n" + b"1,2\n" * 300_000


def refuses(data, message):
    with pytest.raises(TableError, match=message):
        read_table(io.BytesIO(data))


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parquet(table, **options):
    pq.write_table(table, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        lzma.compress,
        lambda data: zipped({"table.csv": data}),
        lambda data: gzip.compress(data) + gzip.compress(b"1,2\n"),
        lambda data: lzma.compress(data) + lzma.compress(b"1,2\n"),
    ],
)
def test_size_is_measured_after_unpacking(pack, monkeypatch):
    assert len(read_table(io.BytesIO(pack(TEXT)))) >= 300_000
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    refuses(pack(TEXT), "limit of .* MB")


def test_rows_are_limited_exactly(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    assert len(read_table(io.BytesIO(b"a,b\n" + b"1,2\n" * 10))) == 10
    refuses(b"a,b\n" + b"1,2\n" * 11, "10 rows")


def test_long_and_wide_text():
    refuses(b"1,2\n" * (limits.MAX_ROWS + 1000), "rows")
    refuses((b"1," * limits.MAX_COLUMNS + b"1\n") * 3, "columns")
    refuses(b"1," * 1_000_000, "Line 1 is longer")


def test_parquet_rows():
    refuses(parquet(pa.table({"a": np.zeros(limits.MAX_ROWS + 1, np.int8)})), "rows")


def test_parquet_that_repeats_one_long_text():
    repeats = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    refuses(parquet(pa.table({"a": repeats}), store_schema=False), "MB")


def test_parquet_that_repeats_a_long_prefix(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    table = pa.table({"a": ["x" * 1000] * 2000})
    refuses(parquet(table, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"), "MB")


def test_workbook_with_one_far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ100000"] = 1
    book.save(buffer := io.BytesIO())
    refuses(buffer.getvalue(), "row 100,000 and column 702")


def test_a_far_cell_with_only_a_format_does_not_count():
    book = openpyxl.Workbook()
    book.active.append(["a", "b"])
    book.active.append([1, 2])
    book.active["ZZ100000"].number_format = "0.00"
    book.save(buffer := io.BytesIO())
    assert read_table(buffer).shape == (1, 2)


def test_workbook_that_repeats_one_long_text():
    pd.DataFrame({"a": [1]}).to_excel(buffer := io.BytesIO())
    with zipfile.ZipFile(buffer) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 10_000))
    files["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    files["xl/sharedStrings.xml"] = f"<sst><si><t>{'x' * 30_000}</t></si></sst>"
    refuses(zipped(files), "MB")
