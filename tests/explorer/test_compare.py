import json
import struct
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score

from deepboost import DeepBoostClassifier
from deepboost.explorer.compare.jobs import UNASKED_SECONDS, Job, plan
from deepboost.explorer.compare.pins import MOST_PINS, read_pins, write_pins
from deepboost.explorer.compare.studies import VALUES, grid_of, nested_job, protocol_job, sweep_job
from deepboost.explorer.compare.verdict import verdict
from deepboost.explorer.exports import offline_page
from deepboost.explorer.scenes import side_by_side
from deepboost.explorer.settings import SPECS, Settings
from deepboost.explorer.sources import Table, plane_frame, shipped_table, split
from deepboost.explorer.viewer import Problem, Viewer
from deepboost.study import NestedStudy


def data_for(settings):
    return split(shipped_table(settings), settings)


def finish(job):
    while not job.finished:
        job.advance()
    return job.state


def tiny_table(n_rows):
    features, labels = plane_frame(np.random.default_rng(0).normal(size=(n_rows, 2)), np.arange(n_rows) % 2)
    return Table(features, labels, "", (features[:0], labels[:0]))


def test_a_sweep_scores_the_training_rows_as_scikit_learn_does():
    settings = Settings(data="diabetes", compare_view="depth", max_iter=15, folds=3, loss="logistic")
    data = data_for(settings)
    table = finish(sweep_job(data, settings)).table
    for depth, error in zip(table["max_depth"], table["cv_error"], strict=True):
        model = DeepBoostClassifier(settings.lam, settings.beta, "logistic", max_depth=depth, max_iter=15)
        folds = StratifiedKFold(3, shuffle=True, random_state=settings.seed)
        assert error == pytest.approx(1 - cross_val_score(model, data.X, data.y, cv=folds).mean())


@pytest.mark.parametrize(
    ("view", "ignored", "heeded"),
    [
        ("map", ["lam", "beta", "gamma", "algorithm", "metric"], ["loss", "max_depth", "folds", "max_iter"]),
        ("gamma", ["lam", "beta", "gamma", "algorithm", "metric"], ["loss", "max_depth", "families"]),
        ("depth", ["max_depth", "gamma", "metric"], ["lam", "beta", "algorithm", "families"]),
    ],
)
def test_a_sweep_is_remembered_under_what_it_depends_on(view, ignored, heeded):
    other = Settings(lam=1, beta=0.3, gamma=0.3, algorithm="gamma", metric="size", loss="logistic")
    other = replace(other, max_depth=2, folds=3, max_iter=9, families="stumps")
    settings = Settings(compare_view=view)
    data = data_for(settings)
    job = sweep_job(data, settings)
    for name in ignored + heeded:
        assert (sweep_job(data, replace(settings, **{name: getattr(other, name)})) is job) == (name in ignored), name


def test_every_swept_value_fits_in_a_link_and_the_map_has_exact_zeros():
    assert all(SPECS[name].parse(SPECS[name].show(value)) == value for name in VALUES for value in VALUES[name])
    assert [(len(values), values[0]) for values in grid_of(Settings()).values()] == [(10, 0), (10, 0)]


def test_a_job_that_fails_begins_afresh():
    failures = [MemoryError()]

    def start():
        yield NestedStudy((), 0.0)
        if failures:
            raise failures.pop()
        yield NestedStudy((), 1.0)

    job = Job(start, 1, 1, 1)
    with pytest.raises(MemoryError):
        job.advance()
    assert finish(job).progress == 1


def test_large_work_waits_for_a_button_or_is_refused():
    assert sweep_job(data_for(Settings()), Settings()).seconds < UNASKED_SECONDS
    long = Settings(size=5000, max_iter=1000, folds=10)
    job = sweep_job(data_for(long), long)
    assert job.seconds > UNASKED_SECONDS
    assert not job.state.scores
    with pytest.raises(Problem, match="limit is 30 minutes"):
        nested_job(data_for(long), long)
    with pytest.raises(Problem, match="at most 7,000,000 values"):
        plan(None, DeepBoostClassifier(), (1_000_000, 8), 1, 1)


def test_too_few_rows_are_refused_by_class_name():
    with pytest.raises(Problem, match="5 rows of each class, but 'B' has only 4"):
        sweep_job(split(tiny_table(9), Settings()), Settings())
    with pytest.raises(Problem, match="10 rows of each class"):
        protocol_job(tiny_table(12), Settings())


def test_the_protocol_leaves_out_classes_on_neither_side():
    settings = Settings(data="penguins", side_a=(0,), side_b=(1,), paper_table="1")
    job = protocol_job(shipped_table(settings), settings)
    while not job.state.runs["test_error"].any():
        assert not job.finished
        job.advance()
    rows_a_fold = (152 + 68) / 10
    mistakes = job.state.runs["test_error"].to_numpy() * rows_a_fold
    assert mistakes == pytest.approx(mistakes.round())


@pytest.mark.parametrize(
    ("error", "p", "words"), [(0.2, 0.01, "beats"), (0.05, 0.01, "loses to"), (0.2, 0.06, "No clear difference")]
)
def test_the_verdict_follows_the_paired_test(error, p, words):
    table = pd.DataFrame(
        {"error": [0.1, error], "difference": [np.nan, error - 0.1], "p_value": [np.nan, p], "nodes": [5, 9]},
        ["DeepBoost", "AdaBoost"],
    )
    assert words in verdict(table, "AdaBoost")


def test_pins_survive_a_link_and_bad_ones_are_dropped():
    pins = [
        Settings(lam=1.2345678901234567e-05, loss="logistic", step="line_search").model(),
        Settings(algorithm="gamma", gamma=0.3, families="stumps").model(),
    ]
    code = write_pins(pins)
    assert read_pins(SPECS["pins"].parse(code)) == pins
    assert read_pins(f"junk~{code}~{code}~{write_pins([Settings(max_iter=10**6)])}") == pins
    assert len(read_pins(write_pins([Settings(lam=k) for k in range(8)]))) == MOST_PINS


@pytest.mark.parametrize("n_pins", range(MOST_PINS + 1))
@pytest.mark.parametrize("has_test", [True, False])
def test_any_number_of_pins_fills_two_rows_even_with_empty_models(n_pins, has_test, monkeypatch):
    pins = write_pins([Settings(lam=10, beta=1), Settings(families="stumps"), Settings(max_depth=6)][:n_pins])
    if not has_test:
        monkeypatch.setattr(side_by_side, "dataset_of", lambda me: split(tiny_table(2), me.settings))
    blob = side_by_side.side_by_side_view(Viewer(Settings(side_runs="pins", pins=pins), [])).scene.blob
    scene = json.loads(blob[8 : 8 + struct.unpack("<Q", blob[:8])[0]])
    cells = sum(panel["span"] for panel in scene["panels"]) - any(panel["tab"] for panel in scene["panels"])
    assert cells == 2 * scene["columns"]
    assert any("Test" in panel["title"] for panel in scene["panels"]) == has_test


def test_an_exported_side_by_side_names_every_setting_in_play():
    me = Viewer(Settings(max_iter=3, gamma=0.15), [])
    assert "λ: 0.2 · β: 0.001 · γ: 0.15" in offline_page(side_by_side.side_by_side_view(me), me.settings).decode()
