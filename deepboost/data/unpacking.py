"""Get a file's bytes, out of gzip, xz or zip if need be, without passing the size limit."""

import gzip
import io
import lzma
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, BinaryIO

from deepboost.data.limits import TableError, check_bytes

ZIP_MAGIC = b"PK\x03\x04"
CHUNK_BYTES = 1 << 22
_GZIP_BEST_RATIO = 1032


def load_bytes(source: str | Path | BinaryIO) -> bytes:
    if isinstance(source, str | Path):
        with Path(source).expanduser().open("rb") as file:
            return load_bytes(file)
    if source.seekable():
        check_bytes(source.seek(0, io.SEEK_END))
        source.seek(0)
    return _read_all(source)


def unpack(data: bytes) -> bytes:
    """The one file inside an archive. Anything else, a workbook included, comes back as it is."""
    # The size an archive declares refuses it at once; counting while reading catches a false one.
    if data.startswith(b"\x1f\x8b"):
        declared = int.from_bytes(data[-4:], "little")
        if declared <= len(data) * _GZIP_BEST_RATIO:  # a file cut short ends in noise, not in a size
            check_bytes(declared)
        return _read_all(gzip.GzipFile(fileobj=io.BytesIO(data)))
    if data.startswith(b"\xfd7zXZ\x00"):
        check_bytes(_declared_xz_size(data))
        return _read_all(lzma.LZMAFile(io.BytesIO(data)))
    if data.startswith(ZIP_MAGIC):
        return _unzip(data)
    return data


def _read_all(stream: IO[bytes] | io.BufferedIOBase) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(CHUNK_BYTES):
        check_bytes(content.tell() + len(chunk))
        content.write(chunk)
    return content.getvalue()


def _unzip(data: bytes) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_bytes(sum(member.file_size for member in archive.infolist()))
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        return data
    if "mimetype" in names or "[Content_Types].xml" in names:
        raise TableError("This kind of office document cannot be read. Save it as .xlsx or CSV.")
    files = [name for name in names if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(files) != 1:
        raise TableError(f"The zip archive holds {len(files):,} files. Unpack it and choose one.")
    content = _read_all(archive.open(files[0]))
    if content.startswith(ZIP_MAGIC):
        raise TableError("The zip archive holds a workbook or another archive. Unpack it first.")
    return content


def _declared_xz_size(data: bytes) -> int:
    """Add up the index before the 12-byte footer: a marker, a count, then two sizes for each block."""
    if not data.endswith(b"YZ"):
        return 0
    index_bytes = 4 * (int.from_bytes(data[-8:-4], "little") + 1)
    numbers = list(_varints(data[-12 - index_bytes : -16][:4096]))
    return sum(numbers[3::2])


def _varints(data: bytes) -> Iterator[int]:
    value = shift = 0
    for byte in data:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield value
            value = shift = 0
