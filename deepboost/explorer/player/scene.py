"""What the player draws. Every number in a scene comes from Python; the browser only places it.

A *channel* of a mark, or a value of a text, is a constant, an array with an entry an item, or one of
`Each`, `Ragged`, `Pick` and `Scaled`. Colours are names from `palette`. NaN hides an item.
"""

import json
import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any, Literal
from uuid import uuid4

import numpy as np
from latex2mathml.converter import convert

from deepboost.arrays import Array

# Browsers cannot wrap a formula, so it is cut into several: before =, after a gap or a comma, never inside braces.
_BREAKS = re.compile(r"(?= = )(?![^{]*\})|(?<=\\quad)|(?<=\\text\{, \})|(?<=\\text\{, so \})")


@dataclass(frozen=True)
class Each:
    """values[frame]: a list, or an array whose first axis is the frame. Past its end the last entry holds."""

    values: Array | Sequence[Any]


@dataclass(frozen=True)
class Ragged:
    """values[starts[frame] : stops[frame]]."""

    values: Array
    starts: Array
    stops: Array


@dataclass(frozen=True)
class Pick:
    """options[index], where `index` is a channel."""

    options: Sequence[Any]
    index: Any


@dataclass(frozen=True)
class Scaled:
    """values · times + plus: the same array in other units, without sending it twice."""

    values: Any
    times: Any
    plus: float = 0.0


def text(template: Any, **values: Any) -> dict[str, Any]:
    """Text with `{name}`, `{name:d}` (whole) or `{name:%}` slots. Users' words go in values, never in the template."""
    return {"template": template, "values": values}


@cache
def _mathml(latex: str) -> str:
    latex = re.sub(r"@(\w+(?::[d%])?)", lambda slot: rf"\text{{@{slot[1].replace('%', 'p')}}}", latex)
    markup = "".join(convert(piece) for piece in _BREAKS.split(latex) if piece)
    markup = re.sub(r"<mtext>@([\w:]+)</mtext>", r'<mn data-slot="\1"></mn>', markup).replace(':p"', ':%"')
    markup = re.sub(r"<mi>([≤≥×])</mi>", r"<mo>\1</mo>", markup).replace("<mi>ln</mi>", "<mtext>ln&#8201;</mtext>")
    return re.sub(r"<mo[^>]*>(&#x0007C;|&#x0002F;)</mo>", r"<mtext>\1</mtext>", markup)  # | and / take no space


def formula(latex: str | Pick, **values: Any) -> dict[str, Any]:
    """Typeset mathematics with `@name` slots. The LaTeX must be the product's own."""
    markup = _mathml(latex) if isinstance(latex, str) else Pick([*map(_mathml, latex.options)], latex.index)
    return {"math": markup, "values": values}


Kind = Literal["line", "area", "points", "bars", "segments", "rule", "label", "raster", "gallery", "surface", "tree"]


def mark(kind: Kind, **channels: Any) -> dict[str, Any]:
    """One layer of a panel.

    Any kind: color, opacity, legend (its name there), show (a channel), right (use the panel's `y2`).
    line      x, y, width, dash, grows (point i belongs to frame i: the rest is faint)
    area      x, y, y2, grows
    points    x, y, radius, shape (0 circle, 1 triangle, 2 square, 3 diamond), ring, hollow
    bars      y, y2, and either x, x2 or band=(start, stop, least slots); fill (share of the slot), outline (item),
              names (written above, where there is room)
    segments  x, y, x2, y2, width, dash, arrow
    rule      x or y, dash, width, text, row (moves the text down a line), side (−1 puts it on the left),
              draggable (says so, except in an exported file)
    label     x, y, text, align, dx, dy, bold
    raster    values (bytes, top row first), columns, colors (the ramp over 0…255), indexed, smooth, box
    gallery   pixels (a row an image), columns, which (images to show, −1 for none), text
    surface, tree   see figures/ensemble.py
    Points and bars also take tip (a text) and hypothesis (shown alone while hovered, inspected on a click).
    """
    return {"kind": kind, **channels}


@dataclass(frozen=True)
class Axis:
    label: str
    range: tuple[float, float]
    scale: Literal["linear", "sqrt", "log"] = "linear"
    format: Literal["", "d", "%"] = ""
    ticks: Sequence[tuple[float, str]] | None = None
    close: Each | None = None  # a range for each frame, used while paused; during playback axes hold still


@dataclass(frozen=True)
class Gesture:
    """What the pointer does on a panel.

    point: sets the settings named for x and y. range: sets two settings to the ends of a horizontal drag.
    stroke: sends the page the event {"stroke": [[x, y], …]}.
    """

    kind: Literal["point", "range", "stroke"]
    settings: Sequence[str] = ()


@dataclass(frozen=True)
class Panel:
    key: str
    title: Any
    marks: Sequence[dict[str, Any]]
    x: Axis | None = None
    y: Axis | None = None
    y2: Axis | None = None
    captions: Sequence[Any] = ()  # a line each: a string, a channel of strings, a text or a formula
    help: str = ""
    tab: str = ""  # neighbouring panels that have one share a cell
    lit: Any = False
    square: bool = False  # one unit is as long on both axes
    span: int = 1
    gesture: Gesture | None = None
    prompt: str = ""  # what to do with the pointer: ends the last caption, except in an exported file


@dataclass(frozen=True)
class Scene:
    panels: Sequence[Panel]
    last_frame: int | None = None  # frames run from 0; None for a still picture
    sentence: Any = ""
    columns: int = 3
    assets: dict[str, Any] = field(default_factory=dict)
    least_width: int = 270  # of a column, in pixels; a narrow window gets fewer columns
    narrow_order: Sequence[str] = ()  # panels' keys, for when it does

    def pack(self) -> "Packed":
        """JSON, then the arrays that it points into. An object used twice is sent once."""
        chunks: list[bytes] = []
        seen: dict[int, dict[str, Any]] = {}

        def encode(value: Any) -> Any:
            if is_dataclass(value):
                return {"is": type(value).__name__, **{f.name: getattr(value, f.name) for f in fields(value)}}
            if isinstance(value, np.generic) or value.ndim == 0:
                return value.item()
            if id(value) not in seen:
                compact = _compact(value)
                seen[id(value)] = {"is": "array", "type": compact.dtype.name, "at": sum(map(len, chunks))}
                seen[id(value)] |= {
                    "length": compact.size,
                    "width": compact[:1].size if value.ndim > 1 else None,
                }
                chunks.append(compact.tobytes() + bytes(-compact.nbytes % 8))
            return seen[id(value)]

        return Packed(uuid4().hex, with_header(json.dumps(self, default=encode, allow_nan=False), *chunks))


@dataclass(frozen=True)
class Packed:
    id: str
    blob: bytes

    @property
    def nbytes(self) -> int:
        return len(self.blob)


def with_header(header: str, *chunks: bytes) -> bytes:
    padded = header.encode() + b" " * (-len(header.encode()) % 8)
    return b"".join([struct.pack("<Q", len(padded)), padded, *chunks])


def _compact(values: Array) -> Array:
    if values.dtype.kind == "b":
        return values.astype(np.uint8)
    if values.dtype.kind in "iu" and values.itemsize == 8:
        return values.astype(np.int32)
    return values
