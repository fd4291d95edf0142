"""The entry point. Start it with `deepboost` or `streamlit run app.py`."""

import streamlit as st

from deepboost.explorer import routes, server, shell


def main() -> None:
    shell.show()


app = st.App(main, lifespan=server.lifespan, routes=routes.ROUTES)
