"""A step's view: the page and the settings that its link names."""

from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlsplit

from deepboost.course.mistakes import unknown
from deepboost.player.scene import Scene
from deepboost.views.compare.page import ComparePage
from deepboost.views.hosting.ladders import can_be_live
from deepboost.views.hosting.page import Page
from deepboost.views.margins.page import MarginsPage
from deepboost.views.rounds.page import RoundsPage
from deepboost.views.settings.table import DEFAULTS, SPECS, Settings, parse
from deepboost.views.sources.subject import Subject
from deepboost.views.step_lab.page import StepLabPage
from deepboost.views.two_learners.page import TwoLearnersPage

STEP_PAGES: dict[str, Page] = {
    "": RoundsPage(),
    "step_lab": StepLabPage(),
    "margins": MarginsPage(),
    "compare": ComparePage(),
    "two_learners": TwoLearnersPage(),
}
_KEEPS_SEED = "keep_seed"  # for words that are true of this one run only
_OF_THE_VIEWER = ("lesson", "lesson_step", "lesson_seed", "own_run", "parked", "hide")


@dataclass(frozen=True)
class View:
    path: str = ""
    settings: Settings = DEFAULTS
    keeps_seed: bool = False

    @classmethod
    def of(cls, path: str, settings: Settings, keeps_seed: bool = False) -> "View":
        """Less whatever tells of the viewer and not of the picture."""
        return cls(path, replace(settings, **{name: getattr(DEFAULTS, name) for name in _OF_THE_VIEWER}), keeps_seed)

    @property
    def page(self) -> Page:
        return STEP_PAGES[self.path]

    @property
    def link(self) -> str:
        return f"/{self.path}?{self.settings.to_query()}"

    def whole_scene(self, subject: Subject) -> Scene:
        """With every panel. `subject` brings the table."""
        return self.page.scene(replace(subject, settings=self.settings))


def read_view(link: str) -> tuple[View, list[str]]:
    """As much of the view as can be read, and what is wrong with the rest. The link may name any host."""
    try:
        parts = urlsplit(link.replace("&amp;", "&"))
    except ValueError:
        return View(), ["This link cannot be read."]
    path, given = parts.path.rstrip("/").rpartition("/")[2], dict(parse_qsl(parts.query))
    path = "" if path in (".", "rounds") else path
    values, allowed = parse(given)
    settings = DEFAULTS.changed(**values)
    wrong = [unknown("setting", name, SPECS) for name in given if name not in (*SPECS, _KEEPS_SEED)]
    wrong += [f"The link's {name} must be {rule}." for name, rule in allowed.items()]
    wrong += [unknown("control", name, filter(can_be_live, SPECS)) for name in settings.live if not can_be_live(name)]
    if path not in STEP_PAGES:
        wrong.append(unknown("page that a step can show called", path, [name or "rounds" for name in STEP_PAGES]))
    return View.of(path if path in STEP_PAGES else "", settings, given.get(_KEEPS_SEED, "0") != "0"), wrong
