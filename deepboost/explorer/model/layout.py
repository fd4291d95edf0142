"""Titles, charts and tables, as the Model page's views place them."""

from typing import Any

import pandas as pd
import streamlit as st

from deepboost.explorer.widgets import show_chart
from deepboost.views.model.plotting import Chart

_SHARES = ("Its say", "Rows", "Right", "Its chance")


def heading(title: str, told: str) -> None:
    st.markdown(f"**{title}**", help=told)


def draw(chart: Chart, height: int, key: str = "", titled: bool = True) -> Any:
    if titled:
        heading(chart.title, chart.help)
    return show_chart(chart.figure, chart.title, key, height, top=30 if chart.figure.layout.showlegend else 6)


def show_table(table: pd.DataFrame, height: int, **options: Any) -> Any:
    shares = [name for name in _SHARES if name in table]
    percent = {name: st.column_config.NumberColumn(format="%.1f%%") for name in shares}
    table = table.assign(**{name: 100 * table[name] for name in shares})
    return st.dataframe(table, hide_index=True, height=height, column_config=percent, placeholder="", **options)
