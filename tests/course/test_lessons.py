"""Each lesson's claims, against the engine."""

import numpy as np
import pytest

from deepboost import margin_bound
from deepboost.analysis.proof import fit_to_noise
from deepboost.course.lessons import LESSONS, settings_at
from deepboost.engine.descent import one_sided_slopes
from deepboost.views.two_learners.task import runs_of, task_of
from tests.views.scenes import Tab, run_with, subject_with

STEPS = [(n, k) for n, lesson in enumerate(LESSONS, 1) for k in range(1, len(lesson.steps) + 1)]


def run_at(lesson, step, **changes):
    return run_with(settings_at(lesson, step), **changes)


def says(lesson, step, *phrases):
    for phrase in phrases:
        assert phrase in LESSONS[lesson - 1].steps[step - 1].text


def shares(run):
    return run.by_depth(run.trace.mixture(run.alphas).shares)[-1]


def over_seeds(lesson, step, **changes):
    runs = [run_at(lesson, step, seed=seed, **changes) for seed in range(10)]
    return np.mean([run.test_errors[-1] for run in runs]), np.mean([run.n_nodes[-1] for run in runs])


@pytest.mark.parametrize(("lesson", "step"), STEPS)
def test_every_step_points_at_a_panel_that_is_there(lesson, step):
    shown = Tab(f"lessons?lesson={lesson}&lesson_step={step}").scene["panels"]
    assert [panel["key"] for panel in shown if not panel["covers"]] == LESSONS[lesson - 1].steps[
        step - 1
    ].panels.split()


def test_adaboost():
    trace = run_at(1, 3).trace
    assert np.ptp(trace.weights(1)) == 0
    assert trace.options(2).error[0] == pytest.approx(0.5)
    error = trace.steps["error"]
    np.testing.assert_allclose(trace.steps["step"], 0.5 * np.log((1 - error) / error))


def test_dead_zone():
    trace = run_at(4, 1).trace
    best, winner = trace.options(1).sort_values("error").iloc[0], trace.to_frame().iloc[0]
    assert (best.depth, best.descent_gradient, winner.depth) == (4, 0, 1)
    says(4, 1, f"least, on {best.error:.0%}", f"stump errs on {winner.error:.0%}")
    lab = settings_at(4, 2)
    left, right = one_sided_slopes(2 * lab.error - 1, lab.alpha, lab.toll)
    assert left < 0 < right
    assert run_at(4, 3).model.stop_reason_ == "no_descent"


def test_a_dropped_tree():
    rounds = run_at(5, 1).trace.to_frame().set_index("round")
    assert rounds.coordinate[[3, 5, 13]].tolist() == [2, 2, 2]
    assert rounds.is_new[3]
    assert rounds.depth[4] > rounds.depth[3]
    assert rounds.descent_gradient[5] > 0 > rounds.step[5]
    assert (rounds.step_case[13], rounds.alpha[13]) == ("zero", 0)
    assert 2 not in rounds.coordinate.loc[14:].tolist()
    assert run_at(5, 1, lam=0, beta=0).model.alphas_.all()


def test_beta_thins_and_lambda_flattens():
    free, thin, flat = (run_at(6, step) for step in (1, 2, 3))
    for step, run in enumerate((free, thin, flat), 1):
        says(6, step, f" {run.n_trees[-1]} trees")
    assert shares(free)[4] > 0.95
    assert shares(thin)[4] == pytest.approx(1)
    assert not shares(flat)[3:].any()
    for step, digits in ((4, -2), (5, -1)):
        error, nodes = over_seeds(6, step)
        run = run_at(6, step)
        says(6, step, f"{run.test_errors[-1]:.1%}", f"with {run.n_nodes[-1]:,} nodes")
        says(6, step, f"{error:.0%}", f"about {round(nodes, digits):,.0f} nodes")


def test_losses_under_label_noise():
    for step in (1, 2):
        says(7, step, f" {300 * run_at(7, step).trace.weights(3).max():.0f} times")
    logistic, exponential = (over_seeds(7, 3, loss=loss)[0] for loss in ("logistic", "exponential"))
    says(7, 3, f"errs {logistic:.1%} and the exponential {exponential:.1%}")


def test_gamma():
    assert run_at(8, 1).trace.to_frame().depth[0] == 1
    assert run_at(8, 2).trace.to_frame().depth.max() == 2
    assert shares(run_at(8, 3))[3:].sum() > 0.5


def test_margins():
    run = run_at(2, 1)
    assert len(run.data.y) == 1000
    assert not run.train_errors[10:].any()
    for step, t in ((1, 10), (2, 40)):
        says(2, step, f"{run.test_errors[t]:.1%}", f"{run.least_margins[t]:.2f}")
    later = run.test_errors[40:]
    says(2, 3, f"{run.least_margins[500]:.2f}", f"between {later.min():.1%} and {later.max():.1%}")
    assert run.n_nodes[500] / run.n_nodes[40] == pytest.approx(10, abs=0.5)


def test_the_bound():
    run = run_at(3, 1)
    bound = margin_bound(run.model, run.data.X, run.data.y, settings_at(3, 1).rho)
    says(3, 1, f"the sum is {bound.total:.0f}:")
    assert 0.45 < bound.complexity / (bound.classical_total - bound.margin_error - bound.confidence) < 0.55
    says(3, 3, f"{round(bound.rows_for_one, -4):,} rows")
    fits, prices = fit_to_noise(run.data, "trees", 4)
    assert (np.diff(fits) > 0).all()
    assert (fits < prices).all()


def test_two_learners():
    def fits(step):
        settings = settings_at(9, step)
        return runs_of(task_of(subject_with(settings).table(settings.classes), settings), settings)

    newton = fits(1)["second"]
    assert fits(1)["first"].excesses[1] < newton.excesses[1] < newton.excesses[0]
    plane = next(newton.model.staged_planes(newton.data.X, newton.data.y))
    says(9, 2, f"by {plane.printed_quadratic().hessian[1, 1]:.0f},", f"by {plane.quadratic().hessian[1, 1]:.0f}.")
    assert fits(3)["first"].excesses[1] < fits(3)["second"].excesses[1] / 5  # the exercise's premise
    g, h, both = (fits(3)[name].test_errors[20] for name in ("g", "h", "second"))
    says(9, 3, f"{g:.1%} and {h:.1%}. Together they err {both:.1%}")
