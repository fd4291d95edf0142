import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score

from deepboost import DeepBoostClassifier
from deepboost.analysis import cache
from deepboost.analysis.patience import UNASKED_STUDY_SECONDS
from deepboost.analysis.problem import Problem
from deepboost.study import NestedStudy
from deepboost.views.compare.jobs import Job, plan
from deepboost.views.compare.studies import VALUES, finished_tables, grid_of, nested_job, protocol_job, sweep_job
from deepboost.views.compare.verdict import verdict
from deepboost.views.hosting.exported_page import exported_page
from deepboost.views.settings.pins import MOST_PINS, read_pins, write_pins
from deepboost.views.settings.table import SPECS, Settings
from deepboost.views.sources.drawing import Drawing
from deepboost.views.sources.subject import Subject
from tests.views.scenes import Tab, scene_of


def drawn(n_rows):
    drawing = Drawing.of(np.random.default_rng(0).normal(size=(n_rows, 2)), np.arange(n_rows) % 2)
    return Settings(data="drawn", points=drawing.setting)


def finish(job):
    while not job.finished:
        job.advance()
    return job.state


def test_a_sweep_scores_the_training_rows_as_scikit_learn_does():
    settings = Settings(data="diabetes", compare_view="depth", max_iter=15, folds=3, loss="logistic")
    data = Subject(settings).data
    table = finish(sweep_job(Subject(settings))).table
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
    job = sweep_job(Subject(settings))
    for name in ignored + heeded:
        assert (sweep_job(Subject(replace(settings, **{name: getattr(other, name)}))) is job) == (name in ignored), name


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
    assert sweep_job(Subject(Settings())).seconds < UNASKED_STUDY_SECONDS
    long = Settings(size=5000, max_iter=1000, folds=10)
    job = sweep_job(Subject(long))
    assert job.seconds > UNASKED_STUDY_SECONDS
    assert not job.state.scores
    with pytest.raises(Problem, match="limit is 30 minutes"):
        nested_job(Subject(long))
    with pytest.raises(Problem, match="at most 7,000,000 values"):
        plan(None, DeepBoostClassifier(), (1_000_000, 8), 1, 1)


def test_too_few_rows_are_refused_by_class_name():
    with pytest.raises(Problem, match="5 rows of each class, but 'B' has only 4"):
        sweep_job(Subject(drawn(9)))
    with pytest.raises(Problem, match="10 rows of each class"):
        protocol_job(Subject(drawn(12)))


def test_the_protocol_leaves_out_classes_on_neither_side():
    settings = Settings(data="penguins", side_a=(0,), side_b=(1,), paper_table="1")
    job = protocol_job(Subject(settings))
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
def test_any_number_of_pins_fills_two_rows_even_with_empty_models(n_pins, has_test):
    pins = write_pins([Settings(lam=10, beta=1), Settings(families="stumps"), Settings(max_depth=6)][:n_pins])
    settings = replace(Settings() if has_test else drawn(2), compare_view="side", side_runs="pins", pins=pins)
    scene = scene_of("compare", Subject(settings))
    cells = sum(panel["span"] for panel in scene["panels"] if not panel["tab"]) + 1  # the tabs share one
    assert cells == 2 * len(scene["widths"])
    assert any("Test" in panel["title"] for panel in scene["panels"]) == has_test


def test_an_exported_side_by_side_names_every_setting_in_play():
    page = exported_page(Tab("compare?compare_view=side&max_iter=3&gamma=0.15&algorithm=deepboost").visit).decode()
    assert "Points: 300 · Noise: 0.25" in page and "λ: 0.2 · β: 0.001 · γ: 0.15" in page and "Deepest tree: 4" in page


def test_a_finished_study_outlives_every_run_and_every_other_study():
    subject = Subject(Settings(size=40, paper_table="1"))
    table = finish(protocol_job(subject)).table
    cache.clear()
    for seed in range(100, 130):
        sweep_job(subject.changed(seed=seed))
        protocol_job(subject.changed(seed=seed))
    again = protocol_job(subject.changed(lam=0.5, test_share=0.5))
    assert again.finished and again.state.table.equals(table)


def test_the_table_under_side_by_side_and_its_csv_are_each_algorithms_own_scores():
    tab = Tab("compare?compare_view=side&max_iter=12")
    (table,) = next(panel for panel in tab.scene["panels"] if panel["key"] == "table")["marks"]
    saved = pd.read_csv(io.BytesIO(tab.visit.page.downloads(tab.subject)[0].content())).set_index(["run", "round"])
    data = tab.subject.data
    for row, (lam, beta) in enumerate([(0, 0), (0, 0.001), (0.2, 0.001)]):
        model = DeepBoostClassifier(lam, beta, "exponential", max_iter=9).fit(data.X, data.y)
        errors = [1 - model.score(data.X_test, data.y_test), 1 - model.score(data.X, data.y)]
        truth = pytest.approx([*errors, np.count_nonzero(model.alphas_), model.n_nodes_])
        assert [cell["values"]["value"][9, row] for cell in table["cells"][1:]] == truth
        assert saved.loc[(table["cells"][0][row], 9), ["test_error", "train_error", "trees", "nodes"]].tolist() == truth


@pytest.mark.parametrize("view", ["map", "gamma", "depth", "paper"])
def test_a_study_has_a_csv_once_it_is_finished(view):
    subject = Subject(Settings(compare_view=view, size=40, max_iter=2, folds=2, paper_table="1", seed=55))
    assert not finished_tables(subject)
    study = finish((protocol_job if view == "paper" else sweep_job)(subject))
    (saved,) = (pd.read_csv(io.BytesIO(download.content())) for download in finished_tables(subject))
    table, column = (study.runs, "test_error") if view == "paper" else (study.table, "cv_error")
    assert saved[column].tolist() == pytest.approx(table[column].tolist())
    if view == "gamma":
        nested = finish(nested_job(subject))
        saved = pd.read_csv(io.BytesIO(finished_tables(subject)[1].content()))
        assert saved["gamma"].tolist() == [trial.setting["gamma"] for trial in nested.trials]
