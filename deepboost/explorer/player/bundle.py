"""The player's code and its message, shared by the app and the exported file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deepboost.explorer.palette import THEMES
from deepboost.explorer.player.scene import Packed, with_header
from deepboost.explorer.settings import SPEEDS, Settings

_HERE = Path(__file__).parent
_SCRIPTS = ("channels", "axes", "marks", "ensemble", "controls", "panel", "player")
SCRIPT = "\n".join((_HERE / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
STYLE = (_HERE / "player.css").read_text("utf-8")


def message(
    scene: Packed,
    settings: Settings,
    controls: Sequence[dict[str, Any]] = (),
    with_scene: bool = True,
    overlay: Packed | None = None,
    **details: Any,
) -> bytes:
    blob = scene.blob if with_scene else b""
    header = {"scene": scene.id, "scene_bytes": len(blob), "controls": controls, "themes": THEMES}
    header |= {"round": settings.round, "speed": settings.speed, "speeds": SPEEDS}
    header |= {"seek": 0, "note": "", "fixed": "", "spotlight": (), **details}
    return with_header(json.dumps(header), blob, overlay.blob if overlay else b"")
