"""Start Streamlit on the app. The settings that it always has are in .streamlit/config.toml, beside app.py."""

import socket
from pathlib import Path

from streamlit.web import cli

from deepboost.locations import APP


def serve(file: Path | None, host: str, port: int | None, open_browser: bool) -> None:
    options = {"server.address": host, "server.headless": not open_browser, "browser.gatherUsageStats": False}
    if port is not None:
        options["server.port"] = port
    if host in ("0.0.0.0", "::"):
        # Without a name to print, Streamlit would ask a web service for this machine's address.
        options["browser.serverAddress"] = socket.gethostname()
    cli.main(
        ["run", str(APP), *(f"--{name}={value}" for name, value in options.items())], prog_name="deepboost"
    )
