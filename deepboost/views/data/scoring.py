"""A second table, with the model's predictions beside its own columns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from deepboost.analysis.cache import cached
from deepboost.analysis.tree_run import TreeRun
from deepboost.data.cells import name_key
from deepboost.data.labels import class_labels, value_name
from deepboost.data.limits import quoted
from deepboost.data.splits import two_sides
from deepboost.player.words import counted
from deepboost.views.settings.table import Settings
from deepboost.views.sources.tables import Table
from deepboost.views.sources.upload import Upload


@dataclass(frozen=True)
class Scored:
    frame: pd.DataFrame
    warnings: list[str]  # plain text

    @property
    def nbytes(self) -> int:
        return 8 * self.frame.size


@cached
def scored(run: TreeRun, upload: Upload) -> Scored:
    """The new columns come first, and take an underscore until their names are free."""
    X, classes = run.data.encoder.transform(upload.frame), run.data.classes
    results: dict[str, Any] = {
        "prediction": pd.Index(classes)[run.model.predict(X)],
        f"probability of {classes[1]}": run.model.predict_proba(X)[:, 1],
    }
    frame = upload.frame.copy(deep=False)
    for position, (name, values) in enumerate(results.items()):
        while name in frame.columns:
            name += "_"
        frame.insert(position, name, values)
    return Scored(frame, _unknowns(run, upload))


def _unknowns(run: TreeRun, upload: Upload) -> list[str]:
    return [
        f"Column {quoted(name)} has a category that the model does not know, such as "
        f"{quoted(value_name(cells.iloc[0]))}, in {counted(len(cells), 'row')}. It counts as none of the known ones."
        for name, cells in run.data.encoder.unknown_categories(upload.frame).items()
    ]


def error_report(table: Table, settings: Settings, upload: Upload, scores: Scored) -> str:
    """How often the predictions are wrong, if the file has the target's column too."""
    columns = {name_key(name): name for name in upload.frame.columns}
    if (target := columns.get(name_key(str(table.labels.name)))) is None:
        return ""
    labels, known = class_labels(upload.frame[target]), {name_key(name): name for name in table.classes}
    as_known = {label: known.get(name_key(label)) for label in labels.dropna().unique()}
    truth = two_sides(labels.map(as_known), *table.sides(settings))
    wrong = (scores.frame.iloc[:, 0] != truth)[truth.notna()]
    return f"It errs on {wrong.mean():.1%} of the {counted(len(wrong), 'labelled row')}." if len(wrong) else ""
