"""A second table, with the model's predictions beside its own columns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from deepboost.explorer.memory import remembered
from deepboost.explorer.own_data.upload import Upload
from deepboost.explorer.runs import Run


@dataclass(frozen=True)
class Scored:
    frame: pd.DataFrame

    @property
    def nbytes(self) -> int:
        return 8 * self.frame.size


@remembered
def scored(run: Run, upload: Upload) -> Scored:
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
    return Scored(frame)
