"""What belongs to one browser tab: its settings, and any table that it uploaded."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from deepboost.explorer.settings import DEFAULTS, KEPT_IN_LESSONS, OF_THE_DATA, Settings, parse


class Problem(ValueError):
    """Something that the user can put right. The message is plain text, and may quote their words."""


@dataclass
class Viewer:
    settings: Settings
    link_notes: list[str]  # what was wrong with the link
    linked: frozenset[str] = frozenset()  # the settings that it gave
    seeks: int = 0  # counts the times that Python has moved the player to `settings.round`
    own: dict[str, Any] = field(default_factory=dict)  # objects that only this viewer may reach

    def change(self, **changes: Any) -> None:
        """Going back to a data set brings back the sides and views that it had."""
        by_data = self.own.setdefault("by_data", {})
        by_data[self.settings.data] = {name: getattr(self.settings, name) for name in OF_THE_DATA}
        self.settings = self.settings.changed(**by_data.get(changes.get("data"), {}) | changes)
        self.seeks += "round" in changes

    def enter_lesson(self, settings: Settings) -> None:
        """The first step keeps the viewer's own run, for `leave_lessons`."""
        if not self.settings.lesson or self.settings.data in ("upload", "drawn"):
            self.own["before_lessons"] = self.settings
        self.change(**vars(settings))

    def leave_lessons(self) -> None:
        own = self.own.pop("before_lessons", self.settings)
        kept = {name: getattr(self.settings, name) for name in KEPT_IN_LESSONS}
        self.change(**vars(own) | kept | {"lesson": 0, "lesson_step": 1})


def viewer() -> Viewer:
    """The link is read once, on arrival. From then on the settings write the link."""
    if "viewer" not in st.session_state:
        values, complaints = parse(st.query_params.to_dict())
        notes = [f"The link's {complaint}, so the default is used." for complaint in complaints]
        st.session_state["viewer"] = Viewer(DEFAULTS.changed(**values), notes, frozenset(values))
    found: Viewer = st.session_state["viewer"]
    return found
