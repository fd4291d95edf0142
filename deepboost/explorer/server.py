"""Start Streamlit on the app. The settings that it always has are in .streamlit/config.toml, beside app.py."""

import socket

from streamlit.web import cli

from deepboost.locations import APP

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def is_loopback(host: str) -> bool:
    return host in _LOOPBACK


def serve(host: str, port: int | None, open_browser: bool, holds_file: bool) -> None:
    options = {"server.address": host, "server.headless": not open_browser, "browser.gatherUsageStats": False}
    if port is not None:
        options["server.port"] = port
    if host in ("0.0.0.0", "::"):
        # Without a name to print, Streamlit would ask a web service for this machine's address.
        options["browser.serverAddress"] = socket.gethostname()
    flags = [f"--{name}={value}" for name, value in options.items()]
    if holds_file and is_loopback(host):
        # No key guards the file here, so a web site that points its own name at this machine is turned away.
        flags += [f"--server.allowedHosts={name}" for name in _LOOPBACK]
    cli.main(["run", str(APP), *flags], prog_name="deepboost")
