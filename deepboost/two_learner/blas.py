"""Keeping BLAS to one thread.

A round is many small matrix products. On a busy machine BLAS's threads wait for one another at each of them,
and a fit takes many times as long.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from threadpoolctl import ThreadpoolController

_BLAS = ThreadpoolController().select(user_api="blas")
_HOLDER = Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is process-wide, so one caller holds it at a time: a second would later "restore" it to 1."""
    if not _HOLDER.acquire(blocking=False):
        yield
        return
    try:
        with _BLAS.limit(limits=1):
            yield
    finally:
        _HOLDER.release()
