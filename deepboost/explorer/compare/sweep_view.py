"""The λ × β map and the curves for γ and depth, with the choices that they lead to."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from deepboost.analysis.dataset import Dataset
from deepboost.analysis.patience import UNASKED_STUDY_SECONDS
from deepboost.analysis.problem import Problem
from deepboost.explorer.compare.watching import permit, watch
from deepboost.explorer.viewer import viewer
from deepboost.explorer.widgets import colours, show_chart, show_problem
from deepboost.study import NestedStudy, Sweep
from deepboost.study.folds import Setting
from deepboost.views.compare import charts
from deepboost.views.compare.page import may_open, may_take
from deepboost.views.compare.studies import grid_of, nested_job, sweep_job, swept_model
from deepboost.views.settings.table import Settings

_RULES = {"best": "★ Best", "smallest": "◆ Smallest within one standard error"}


def sweep_view() -> None:
    me = viewer()
    data = me.subject.data
    job = sweep_job(me.subject)
    gate, row = st.empty(), st.container(horizontal=True)
    picture, aside = row.container(key="sweep_picture"), row.container(width="stretch" if me.is_narrow else 310).empty()
    canvas = picture.empty()
    picture.caption(_explanation(data, me.settings))
    if job.finished:
        chosen = {"best": job.state.best(), "smallest": job.state.simplest()}
        with canvas.container():
            _draw(job.state, chosen)
        with aside.container():
            _choices(job.state, chosen)
            _nested_estimate()
        return

    def draw() -> None:
        with canvas.container():
            _draw(job.state, {})

    may_run = job.seconds <= UNASKED_STUDY_SECONDS
    if not may_run:
        with gate.container(horizontal=True, vertical_alignment="center"):
            may_run = permit(job, "Run the sweep")
    draw()
    if may_run:
        watch(job, aside, draw)


def _is_of_the_run(settings: Settings) -> bool:
    return swept_model(settings).algorithm == settings.algorithm


def _current(settings: Settings) -> Setting:
    grid = grid_of(settings)
    if "max_depth" in grid:  # stumps go no deeper than 2, whatever the setting
        return {"max_depth": min(settings.max_depth, grid["max_depth"][-1])}
    return {name: getattr(settings, name) for name in grid}


def _draw(study: Sweep, chosen: Mapping[str, Setting]) -> None:
    settings = viewer().settings
    grid, measure = grid_of(settings), charts.MEASURES[settings.metric]
    key = "sweep" if chosen and may_open(settings) else ""
    parts = colours(), study, grid, measure, chosen, _current(settings) if _is_of_the_run(settings) else {}
    if len(grid) == 2:
        clicked = show_chart(
            charts.heat_map(*parts, viewer().is_narrow),
            f"Map of {measure.title} over λ and β",
            key,
            540 if viewer().is_narrow else 450,
        )
    else:
        clicked = show_chart(charts.curve(*parts), f"Curve of {measure.title}", key, 270)
        show_chart(
            charts.usage_bars(colours(), study, grid, settings.families), "Each family's share of the vote", height=190
        )
    if clicked is not None and not viewer().orders:
        viewer().change("", **study.settings[int(clicked)], round=settings.max_iter)
        st.rerun()


def _explanation(data: Dataset, settings: Settings) -> str:
    measure, model = charts.MEASURES[settings.metric], swept_model(settings)
    name = "DeepBoost-γ" if model.algorithm == "gamma" else "DeepBoost"
    about = (
        f"**{measure.title.capitalize()}** of {name}: {measure.meaning}. The {len(data.y):,} training rows are "
        f"cut into {settings.folds} folds, and each is held out in turn; the test rows take no part. "
    )
    if not _is_of_the_run(settings):
        about += f"**Your run uses the other algorithm**, until you choose a setting of {name} here. "
    if settings.flipped_share:
        about += "Flipped labels stay flipped in every fold. "
    if settings.compare_view == "map":
        about += "A tree pays λr + β for each unit of its say in the vote, where r grows with its size: "
        about += "λ = β = 0 is no penalty, and λ = 0 alone is an L1 penalty. "
        about += "At too high a price no tree is bought, and the model always answers the first class."
    else:
        about += "The bars share out all the say in the vote among the families of trees."
    return about + " Click a finished sweep to open that run on the Rounds page." * may_open(settings)


def _choices(study: Sweep, chosen: Mapping[str, Setting]) -> None:
    me = viewer()
    for rule, setting in chosen.items():
        row: Any = study.table.iloc[study.settings.index(setting)]
        with st.container(border=True, key=rule, gap="xsmall"):
            st.markdown(
                f"**{_RULES[rule]}**  \n{charts.describe(setting)}  \n"
                f"Cross-validated error {row.cv_error:.1%} ± {row.standard_error:.1%}  \n"
                f"{row.trees:.0f} trees, {row.nodes:,.0f} nodes on average"
            )
            if may_take(me.settings):
                taken = me.settings.changed(**setting) == me.settings
                label = "This is your setting" if taken else f"Take the {rule}"
                st.button(label, key=f"take_{rule}", on_click=me.change, kwargs=setting, disabled=taken)


def _nested_estimate() -> None:
    st.markdown("These errors did the choosing, so they flatter it: **they are not test errors.**")
    try:
        job = nested_job(viewer().subject)
        if job.finished:
            _nested_result(job.state)
        elif permit(job, "Test these choices", primary=False):
            watch(job, st.empty())
    except Problem as problem:
        show_problem(problem, "nested")


def _nested_result(study: NestedStudy) -> None:
    lines = [
        f"{name} {row.test_error:.1%} ± {row.standard_error:.1%}"
        for name, row in zip(("★ Best:", "◆ Smallest:"), study.table.itertuples(), strict=True)
    ]
    with st.container(border=True, key="nested", gap="xsmall"):
        st.markdown("  \n".join(["**Test error of choosing this way**", *lines]))
        st.caption("Nested cross-validation: each fold scores a choice made by a sweep that never saw it.")
