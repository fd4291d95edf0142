"""The player's code as one script, since every host takes it inline."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from deepboost.player.palette import THEMES

SPEEDS = ("1", "2", "5", "15", "30", "60")  # rounds a second
# The settings that the player changes by itself, as they are until it does. A stage of 0 is no slow motion.
OWN_SETTINGS = {"round": None, "speed": "5", "maths": 0, "stage": 0, "point": None}

_HERE = Path(__file__).parent
_IMPORT = re.compile(r'^import [^;]*?"([^"]+)";\n', re.MULTILINE)
STYLE = "".join((_HERE / name).read_text("utf-8") for name in ("player.css", "card.css"))


def bundle(entry: Path) -> str:
    """A host's module, after all that it imports. The modules share one scope, so their names must differ."""
    constants = json.dumps({"themes": THEMES, "speeds": SPEEDS, "ownSettings": OWN_SETTINGS})
    return f"const FROM_PYTHON = {constants};\n" + "\n".join(_modules(entry.resolve(), set()))


def _modules(path: Path, seen: set[Path]) -> Iterator[str]:
    if path not in seen:
        seen.add(path)
        source = path.read_text("utf-8")
        for name in _IMPORT.findall(source):
            yield from _modules((path.parent / name).resolve(), seen)
        yield _IMPORT.sub("", source)
