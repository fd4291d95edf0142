"""Read scenes as the player does."""

import json

import numpy as np

from deepboost.explorer.runs import run_on
from deepboost.explorer.settings import DEFAULTS
from deepboost.explorer.sources import dataset_of
from deepboost.explorer.viewer import Viewer


def viewer_with(settings=DEFAULTS, **changes):
    return Viewer(settings.changed(**changes), [])


def run_with(settings=DEFAULTS, **changes):
    viewer = viewer_with(settings, **changes)
    return run_on(dataset_of(viewer), viewer.settings)


def unpack(packed):
    length = int.from_bytes(packed.blob[:8], "little")

    def revive(value):
        if value.get("is") == "array":
            flat = np.frombuffer(packed.blob, value["type"], value["length"], 8 + length + value["at"])
            return flat.reshape(-1, value["width"]) if value["width"] else flat
        return value["values"] if value.get("is") == "Each" else value

    return json.loads(packed.blob[8 : 8 + length], object_hook=revive)


def panels(view):
    return {panel["key"]: panel for panel in unpack(view.scene)["panels"]}
