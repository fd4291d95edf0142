from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import StratifiedKFold

from deepboost import DeepBoostClassifier, DeepBoostGammaClassifier
from deepboost.data.encoding import TableEncoder
from deepboost.data.generators import generate
from deepboost.study import GRIDS, Grid, paper_results, protocol, run_protocol, stream_protocol
from deepboost.study.__main__ import main
from deepboost.study.folds import expand
from deepboost.study.paper import algorithms
from deepboost.study.protocol import paired_p_value

X, y = generate("moons", 120, 0.35)
SMALL = Grid((1, 3), (1e-3, 0.1), (1e-3,), (1e-3, 0.1), (1e-3,), (0.05, 0.3), rounds=8)


def candidates(table, algorithm):
    loss, families = "logistic" if table == 3 else "exponential", "stumps" if table == 1 else "trees"
    depths = [1] if algorithm == "AdaBoost-H1" else [2] if table == 1 else [1, 3]
    shared = {"loss": loss, "families": families, "max_iter": 8, "tol": 0}
    if algorithm == "DeepBoost-γ":
        return [DeepBoostGammaClassifier(g, max_depth=d, **shared) for g, d in product([0.05, 0.3], depths)]
    lams = [1e-3, 0.1] if algorithm == "DeepBoost" else [0]
    beta = 1e-3 if algorithm.endswith(("L1", "DeepBoost")) else 0
    return [DeepBoostClassifier(lam, beta, max_depth=d, **shared) for lam, d in product(lams, depths)]


@pytest.mark.parametrize("table", [1, 2, 3])
def test_the_protocol_matches_a_plain_loop(table):
    study = run_protocol(X, y, table, grid=SMALL, seed=3)
    folds = [test for _, test in StratifiedKFold(10, shuffle=True, random_state=3).split(X, y)]
    assert len(study.runs) == 10 * (5 if table == 1 else 4)
    for outcome in study.outcomes:
        test, validation = folds[outcome.run], folds[(outcome.run + 1) % 10]
        train = np.setdiff1d(np.arange(len(y)), np.r_[test, validation])
        fits = [model.fit(X[train], y[train]) for model in candidates(table, outcome.algorithm)]
        best = min(fits, key=lambda fit: (-fit.score(X[validation], y[validation]), fit.n_nodes_))
        assert outcome.setting.items() <= best.get_params().items()
        assert outcome.test_error == pytest.approx(1 - best.score(X[test], y[test]))
        active = best.trace_.coordinates[best.alphas_ != 0]
        assert outcome.trees == len(active)
        assert outcome.tree_size == pytest.approx(active["depth" if table == 1 else "size"].mean())

    errors = study.runs.pivot(index="run", columns="algorithm", values="test_error")
    row, differences = study.table.loc["DeepBoost-γ"], errors["DeepBoost-γ"] - errors["DeepBoost"]
    assert [row["error"], row["deviation"]] == pytest.approx(list(errors["DeepBoost-γ"].agg(["mean", "std"])))
    assert [row["difference"], row["p_value"]] == pytest.approx([differences.mean(), paired_p_value(differences)])
    assert study.beside_paper("german")["paper_error"].isna().tolist() == [False] * (len(errors.T) - 1) + [True]


def test_the_paired_test_is_students_with_a_wider_spread():
    ours, theirs = np.random.default_rng(0).normal(size=(2, 10))
    t = stats.ttest_rel(ours, theirs).statistic / np.sqrt(1 + 10 / 8)
    assert paired_p_value(ours - theirs) == pytest.approx(2 * stats.t.sf(abs(t), 9))
    assert paired_p_value(np.zeros(10)) == 1
    assert np.isnan(paired_p_value(np.ones(1)))


def test_the_full_grid_has_the_papers_size():
    def sizes(table):
        return [len(expand(*algorithm)) for algorithm in algorithms(table, GRIDS["full"]).values()]

    assert sizes(1) == [1, 1, 7, 42, 5]
    assert sizes(2) == sizes(3) == [6, 30, 150, 30]


def test_the_papers_figures_are_shipped():
    paper = paper_results().set_index(["table", "dataset", "algorithm"])
    assert len(paper) == 8 * (4 + 3 + 3)
    assert list(paper.loc[2, "german", "DeepBoost"]) == [0.234, 0.0148, 16.0, 14.1]


def test_a_stopped_run_resumes_where_it_was(tmp_path):
    next(state for state in stream_protocol(X, y, grid=SMALL, checkpoints=tmp_path) if state.progress >= 0.4)
    states = list(stream_protocol(X, y, grid=SMALL, checkpoints=tmp_path))
    assert states[0].progress == 0.4
    pd.testing.assert_frame_equal(states[-1].runs, run_protocol(X, y, grid=SMALL).runs, check_exact=True)
    assert len(list(stream_protocol(X, y, grid=SMALL, checkpoints=tmp_path))) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"table": 3},
        {"grid": SMALL._replace(rounds=7)},
        {"grid": SMALL._replace(depths=np.array([1, 2]))},
        {"X": X + np.eye(*X.shape)},
        {"y": 1 - y},
        {"transformer": TableEncoder()},
    ],
)
def test_checkpoints_of_another_study_are_not_used(tmp_path, change):
    study = {"X": X, "y": y, "grid": SMALL, "checkpoints": tmp_path}
    for options in (study, study | change):
        assert next(state for state in stream_protocol(**options) if state.outcomes).progress == 0.1
    assert len(list(tmp_path.iterdir())) == 2


def test_checkpoints_of_other_code_are_not_used(tmp_path, monkeypatch):
    digests = []
    for source in ("old = 1", "new = 2"):
        (tmp_path / "engine.py").write_text(source)
        monkeypatch.setattr(protocol, "__file__", tmp_path / "study" / "protocol.py")
        digests.append(protocol._code_digest.__wrapped__())
    for digest in digests:
        monkeypatch.setattr(protocol, "_code_digest", digest.__str__)
        assert next(stream_protocol(X, y, grid=SMALL, checkpoints=tmp_path)).progress == 0
        run_protocol(X, y, grid=SMALL, checkpoints=tmp_path, progress=False)


@pytest.mark.parametrize("damage", [lambda text: text[:-9], lambda text: text.replace("0.", "1."), lambda _: "7"])
def test_a_damaged_checkpoint_is_named(tmp_path, damage):
    next(state for state in stream_protocol(X, y, grid=SMALL, checkpoints=tmp_path) if state.outcomes)
    (path,) = tmp_path.iterdir()
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match=f"{path.name} is damaged"):
        run_protocol(X, y, grid=SMALL, checkpoints=tmp_path)


def test_bad_requests_are_named():
    with pytest.raises(ValueError, match="10 folds need at least 10 rows of each class, but 'b' has only 9"):
        run_protocol(X, ["a"] * 111 + ["b"] * 9)
    with pytest.raises(ValueError, match="table must be 1, 2 or 3"):
        run_protocol(X, y, 4)
    with pytest.raises(ValueError, match="no data set 'moons'"):
        next(stream_protocol(X, y)).beside_paper("moons")


def test_the_command_prints_a_part_and_prints_it_again_from_its_checkpoints(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(GRIDS, "thin", SMALL)
    monkeypatch.chdir(tmp_path)
    arguments = ["--tables", "2", "--datasets", "diabetes", "--thin", "diabetes"]
    main(arguments)
    printed = capsys.readouterr().out
    assert printed.count("| diabetes (thin) |") == 4
    assert "| 23.00 ± 3.99 |" in printed
    monkeypatch.setattr(DeepBoostClassifier, "fit_binned", None)
    main(arguments)
    assert capsys.readouterr().out == printed
