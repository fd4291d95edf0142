"""The tables that viewers have uploaded, each under a secret that only its viewer's tab knows."""

import threading
from typing import TYPE_CHECKING

from cachetools import TTLCache

if TYPE_CHECKING:
    from deepboost.views.sources.upload import Upload

_MOST_TABLES = 1000
_KEPT_SECONDS = 240  # an open tab asks every few seconds, or once a minute in the background


class Tables:
    """A table goes soon after its tab stops asking for it."""

    def __init__(self) -> None:
        self._held: TTLCache[str, Upload] = TTLCache(_MOST_TABLES, _KEPT_SECONDS)
        self._lock = threading.Lock()

    def get(self, viewer: str) -> "Upload | None":
        with self._lock:
            if upload := self._held.get(viewer):
                self._held[viewer] = upload
            return upload

    def hold(self, viewer: str, upload: "Upload") -> None:
        with self._lock:
            self._held[viewer] = upload

    def expire(self) -> None:
        with self._lock:
            self._held.expire()


TABLES = Tables()
