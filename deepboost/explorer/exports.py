"""A run as things to keep: a web page that plays offline, and Python that fits the same model."""

import base64
import gzip
import html
from typing import Any

from deepboost.explorer.player.bundle import SCRIPT, STYLE, message
from deepboost.explorer.player.mount import View
from deepboost.explorer.runs import estimator_for
from deepboost.explorer.settings import Settings
from deepboost.explorer.sources import Table
from deepboost.explorer.two_learners.task import task_of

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
    caption = html.escape(settings.describe(["data", "seed", *view.controls], view.all_live))
    data = base64.b64encode(gzip.compress(message(view.scene, settings, spotlight=view.spotlight), 3)).decode()
    return _PAGE.format(style=STYLE, script=SCRIPT, caption=caption, story=html.escape(story), data=data).encode()


def snippet(table: Table, settings: Settings) -> str:
    model = estimator_for(settings)
    arguments = {name: value for name, value in model.get_params().items() if name not in ("tol", "max_bins", "n_jobs")}
    sides = table.sides(settings) if len(table.classes) > 2 else None
    return _script(table, settings, type(model).__name__, arguments, sides)


def two_learner_snippet(table: Table, settings: Settings) -> str:
    task = task_of(table, settings)
    views = tuple(range(view[0], view[-1] + 1) if view[-1] - view[0] < len(view) else list(view) for view in task.views)
    arguments = {"order": settings.order, "max_iter": settings.pair_rounds, "learning_rate": settings.learning_rate}
    script = _script(table, settings, "TwoLearnerBoostClassifier", {"views": views, **arguments}, None)
    is_sampled = len(task.data.y) < len(task.whole.y)
    return "# The page fits a sample of the training rows; this fits them all.\n" * is_sampled + script


def _script(
    table: Table, settings: Settings, estimator: str, arguments: dict[str, Any], sides: tuple[Any, Any] | None
) -> str:
    listed = "".join(f"    {name}={value!r},\n" for name, value in arguments.items())
    table_imports, _, table_code = table.code.partition("\n\n")
    imports = [f"from deepboost import {estimator}", *table_imports.splitlines()]
    lines = [table_code, f"model = {estimator}(\n{listed})"]
    if table.test is not None:
        lines += ["model.fit(X, y)", "print(model.trace_.to_frame())"]
    else:
        if sides:
            lines.insert(1, "y = two_sides(y, {!r}, {!r})".format(*sides))
        imports += [
            "from deepboost.data.encoding import TableEncoder",
            "from deepboost.data.splits import hold_out" + ", two_sides" * bool(sides),
            "from sklearn.pipeline import make_pipeline",
        ]
        lines += [
            f"train, test = hold_out(y, test_share={settings.test_share}, seed={settings.seed})",
            "pipeline = make_pipeline(TableEncoder(), model).fit(X.iloc[train], y.iloc[train])",
            'if len(test):\n    print("test error:", 1 - pipeline.score(X.iloc[test], y.iloc[test]))',
        ]
    return "\n".join([*sorted(imports), "", *lines, ""])
