"""Write a file whole, or not at all."""

import uuid
from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    """A stop or a full disk half-way through leaves what was there before."""
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex}.part")
    try:
        draft.write_text(text, "utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
