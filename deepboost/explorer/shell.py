"""What surrounds every page: navigation, style, notes on the link."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from deepboost.explorer.warm_up import wait_until_ready
from deepboost.locations import APP

_PAGES = ("Step lab", "Margins", "Compare", "Two learners", "Data", "Lessons")
# An icon from Streamlit's own set would be fetched from the web.
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    '<circle cx="5" cy="5" r="4.5" fill="#0072b2"/><path d="M11 6l5 9H6z" fill="#e08600"/></svg>'
)
_STYLE = f"<style>{(Path(__file__).parent / 'shell.css').read_text('utf-8')}</style>"


def page_script(title: str) -> Path:
    return APP.parent / "pages" / f"{title.lower().replace(' ', '_')}.py"


def show(rounds: Callable[[], None]) -> None:
    """Run the page that the address names. `rounds` draws the front page."""
    st.set_page_config("deepboost", _ICON, "wide", initial_sidebar_state=250)
    st.html(_STYLE)
    pages = [st.Page(rounds, title="Rounds", default=True)]
    pages += [st.Page(page_script(title), title=title) for title in _PAGES]
    page = st.navigation(pages, position="hidden" if "pages" in st.query_params.get("hide", "").split(",") else "top")
    wait_until_ready()

    # These import the engine, which until now was loading in the background.
    from deepboost.explorer.own_data.receiving import greet
    from deepboost.explorer.player.mount import exchange_of, write_link
    from deepboost.explorer.viewer import viewer

    me = viewer()
    with st.container(key="link_notes"):
        if me.link_notes:
            st.warning(" ".join(me.link_notes))
            me.link_notes = []
    if me.own.get("page") != page.title:
        me.own["page"], exchange_of(me).view = page.title, None
    me.own["front_page"] = pages[0]  # for st.switch_page
    with st.container(key="table_request"):
        greet(me, page.title)
    write_link("page")
    page.run()
