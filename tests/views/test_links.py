"""What links and typed values mean."""

import csv
from pathlib import Path

import pytest

from tests.views.scenes import Tab

RELEASED = list(csv.DictReader((Path(__file__).parent / "links-format-1.csv").read_text("utf-8").splitlines()))


@pytest.mark.parametrize(
    "row", [row for row in RELEASED if "ε =" in row["meaning"]], ids=lambda row: row["meaning"][:30]
)
def test_a_released_link_opens_its_run(row):
    tab = Tab(row["link"])
    step = tab.subject.run.trace.steps[tab.settings.round - 1]
    told = f"round {tab.settings.round} steps on tree {step['coordinate']}, with ε = {step['error']:.6f}; "
    assert told + f"F = {step['objective']:.6f}" == row["meaning"]


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("lam", "0,5", 0.5),
        ("lam", " 1e-2 ", 0.01),
        ("lam", "0,125", 0.125),
        ("size", "1,000", 1000),
        ("alpha", "−1", -1),
    ],
)
def test_a_number_is_read_as_people_type_it(name, typed, value):
    assert getattr(Tab().change(**{name: typed}).settings, name) == value


@pytest.mark.parametrize("typed", ["abc", "", "1,2,3", "11"])
def test_a_bad_number_gets_a_note_and_changes_nothing(typed):
    tab = Tab().change(lam=typed)
    assert (tab.settings.lam, tab.reply.complaints) == (0.2, {"lam": "λ must be a number from 0 to 10"})


@pytest.mark.parametrize("link", ["hide=loss", "hide=loss&loss=logistic", "hide=algorithm,lam,beta", "hide=algorithm"])
def test_no_control_changes_a_hidden_setting_with_no_way_back(link):
    def controls(tab):
        parts = [*tab.reply.controls.row, *(item for section in tab.reply.controls.more for item in section.items)]
        return [part for part in parts if getattr(part, "name", "") in ("step", "lam", "beta", "gamma")]

    start = Tab(f"?{link}")
    hidden = {name: getattr(start.settings, name) for name in start.settings.hide}
    for control in controls(start):
        moved = Tab(f"?{link}").change(**{control.name: "line_search" if control.name == "step" else 0.03})
        ways_back = [Tab(f"?{moved.query}").change(**{back.name: back.value}) for back in controls(moved)]
        assert any(vars(tab.settings).items() >= hidden.items() for tab in (moved, *ways_back))
