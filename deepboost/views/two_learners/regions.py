"""The decision regions of f, g and h, for rows that are points in a plane."""

from dataclasses import replace

import numpy as np

from deepboost.analysis.two_learner.run import TwoLearnerRun
from deepboost.player.channels import Each
from deepboost.player.scene import Panel, mark
from deepboost.player.words import shortened
from deepboost.views.figures.ground import Ground
from deepboost.views.two_learners.classes import colours_of

SIDE = 64  # cells along f's map; g's and h's have half as many
_F_WIDTH = 0.66
_BOXES = {
    "f, the sum so far": (0, _F_WIDTH, 0, 1),
    "tree g": (_F_WIDTH + 0.01, 1, 0.507, 1),
    "ridge h": (_F_WIDTH + 0.01, 1, 0, 0.493),
}


def regions_panel(run: TwoLearnerRun, ground: Ground) -> Panel:
    """f's map, and beside it g's and h's at half the size."""
    (left, right), (bottom, top) = ground.x.range, ground.y.range
    width, height, shares = right - left, top - bottom, (np.arange(SIDE) + 0.5) / SIDE
    cells = np.stack(np.meshgrid(left + width * shares, top - height * shares), axis=-1).reshape(-1, 2)
    coarse = np.arange(SIDE**2).reshape(SIDE, SIDE)[::2, ::2].ravel()
    maps = zip(
        *(
            [run.model.classify(v).astype(np.uint8) for v in (f, g.take(coarse, 0), h.take(coarse, 0))]
            for f, g, h in run.stages(cells)
        ),
        strict=True,
    )
    shown = [Each(run.frames > 0), *[run.n_rounds > 0] * 2]  # where a function is 0, it points to no class
    marks = []
    for (name, box), values, columns, show in zip(
        _BOXES.items(), maps, (SIDE, SIDE // 2, SIDE // 2), shown, strict=True
    ):
        marks += [
            mark(
                "raster",
                values=Each(np.array(values)),
                columns=columns,
                colors=colours_of(run.data),
                indexed=True,
                smooth=True,
                box=box,
                opacity=0.3 if columns == SIDE else 0.55,
                show=show,
            ),
            mark("label", x=box[0], y=box[3], dx=0.3, text=name, align="left", bold=True, dy=0.7),
        ]
    scaled = replace(ground, places=(ground.places - [left, bottom]) / [width / _F_WIDTH, height])
    across, up = (shortened(axis.label, 16) for axis in (ground.x, ground.y))
    return Panel(
        "regions",
        "Decision regions",
        [*marks, *scaled.points(run.data, radius=2.6)],
        captions=[f"Across: {across}. Up: {up}. {ground.note}"],
        help="The class that each function points to, over the same part of the plane. g is this round's depth-3 "
        "tree, so its regions are boxes; h is this round's ridge regression, so its borders are straight. Each is "
        "weak alone, because it aims only at what is still wrong. f is the sum of every εg + δh so far, with the "
        "training rows on top.",
    )
