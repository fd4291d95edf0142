"""Keeping BLAS to one thread.

A round is many small matrix products. On a busy machine BLAS's threads wait for one another at each of them,
and a fit takes many times as long.
"""

from contextlib import ContextDecorator, ExitStack
from threading import Lock

from threadpoolctl import ThreadpoolController


class _OneThread(ContextDecorator):
    """The limit is process-wide, so the first caller in sets it and the last one out restores it."""

    def __init__(self) -> None:
        self._blas = ThreadpoolController().select(user_api="blas")
        self._lock, self._limit, self._callers = Lock(), ExitStack(), 0

    def __enter__(self) -> None:
        with self._lock:
            if self._callers == 0:
                self._limit.enter_context(self._blas.limit(limits=1))
            self._callers += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._callers -= 1
            if self._callers == 0:
                self._limit.close()


one_blas_thread = _OneThread()
