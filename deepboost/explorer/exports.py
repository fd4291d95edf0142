"""A run as things to keep: a web page that plays offline, and Python that fits the same model."""

import base64
import gzip
import html

from deepboost.explorer.player.bundle import SCRIPT, STYLE, message
from deepboost.explorer.player.mount import View
from deepboost.explorer.runs import estimator_for
from deepboost.explorer.settings import Settings
from deepboost.explorer.sources import Table

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>deepboost</title>
<style>
body {{ margin: 8px 16px; font-family: system-ui, sans-serif; color: #1f2430; background: #fff; }}
@media (prefers-color-scheme: dark) {{ body {{ color: #e9ecf2; background: #0e1117; }} }}
{style}
</style>
<p><b>deepboost</b> · {caption}</p>
<p>{story}</p>
<main></main>
<script type="module">
{script}
const packed = Uint8Array.from(atob("{data}"), (letter) => letter.charCodeAt(0));
const unpacked = new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
new Player(document.querySelector("main")).receive(new Uint8Array(await unpacked.arrayBuffer()), null);
</script></html>
"""


def offline_page(view: View, settings: Settings, story: str = "") -> bytes:
    """`story` is a lesson's text, to go above the picture."""
    caption = html.escape(settings.describe(["data", "seed", *view.controls]))
    data = base64.b64encode(gzip.compress(message(view.scene, settings, spotlight=view.spotlight), 3)).decode()
    return _PAGE.format(style=STYLE, script=SCRIPT, caption=caption, story=html.escape(story), data=data).encode()


def snippet(table: Table, settings: Settings) -> str:
    model = estimator_for(settings)
    unchanged = ("tol", "max_bins", "n_jobs")
    arguments = "".join(
        f"    {name}={value!r},\n" for name, value in model.get_params().items() if name not in unchanged
    )
    table_imports, _, table_code = table.code.partition("\n\n")
    imports = [f"from deepboost import {type(model).__name__}", *table_imports.splitlines()]
    lines = [table_code, f"model = {type(model).__name__}(\n{arguments})"]
    if table.test is not None:
        lines += ["model.fit(X, y)", "print(model.trace_.to_frame())"]
    else:
        helpers = "hold_out"
        if len(table.classes) > 2:
            helpers += ", two_sides"
            lines.insert(1, "y = two_sides(y, {!r}, {!r})".format(*table.sides(settings)))
        imports += [
            "from deepboost.data.encoding import TableEncoder",
            f"from deepboost.data.splits import {helpers}",
        ]
        imports.append("from sklearn.pipeline import make_pipeline")
        lines += [
            f"train, test = hold_out(y, test_share={settings.test_share}, seed={settings.seed})",
            "pipeline = make_pipeline(TableEncoder(), model).fit(X.iloc[train], y.iloc[train])",
            'if len(test):\n    print("test error:", 1 - pipeline.score(X.iloc[test], y.iloc[test]))',
        ]
    return "\n".join([*sorted(imports), "", *lines, ""])
