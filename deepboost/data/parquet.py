"""Read Parquet, measuring it before its columns are expanded."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from deepboost.data.cells import TextColumn, text_cells
from deepboost.data.layout import unique_names
from deepboost.data.limits import MAX_BYTES, TableError, check_bytes, check_shape, quoted
from deepboost.data.values import convert_columns

PARQUET_MAGIC = b"PAR1"


def read_parquet(data: bytes, notes: list[str]) -> dict[str, pd.Series]:
    file = pq.ParquetFile(pa.BufferReader(data))
    metadata = file.metadata
    check_shape(metadata.num_rows, metadata.num_columns)
    if not metadata.num_rows or not metadata.num_columns:
        raise TableError("The file has no rows of data.")
    for field in file.schema_arrow:
        if pa.types.is_nested(field.type) or "binary" in str(field.type) or "extension" in str(field.type):
            raise TableError(f"Column {quoted(field.name)} holds {field.type}, not numbers, dates or text.")
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    check_bytes(sum(group.total_byte_size for group in groups))
    text_bytes = 0
    for column in range(metadata.num_columns):
        if metadata.schema.column(column).physical_type == "BYTE_ARRAY":
            text_bytes = _add_text_bytes(data, metadata, column, text_bytes)

    table = file.read()
    # pandas stores a shuffled or filtered frame's row numbers as a column; they are not data.
    table = table.select([n for n, name in enumerate(table.column_names) if name != "__index_level_0__"])
    names = unique_names(table.column_names, notes)
    columns = {name: _plain_type(values) for name, values in zip(names, table.columns, strict=True)}
    rows = np.arange(len(table)) + 1
    text = [TextColumn(name, text_cells(c), rows, "row") for name, c in columns.items() if c.dtype == "str"]
    return columns | convert_columns(text, None, notes)


def _add_text_bytes(data: bytes, metadata: pq.FileMetaData, column: int, total: int) -> int:
    """Add a column's full size to the total. Parquet stores a repeated text, or prefix, only once."""
    chunks = [metadata.row_group(index).column(column) for index in range(metadata.num_row_groups)]
    is_delta = any(encoding.startswith("DELTA") for chunk in chunks for encoding in chunk.encodings)
    file = pq.ParquetFile(pa.BufferReader(data), metadata=metadata, read_dictionary=None if is_delta else [column])
    longest_possible = max(1, *(chunk.total_uncompressed_size for chunk in chunks))
    batch_rows = max(1, MAX_BYTES // longest_possible) if is_delta else metadata.num_rows
    for batch in file.iter_batches(batch_rows, columns=[metadata.schema.column(column).name]):
        cells = batch.column(0)
        if pa.types.is_dictionary(cells.type):
            sizes = pc.binary_length(cells.dictionary).take(cells.indices)
            total += pc.sum(sizes, min_count=0).as_py()
        else:
            total += cells.nbytes
        check_bytes(total)
    return total


def _plain_type(values: pa.ChunkedArray) -> pd.Series:
    """Numbers, dates without a zone, or text."""
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        values = values.cast(pa.timestamp("us"), safe=False)
    elif pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        values = values.cast(pa.float64())
    elif pa.types.is_duration(values.type):
        return pd.Series(values.to_pandas().dt.total_seconds())
    elif not pa.types.is_integer(values.type):
        values = values.cast(pa.large_string())
    return pd.Series(values.to_pandas())
