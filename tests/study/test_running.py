from concurrent.futures import ThreadPoolExecutor

import joblib
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from deepboost import DeepBoostClassifier
from deepboost.data.generators import generate
from deepboost.engine.lowlevel import team
from deepboost.study import Grid, run_protocol, stream_nested_sweep, stream_protocol, stream_sweep, sweep

X, y = generate("moons", 200, 0.3)
MODEL, GRID = DeepBoostClassifier(max_iter=20), {"lam": [0.001, 0.1, 1], "max_depth": [1, 3]}


def results(**options):
    small = Grid((1, 2), (1e-3,), (1e-3,), gammas=(0.1,), rounds=10)
    return pd.concat([sweep(MODEL, X, y, GRID, **options).table, run_protocol(X, y, grid=small, **options).runs])


def count_calls(monkeypatch, method):
    calls, original = [], getattr(DeepBoostClassifier, method)

    def counted(*arguments):
        calls.append(method)
        return original(*arguments)

    monkeypatch.setattr(DeepBoostClassifier, method, counted)
    return calls


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_results_do_not_depend_on_the_backend(backend):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        found = results()
    pd.testing.assert_frame_equal(found, results(n_jobs=1), check_exact=True)


def test_a_dask_cluster_does_the_fits_and_gives_the_same_results(monkeypatch):
    expected = results()
    local_fits = count_calls(monkeypatch, "fit_binned")
    no_dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=no_dashboard) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        found = results()
    assert not local_fits
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_viewers_at_once_get_what_one_would():
    with ThreadPoolExecutor(6) as viewers:
        tables = list(viewers.map(lambda _: sweep(MODEL, X, y, GRID, progress=False).table, range(6)))
    for table in tables:
        pd.testing.assert_frame_equal(table, sweep(MODEL, X, y, GRID, n_jobs=1).table, check_exact=True)
    assert team._busy_cores == 0


def test_rows_are_binned_once_a_fold(monkeypatch):
    binnings, fits = count_calls(monkeypatch, "bin_rows"), count_calls(monkeypatch, "fit_binned")
    sweep(MODEL, X, y, GRID)
    assert (len(binnings), len(fits)) == (5, 30)


@pytest.mark.parametrize(
    "start",
    [
        lambda: stream_sweep(MODEL, X, y, GRID),
        lambda: stream_nested_sweep(MODEL, X, y, GRID),
        lambda: stream_protocol(X, y),
    ],
)
def test_a_stream_that_is_left_open_does_no_more_work(monkeypatch, start):
    monkeypatch.setattr("deepboost.study.running._BURST_SECONDS", 0)
    fits, stream = count_calls(monkeypatch, "fit_binned"), start()
    next(state for state in stream if state.progress)
    assert team._busy_cores == 0
    DeepBoostClassifier(max_iter=1000).fit(X, y)  # time for any stray thread to go on
    assert len(fits) == 2


def test_the_progress_bar_can_be_turned_off(capsys):
    sweep(MODEL, X, y, {})
    assert "100%" in capsys.readouterr().err
    sweep(MODEL, X, y, {}, progress=False)
    assert not capsys.readouterr().err
