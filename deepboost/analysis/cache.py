"""One cache for the whole process, bounded in bytes.

Tables, data sets and runs are keys by identity, so only a viewer who holds one can reach what was made from it.
A value's `nbytes` leaves out what it was made from: that has its own entry, and when it goes, so does this one.
"""

import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import cachetools

Function = TypeVar("Function", bound=Callable[..., Any])
Key = tuple[Any, ...]

USUAL_BYTES = 500_000_000
_LEAST_BYTES = 200_000  # bounds the number of entries too
_WORTH_TIDYING_BYTES = 5_000_000


class _Store:
    """Drops the least recently used entries. Unlike cachetools' own, its room can change."""

    def __init__(self) -> None:
        self.room, self.used = USUAL_BYTES, 0
        self._entries: dict[Key, tuple[Any, int]] = {}  # the oldest first
        self._made: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()  # held now or before

    def __getitem__(self, key: Key) -> Any:
        entry = self._entries[key] = self._entries.pop(key)
        return entry[0]

    def __setitem__(self, key: Key, value: Any) -> None:
        with suppress(TypeError):  # what cannot be held weakly is no key either
            self._made[id(value)] = value
        self._drop(key)
        self._entries[key] = value, (size := _LEAST_BYTES + value.nbytes)
        self.used += size
        self.shrink()

    def shrink(self) -> None:
        while self.used > self.room:
            if self._drop(next(iter(self._entries))) > _WORTH_TIDYING_BYTES:
                self.drop_orphans()

    def drop_orphans(self) -> None:
        """Those made from something that has gone, which nobody can ask for again."""
        while True:
            held = {id(value) for value, _ in self._entries.values()}
            lost = set(self._made) - held
            orphans = [key for key in self._entries if any(_is_lost(part, lost) for part in key)]
            if not sum(map(self._drop, orphans)):
                return

    def _drop(self, key: Key) -> int:
        _, size = self._entries.pop(key, (None, 0))
        self.used -= size
        return size


def _is_lost(part: Any, lost: set[int]) -> bool:
    return isinstance(part, weakref.ref) and (part() is None or id(part()) in lost)


_STORE = _Store()
_CONDITION = threading.Condition()


def cached(function: Function) -> Function:
    """Cache a function of positional, hashable arguments whose result has `nbytes`.

    Viewers who ask for the same result at once share one computation.
    """

    def key(*arguments: Any) -> Key:
        return function, *(weakref.ref(value) if hasattr(value, "nbytes") else value for value in arguments)

    return cast(Function, cachetools.cached(cast(Any, _STORE), key, _CONDITION, _CONDITION)(function))


def tidy(extra_bytes: int) -> int:
    """Free what can no longer be reached, and allow this much beyond the usual room. Returns the bytes now held."""
    with _CONDITION:
        _STORE.room = USUAL_BYTES + extra_bytes
        _STORE.drop_orphans()
        _STORE.shrink()
        return _STORE.used


def clear() -> None:
    with _CONDITION:
        room, _STORE.room = _STORE.room, 0
        _STORE.shrink()
        _STORE.room = room
