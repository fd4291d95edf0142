"""The entry point, and the Rounds page. Start it with `deepboost` or `streamlit run app.py`."""

import streamlit as st

from deepboost.explorer import shell, warm_up


def rounds() -> None:
    # Imported here, so that the server starts while the engine loads.
    from deepboost.explorer.player.mount import play
    from deepboost.explorer.scenes.rounds import rounds_view
    from deepboost.explorer.widgets import sidebar

    sidebar()
    play(rounds_view)


def main() -> None:
    shell.show(rounds)


app = st.App(main, lifespan=warm_up.lifespan)
