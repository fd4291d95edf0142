"""The `deepboost` command."""

import argparse
from pathlib import Path

from deepboost.explorer.server import serve


def main() -> None:
    parser = argparse.ArgumentParser(prog="deepboost", description="Watch DeepBoost learn, in your browser.")
    parser.add_argument("file", nargs="?", type=Path, help="a table to open: CSV, TSV, Excel or Parquet")
    parser.add_argument("--port", type=int, help="the default is 8501, or the next one that is free")
    parser.add_argument(
        "--host", default="127.0.0.1", help="0.0.0.0 lets other machines in; the default lets none"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    options = parser.parse_args()
    if options.port is not None and not 0 <= options.port <= 65535:
        parser.error("--port must be from 0 to 65535")
    serve(options.file, options.host, options.port, not options.no_browser)


if __name__ == "__main__":
    main()
