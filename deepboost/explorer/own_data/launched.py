"""The table named on the command line, and which viewers get it."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from deepboost.data.unpacking import load_bytes
from deepboost.explorer.own_data.choices import adopt
from deepboost.explorer.own_data.upload import Upload
from deepboost.explorer.settings import DEFAULTS
from deepboost.explorer.viewer import Viewer


@dataclass(frozen=True)
class _Offer:
    upload: Upload
    key: str  # that a viewer's address must hold; empty if every viewer is welcome


_offer: _Offer | None = None


def offer(file: Path, key: str) -> None:
    """Raises `OSError`, `TableError` or `Problem` if the file cannot be learned from."""
    global _offer
    upload = Upload.read(file.name, load_bytes(file))
    adopt(Viewer(DEFAULTS, []), upload)
    _offer = _Offer(upload, key)


def welcome(viewer: Viewer, query: Mapping[str, str]) -> None:
    """Give a new viewer the table, and open it unless their link is to other data."""
    if not _offer or (_offer.key and not secrets.compare_digest(query.get("key", "").encode(), _offer.key.encode())):
        return
    viewer.own["upload"] = _offer.upload
    if not viewer.settings.table:
        viewer.change(table=_offer.upload.fingerprint)
    if "data" not in query:
        viewer.change(data="upload")
