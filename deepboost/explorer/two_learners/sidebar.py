"""The page's sidebar: the data, the rounds, and which columns each learner sees."""

import streamlit as st

from deepboost.data.generators import GENERATORS
from deepboost.data.limits import TableError
from deepboost.explorer.sources import table_of
from deepboost.explorer.take_away import offer_take_away
from deepboost.explorer.two_learners.task import chosen_columns, default_columns
from deepboost.explorer.viewer import Problem, viewer
from deepboost.explorer.widgets import bound, data_widgets, widget


def two_learner_sidebar() -> None:
    settings = viewer().settings
    with st.sidebar:
        data_widgets(sides=False)
        if settings.data in GENERATORS and "data" not in settings.hide:
            widget("classes")
        if "model" not in settings.hide:
            widget("pair_rounds")
            _view_widgets()
        offer_take_away("two_learners")


def _view_widgets() -> None:
    me = viewer()
    try:
        table = table_of(me, me.settings.classes)
    except (Problem, TableError):
        return  # the page itself says what is wrong
    names = [str(name) for name in table.features.columns]
    for setting, default in zip(("view_g", "view_h"), default_columns(table), strict=True):
        chosen = chosen_columns(table, getattr(me.settings, setting))
        is_all = len(default) == len(names)
        st.multiselect(
            options=range(len(names)),
            format_func=names.__getitem__,
            placeholder="All columns" if is_all else f"{names[default[0]]} to {names[default[-1]]}",
            **bound(setting, chosen, lambda picked: tuple(sorted(picked))),
        )
