"""Ask pages for scenes, and read them, as the player does."""

import json
from dataclasses import replace

import numpy as np

from deepboost.explorer.visits import PAGES
from deepboost.player.protocol import Move, Request
from deepboost.views.hosting.answering import Visit, reply_to
from deepboost.views.settings.table import DEFAULTS
from deepboost.views.sources.subject import Subject


def subject_with(settings=DEFAULTS, **changes):
    return Subject(settings.changed(**changes))


def run_with(settings=DEFAULTS, **changes):
    return subject_with(settings, **changes).run


class Tab:
    """A player without a browser: all that it keeps between requests is the link."""

    def __init__(self, link="", upload=None):
        self.page, _, self.query = link.lstrip("/").partition("?")
        self.upload = upload
        self.move()

    def move(self, **move):
        request = Request(self.page, self.query, [Move(**move)] if move else [])
        self.visit = Visit.of(PAGES, request, Subject(DEFAULTS, self.upload))
        self.reply = reply_to(request, self.visit)
        self.subject, self.settings = self.visit.subject, self.visit.subject.settings
        self.page, self.query = self.reply.page, self.settings.to_query()
        return self

    def change(self, **changes):
        return self.move(changes={name: str(value) for name, value in changes.items()})

    def act(self, action, argument=None):
        return self.move(action=action, argument=argument)

    def take(self, changes):
        """Changes that are already values, as Streamlit's part of a page orders them."""
        self.query = replace(self.subject, upload=self.upload).changed(**changes).settings.to_query()
        return self.move()

    @property
    def scene(self):
        return unpack(self.reply.scene)


def unpack(blob, maths=True):
    length = int.from_bytes(blob[:8], "little")

    def revive(value):
        if value.get("is") == "array":
            flat = np.frombuffer(blob, value["type"], value["length"], 8 + length + value["at"])
            return flat.reshape(-1, value["width"]) if value["width"] else flat
        if value.get("is") == "Either":
            return value["maths" if maths else "plain"]
        return value["values"] if value.get("is") == "Each" else value

    return json.loads(blob[8 : 8 + length], object_hook=revive)


def scene_of(path, subject, maths=True):
    return unpack(PAGES[path].scene(subject).packed, maths)


def panels(path, subject, maths=True):
    return {panel["key"]: panel for panel in scene_of(path, subject, maths)["panels"]}
