"""One cache for the whole process, bounded in bytes.

Tables, data sets and runs are keys by identity, so only a viewer who holds one can reach what was made from it.
The cache holds them weakly: an evicted or abandoned table is freed at once.
"""

import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

import cachetools

Function = TypeVar("Function", bound=Callable[..., Any])

_LEAST_BYTES = 200_000  # bounds the number of entries too
_MOST_BYTES = 90_000_000  # a larger entry counts as this, or the largest uploads would be refitted at every click
_CACHE: cachetools.LRUCache[Any, Any] = cachetools.LRUCache(
    500_000_000, lambda value: min(_LEAST_BYTES + value.nbytes, _MOST_BYTES)
)
_CONDITION = threading.Condition()


def cached(function: Function) -> Function:
    """Cache a function of positional, hashable arguments whose result has `nbytes`.

    Viewers who ask for the same result at once share one computation.
    """

    def key(*arguments: Any) -> tuple[Any, ...]:
        return function, *(weakref.ref(value) if hasattr(value, "nbytes") else value for value in arguments)

    return cast(Function, cachetools.cached(_CACHE, key, _CONDITION, _CONDITION)(function))
