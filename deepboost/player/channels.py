"""The values in a scene that change with the frame, the picked point or the Mathematics switch.

A *channel* of a mark, or a value of a text, is a constant, an array with an entry an item, or one of these.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from deepboost.arrays import Array, Floats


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

    options: Array | Sequence[Any]
    index: Any


@dataclass(frozen=True)
class Scaled:
    """values · times + plus: the same array in other units, without sending it twice."""

    values: Any
    times: Any
    plus: float = 0.0


@dataclass(frozen=True)
class Joined:
    """Channels of strings, end to end."""

    parts: Sequence[Any]


@dataclass(frozen=True)
class PointVote:
    """The trees' votes on the picked point, piled up as the surface piles them.

    `votes` has a row of bits for each tree; round t gave the tree `chosen[t]` the say `alphas[t]`.
    """

    votes: Array
    chosen: Array
    alphas: Array


@dataclass(frozen=True)
class OfPoint:
    """The entry of a channel for the point that the viewer has picked."""

    values: Any


@dataclass(frozen=True)
class PointHistory:
    """values[:, point]: the picked point's entry in every frame."""

    values: Array


@dataclass(frozen=True)
class Either:
    """Any part of a scene in two forms: for a newcomer, and with the Mathematics switch on."""

    plain: Any
    maths: Any


def small(values: Floats) -> Each:
    """In single precision, which is enough to draw."""
    return Each(np.clip(values, -1e30, 1e30).astype(np.float32))
