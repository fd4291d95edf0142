"""What the pages send to the player, against the library; and every control at both its ends."""

from urllib.parse import parse_qsl

import numpy as np
import pytest

from deepboost.analysis.options import best_edges
from deepboost.analysis.replay import line_searches, replay_of
from deepboost.data.generators import GENERATORS
from deepboost.data.samples import SAMPLES
from deepboost.views.hosting.exports import snippet
from deepboost.views.settings.specs import Choice, Number
from deepboost.views.settings.table import DEFAULTS, MODEL_SETTINGS, SPECS, parse
from deepboost.views.step_lab.page import PRESETS
from tests.views.scenes import Tab, panels, run_with, scene_of, subject_with

PAGES = {
    **{name: ("", {"rounds_view": name}) for name in ("round", "errors", "tree")},
    "lab": ("step_lab", {"lab": "run", "loss": "logistic"}),
    "free lab": ("step_lab", {}),
    **{name: ("margins", {"margins_view": name}) for name in ("margins", "bound", "proof")},
}
KNOBS = [*MODEL_SETTINGS, "size", "noise", "flipped", "seed", "error", "alpha", "toll", "rho", "delta", "draws"]


def ends(name):
    spec = SPECS[name]
    values = spec.options if isinstance(spec, Choice) else (spec.parse(str(spec.low)), spec.parse(str(spec.high)))
    return [{name: value} for value in values]


EXTREMES = [
    *(change for name in [*KNOBS, "margin_from", "margin_to"] for change in ends(name)),
    *({"data": name, "max_iter": 5} for name in [*GENERATORS, "long-servedio", *SAMPLES, "ten"]),
    *({"data": "ocr17", **change} for change in [*ends("test_share"), {"lam": 10.0}]),
    {"lam": 0.0, "beta": 0.0, "noise": 0.0, "data": "blobs"},
    {"lam": 0.0, "beta": 0.0, "noise": 0.0, "max_iter": 1000, "loss": "logistic", "step": "line_search"},
    {"gamma": 0.5, "noise": 0.0, "max_iter": 1000},
    {"gamma": 0.1, "families": "stumps", "size": 20, "max_depth": 1},
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("changes", EXTREMES, ids=str)
def test_every_page_draws_at_the_ends_of_every_control(changes):
    for path, base in PAGES.values():
        scene, plain = (scene_of(path, subject_with(**base | changes), maths) for maths in (True, False))
        assert len(scene["sentence"]) and len(plain["sentence"])
        assert scene["panels"]
        for panel in scene["panels"] + plain["panels"]:
            for axis in filter(None, (panel["x"], panel["y"])):
                assert axis["range"][0] < axis["range"][1]
                assert axis["close"] is None or (np.diff(axis["close"]) > 0).all()


def test_the_opening_run_teaches():
    rounds = run_with().trace.to_frame()[:15]
    assert rounds.depth.nunique() >= 3
    assert "zero" in rounds.step_case.tolist()


@pytest.mark.parametrize("changes", [{}, {"loss": "logistic", "data": "breastcancer", "lam": 0.02}])
def test_the_rounds_page_shows_the_trace(changes):
    run, shown = run_with(**changes), panels("", subject_with(**changes))
    tips = [mark["tip"]["values"] for mark in shown["direction"]["marks"] if "tip" in mark]
    for t in (1, 13, run.n_rounds):
        known, new = (tip["gradient"] for tip in tips)
        ragged = known["values"]
        bars = np.r_[ragged["values"][ragged["starts"][t] : ragged["stops"][t]], new["values"][t]] * known["times"][t]
        np.testing.assert_allclose(bars[~np.isnan(bars)], run.trace.options(t).descent_gradient, atol=1e-7)
    np.testing.assert_allclose(shown["step"]["captions"][1]["values"]["step"][1:], run.trace.steps["step"])
    errors = [np.mean(labels != run.data.y_test) for labels in run.model.staged_predict(run.data.X_test)]
    np.testing.assert_allclose(shown["error"]["captions"][0]["values"]["test"][1:], errors)
    d, replay = replay_of(run, 600).decisions, replay_of(run, 600)
    falls = np.diff(run.objectives)
    np.testing.assert_allclose((d.on_grid(replay.change, d.taken.size) * d.mean_weight)[1:], falls, atol=1e-12)


def test_the_climb_shows_each_familys_best_edge():
    run = run_with(gamma=0.2)
    edges = best_edges(run, replay_of(run, 600))
    for t in (1, 30):
        options = run.trace.options(t)
        best = (0.5 - options.error).abs().groupby(options.depth.clip(1)).max()
        np.testing.assert_allclose(edges[t, best.index - 1], best)


def test_the_labs_line_search_is_the_engines():
    run = run_with(step="line_search")
    np.testing.assert_allclose(
        line_searches(run, replay_of(run, 600).decisions)[0][1:], run.trace.steps["step"], atol=1e-8
    )


def test_one_click_reaches_each_case_and_a_flip_mirrors_the_step():
    for case, numbers in enumerate(PRESETS.values()):
        tab = Tab("step_lab").change(**numbers)
        before = panels("step_lab", tab.subject)["step"]["captions"][1]
        after = panels("step_lab", tab.act("flip").subject)["step"]["captions"][1]
        assert (before["math"]["index"], after["math"]["index"]) == (case, -case % 3)
        assert after["values"]["step"] == pytest.approx(-before["values"]["step"])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"gamma": 0.2, "data": "german", "seed": 3},
        {"data": "penguins", "side_a": (0,), "side_b": (2,)},
        {"data": "penguins", "mislabelled": 0.2},
        {"data": "letter", "max_iter": 3},
        {"data": "long-servedio", "flipped": 0.1},
    ],
)
def test_the_snippet_fits_the_same_model(changes):
    subject, names = subject_with(**changes), {}
    exec(snippet(subject.table(), subject.settings), names)
    assert names["model"].trace_.to_frame().equals(run_with(**changes).trace.to_frame())


def test_a_table_has_its_own_setting_for_flips_and_its_test_labels_stay_true():
    clean, linked, noisy = (
        subject_with(data="letter", **flips).data for flips in ({}, {"flipped": 0.3}, {"mislabelled": 0.1})
    )
    assert (clean.classes, clean.row_numbers[-1], len(clean.y_test)) == (["A–M", "N–Z"], 16_000, 4000)
    np.testing.assert_array_equal(linked.y, clean.y)
    np.testing.assert_array_equal(noisy.y_test, clean.y_test)
    np.testing.assert_array_equal(noisy.flipped, noisy.y != clean.y)
    assert noisy.flipped.sum() == 1600


@pytest.mark.parametrize("seed", range(20))
def test_any_settings_survive_the_link(seed):
    rng, changes = np.random.default_rng(seed), {"side_a": (1, 3), "hide": ("lam", "data")}
    for name, spec in SPECS.items():
        if isinstance(spec, Choice) and rng.random() < 0.5:
            changes[name] = str(rng.choice(list(spec.options)))
        elif isinstance(spec, Number) and name not in ("seed", "round") and rng.random() < 0.5:
            changes[name] = spec.parse(str(rng.choice(spec.stops)))
    settings = DEFAULTS.changed(**changes)
    values, complaints = parse(dict(parse_qsl(settings.to_query())))
    assert (DEFAULTS.changed(**values), complaints) == (settings, {})


@pytest.mark.parametrize("text", ["nan", "inf", "-5", "1e99", "../../etc", "<b>", "", "9" * 5000])
def test_a_bad_value_is_refused_and_never_repeated(text):
    values, complaints = parse(dict.fromkeys(("lam", "max_iter", "size", "data", "loss"), text))
    assert (values, len(complaints)) == ({}, 5)
    assert not text or text not in " ".join(complaints.values())
