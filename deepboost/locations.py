"""Where the app and the sample data are: inside the package in a wheel, beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent

APP = _ROOT / "app.py"
SAMPLE_DATA = _ROOT / "sample_data"
