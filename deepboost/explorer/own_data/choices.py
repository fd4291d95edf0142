"""Take a table, or a choice of its columns, only once a model can learn from it."""

from typing import Any

from deepboost.explorer.own_data.upload import Upload, held_upload
from deepboost.explorer.sources import split, uploaded_table
from deepboost.explorer.viewer import Viewer

_NO_VIEWS = {"view_g": (), "view_h": ()}
_NO_SIDES = {"side_a": (), "side_b": ()}


def awaits_file(viewer: Viewer) -> bool:
    """Whether the viewer came by a link to a table that has yet to arrive."""
    return viewer.settings.data == "upload" and bool(viewer.settings.table) and not held_upload(viewer)


def adopt(viewer: Viewer, upload: Upload) -> None:
    """The file that the settings name keeps their choices, and any other starts afresh."""
    if upload.fingerprint == viewer.settings.table:
        viewer.own["upload"] = upload
        viewer.change(data="upload")
    else:
        last = viewer.settings.max_iter
        _try(viewer, upload, target=upload.guess, switched=(), round=last, **_NO_SIDES)
        viewer.own.pop("before_lessons", None)  # that run's table may be gone


def choose_target(viewer: Viewer, upload: Upload, target: int) -> None:
    _try(viewer, upload, target=target, **_NO_SIDES)


def switch_features(viewer: Viewer, upload: Upload, wanted: dict[int, bool]) -> None:
    switched = set(viewer.settings.switched).difference(wanted)
    switched |= {k for k, on in wanted.items() if on != upload.columns[k].starts_on}
    _try(viewer, upload, switched=tuple(sorted(switched)))


def _try(viewer: Viewer, upload: Upload, **changes: Any) -> None:
    """Raises `Problem` or `TableError` before it changes anything. The cache keeps the work for the run."""
    changes |= {"data": "upload", "table": upload.fingerprint, **_NO_VIEWS}
    settings = viewer.settings.changed(**changes)
    split(uploaded_table(upload, settings), settings)
    viewer.own["upload"] = upload
    viewer.change(**changes)
