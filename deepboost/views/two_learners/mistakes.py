"""The confusion matrix and the hardest rows, for data that is not a plane."""

from math import prod
from typing import Any

import numpy as np

from deepboost.analysis.dataset import Dataset
from deepboost.analysis.two_learner.run import TwoLearnerRun
from deepboost.arrays import Floats, Ints
from deepboost.player.channels import Each, Pick
from deepboost.player.scene import Axis, Panel, mark
from deepboost.player.words import shortened, text
from deepboost.views.two_learners.classes import names_of

_ACROSS, _DOWN, _LISTED = 4, 3, 5
_MOST_CLASSES_WITH_COUNTS = 10


def mistake_panels(run: TwoLearnerRun) -> list[Panel]:
    X, y = run.data.judged_rows
    frames = [(run.model.classify(s.f), run.margins(s.f, y)) for s in run.stages(X)]
    predicted, margins = map(np.array, zip(*frames, strict=True))
    return [_confusion_panel(run.data, y, predicted), _hardest_panel(run.data, predicted, margins)]


def _confusion_panel(data: Dataset, y: Ints, predicted: Ints) -> Panel:
    n = len(data.classes)
    counts = np.array([np.bincount(y * n + row, minlength=n * n) for row in predicted], np.int16)
    true, guess = np.divmod(np.arange(n * n), n)
    shares = np.sqrt(counts / np.maximum(np.bincount(y, minlength=n), 1)[true])
    shades = (128 + np.where(true == guess, 70, -127) * shares).astype(np.uint8)
    names, across, down, count = names_of(data, 10), guess + 0.5, n - true - 0.5, Each(counts)
    tip = text("{count:d} of {true}, read as {guess}", count=count, true=Pick(names, true), guess=Pick(names, guess))
    marks = [
        mark("raster", values=Each(shades), columns=n, colors=["test", "paper", "positive"]),
        mark("points", x=across, y=down, color="text", opacity=0, radius=8, tip=tip),
    ]
    if n <= _MOST_CLASSES_WITH_COUNTS:
        filled = np.where(counts > 0, across, np.nan).astype(np.float32)
        marks.append(mark("label", x=Each(filled), y=down, text=text("{count:d}", count=count)))
    every = -(-n // _MOST_CLASSES_WITH_COUNTS)
    columns = [(k + 0.5, name) for k, name in enumerate(names_of(data, max(40 // n, 3)))][::every]
    rows = [(n - k - 0.5, name) for k, name in enumerate(names_of(data, 6))][::every]
    wrong = Each((predicted != y).sum(axis=1))
    return Panel(
        "regions",
        "Confusion matrix",
        marks,
        Axis("class that f predicts", (0, n), ticks=columns),
        Axis("true class", (0, n), ticks=rows),
        captions=[text(f"{{wrong:d}} of {len(y):,} {data.judged_name} rows are wrong", wrong=wrong)],
        help="How many rows of each true class f puts in each class. Right answers lie on the diagonal. Shading "
        "grows with the share of the true class.",
        tab="Confusion",
    )


def _hardest_panel(data: Dataset, predicted: Ints, margins: Floats) -> Panel:
    X, y = data.judged_rows
    hardest = np.argsort(margins, axis=1, kind="stable")[:, : _ACROSS * _DOWN if data.image_shape else _LISTED]
    guesses, names = np.take_along_axis(predicted, hardest, axis=1), names_of(data)
    verdict = {
        "true": Pick(names, Each(y[hardest])),
        "guess": Pick(names, Each(guesses)),
        "margin": Each(np.take_along_axis(margins, hardest, axis=1)),
    }
    style = {"color": Pick(["text", "test"], Each(guesses != y[hardest])), "bold": True}
    places = np.arange(hardest.shape[1])
    if data.image_shape:
        left, top = places % _ACROSS / _ACROSS, 1 - places // _ACROSS / _DOWN
        captions = text("{true} as {guess}", **verdict)
        marks = [
            *_images(X, data.image_shape, hardest, left, top),
            mark("label", x=left + 0.5 / _ACROSS, y=top - 0.87 / _DOWN, text=captions, **style),
        ]
    else:
        rows, which = np.unique(hardest, return_inverse=True)
        described = (", ".join(data.encoder.describe(X[row], most=20)) for row in rows)  # more would not fit
        cells = Pick([shortened(words, 60) for words in described], Each(which))
        line = {"x": 0, "y": 1 - (places + 0.5) / _LISTED, "align": "left"}
        heading = text("{true}, read as {guess}: margin {margin}", **verdict)
        marks = [
            mark("label", text=heading, dy=-0.55, **line, **style),
            mark("label", text=cells, dy=0.55, color="muted", **line),
        ]
    kind = "digits" if data.image_shape else "rows"
    return Panel(
        "hardest",
        f"Hardest {kind}",
        marks,
        captions=[f"The {data.judged_name} {kind} of least margin; mistakes in red"],
        help="Each is named by its true class, then by the class that f predicts. A row's margin is half the lead "
        "of its true class over the best rival: below 0, the row is wrong.",
        tab=f"Hardest {kind}",
    )


def _images(X: Floats, shape: tuple[int, int], hardest: Ints, left: Floats, top: Floats) -> list[dict[str, Any]]:
    pixels = X[:, -prod(shape) :]
    ink = (255 * pixels / pixels.max()).astype(np.uint8)
    boxes = np.column_stack([left + 0.2 / _ACROSS, left + 0.8 / _ACROSS, top - 0.72 / _DOWN, top])
    return [
        mark("raster", values=Each(ink[rows]), columns=shape[1], colors=["paper", "text"], box=box.tolist())
        for rows, box in zip(hardest.T, boxes, strict=True)
    ]
