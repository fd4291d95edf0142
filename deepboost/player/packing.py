"""Dataclasses and arrays as bytes: the length of some JSON, the JSON, then the arrays that it points into."""

import json
import struct
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from deepboost.arrays import Array

_ALIGNMENT = 8  # a browser reads an array in place only if it starts at a multiple of its item's size


def pack(value: Any) -> bytes:
    """An array that is used twice is sent once."""
    chunks: list[bytes] = []
    starts = [0]
    seen: dict[int, dict[str, Any]] = {}

    def encode(part: Any) -> Any:
        if is_dataclass(part):
            return {"is": type(part).__name__, **{field.name: getattr(part, field.name) for field in fields(part)}}
        if isinstance(part, np.generic) or (isinstance(part, np.ndarray) and part.ndim == 0):
            return part.item()
        if id(part) not in seen:
            array = _compact(np.frombuffer(part, np.uint8) if isinstance(part, bytes) else part)
            seen[id(part)] = {
                "is": "array",
                "type": array.dtype.name,
                "at": starts[-1],
                "length": array.size,
                "width": array[:1].size if array.ndim > 1 else None,
            }
            chunks.extend([array.tobytes(), bytes(-array.nbytes % _ALIGNMENT)])
            starts.append(starts[-1] + array.nbytes + len(chunks[-1]))
        return seen[id(part)]

    header = json.dumps(value, default=encode, allow_nan=False, separators=(",", ":")).encode()
    header += b" " * (-len(header) % _ALIGNMENT)
    return b"".join([struct.pack("<Q", len(header)), header, *chunks])


def _compact(values: Array) -> Array:
    if values.dtype.kind == "b":
        return values.astype(np.uint8)
    if values.dtype.kind in "iu" and values.itemsize == 8:
        return values.astype(np.int32)
    return values
