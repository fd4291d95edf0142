"""A lesson plays in its own state, and its numbers are those of the run."""

import pytest

from deepboost.course.course import SHIPPED
from deepboost.explorer.lessons import teach
from tests.course.courses import FIXTURE, quoted
from tests.views.scenes import Tab, run_with


@pytest.fixture(autouse=True)
def course(tmp_path):
    (tmp_path / "price.md").write_bytes(FIXTURE.read_bytes())
    teach(tmp_path)
    yield tmp_path / "price.md"
    teach(SHIPPED)


def test_numbers_are_read_from_the_run_on_screen():
    tab = Tab("lessons?lesson=price").change(lam=0.3)
    run = run_with(data="spirals", lam=0.3, beta=0)
    for frame in (1, 7):
        assert quoted(tab.reply.card, frame) == [
            ("{value:#tree}", run.n_trees[frame]),
            ("{value:%}", run.test_errors[frame]),
        ]
    values = [value for _, value in quoted(tab.act("go_to", "lesson=price&lesson_step=2").reply.card, 20)]
    nodes = run_with(lam=0, beta=0, max_iter=20).n_nodes[-1]
    assert values == ["0.05", run_with(lam=0.05, max_iter=20).least_margins[5], nodes]


def test_the_viewers_run_outlives_a_lesson_and_a_reload():
    tab = Tab("?data=xor&lam=0.7&round=9&maths=1")
    mine = tab.settings
    tab.move(page="lessons", action="start").change(lam=0.01)
    reloaded = Tab(f"lessons?{tab.query}")
    assert (reloaded.settings.data, reloaded.settings.lam) == ("spirals", 0.01)
    assert reloaded.act("go_to", "lesson=").settings == mine


def test_leaving_by_the_menu_and_coming_back():
    tab = Tab("lessons?lesson=price&lesson_step=2").move(page="")
    assert (tab.settings.lam, tab.settings.show) == (0.2, ())
    tab.change(data="circles").move(page="lessons")
    assert (tab.settings.data, tab.settings.lam, tab.settings.lesson_step) == ("moons", 0.05, 2)
    assert tab.act("go_to", "lesson=").settings.data == "circles"


def test_a_shared_link_keeps_what_was_tried():
    tab = Tab("lessons?lesson=price&lesson_step=2").change(rho=0.4, loss="logistic", round=3)
    other = Tab(f"lessons?{tab.visit.page.shared(tab.subject).to_query()}")
    assert (other.reply.scene_id, other.settings.round) == (tab.reply.scene_id, 3)


def test_an_edit_or_a_mistake_shows_on_a_reload(course):
    tab = Tab("lessons?lesson=1")
    course.write_text(course.read_text("utf-8").replace("data=spirals", "data=blobs"), "utf-8")
    assert tab.move().settings.data == "blobs"
    course.write_text("## No title", "utf-8")
    assert "price.md, line 1" in str(tab.move().reply.card.words)


def test_a_seed_for_print_spares_a_step_that_keeps_its_own():
    seeds = [Tab(f"lessons?lesson=price&lesson_step={step}&lesson_seed=3").settings.seed for step in (1, 2)]
    assert seeds == [3, 7]


def test_a_step_offers_only_what_its_link_names(course):
    def scene(link):
        course.write_text(f"# Title\n## Step\n[view]({link})\n", "utf-8")
        return Tab("lessons?lesson=1").scene

    bare, full = scene("/?show=surface&quiet=1"), scene("/?show=surface&live=maths,stage")
    assert [bool(bare[part]) for part in ("sentence", "has_maths", "stages")] == [False] * 3
    assert [bool(full[part]) for part in ("sentence", "has_maths", "stages")] == [True] * 3
    gestures = [scene(f"/margins?show=margins{live}")["panels"][0]["gesture"] for live in ("", "&live=rho")]
    assert [bool(gesture) for gesture in gestures] == [False, True]


def test_a_lesson_that_is_not_there_opens_the_list():
    for name in ("gone", "99", "9" * 5000):
        tab = Tab(f"lessons?lesson={name}")
        assert "not here" in tab.scene["sentence"] and tab.reply.card.writing
