"""The player as one HTML file, with replies that were worked out beforehand."""

import base64
import gzip
import html
from collections.abc import Mapping, Sequence
from pathlib import Path

from deepboost.player.bundle import STYLE, bundle
from deepboost.player.packing import pack

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>deepboost</title>
<style>
body {{ margin: 8px 16px; font-family: system-ui, sans-serif; color: #1f2430; background: #fff; }}
@media (prefers-color-scheme: dark) {{ body {{ color: #e9ecf2; background: #0e1117; }} }}
h1 {{ margin: 0 0 8px; font-size: 15px; font-weight: 400; }}
{style}
</style>
<main><h1><b>deepboost</b> · {caption}</h1></main>
<script type="module">
{script}
playStored(document.querySelector("main"), "{data}");
</script></html>
"""


def stored_page(
    caption: str, opening: Mapping[str, object], replies: Sequence[tuple[Mapping[str, str], bytes]]
) -> bytes:
    """Each reply comes with the values that it has for the live settings, and `opening` has the first ones."""
    data = base64.b64encode(gzip.compress(pack({"opening": opening, "replies": replies}), 3)).decode()
    script = bundle(Path(__file__).parent / "js" / "stored.js")
    return _PAGE.format(style=STYLE, script=script, caption=html.escape(caption), data=data).encode()
