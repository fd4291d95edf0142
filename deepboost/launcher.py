"""The `deepboost` command."""

import argparse
import gc
import secrets
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="deepboost", description="Watch DeepBoost learn, in your browser.")
    parser.add_argument("file", nargs="?", type=Path, help="a table to open: CSV, TSV, Excel or Parquet")
    parser.add_argument("--port", type=int, help="the default is 8501, or the next one that is free")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in; the default lets none")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    options = parser.parse_args()
    if options.port is not None and not 0 <= options.port <= 65535:
        parser.error("--port must be from 0 to 65535")

    gc.disable()  # until the warm-up has imported the libraries: collecting meanwhile only delays the first picture
    from deepboost.explorer.server import is_loopback, serve

    key = secrets.token_urlsafe(16) if options.file and not is_loopback(options.host) else ""
    if options.file:
        _open(options.file, key)
    serve(options.host, options.port, not options.no_browser, holds_file=bool(options.file), key=key)


def _open(file: Path, key: str) -> None:
    # Imported here, so that without a file the server starts at once.
    from deepboost.analysis.problem import REFUSALS
    from deepboost.explorer.data.launched import offer

    try:
        offer(file, key)
    except OSError as error:
        raise SystemExit(f"deepboost: {file}: {error.strerror}") from None
    except REFUSALS as problem:
        raise SystemExit(f"deepboost: {file}: {problem}") from None
    if key:
        print(f"Other machines can reach this server, so {file.name} opens only with the key in the address below.")


if __name__ == "__main__":
    main()
