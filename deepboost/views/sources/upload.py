"""An uploaded table, and what the settings choose from it."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from deepboost.analysis.problem import Problem
from deepboost.data.columns import ColumnProfile, guess_target, profile_columns, why_not_classes
from deepboost.data.limits import quoted
from deepboost.data.reading import read_table
from deepboost.views.settings.table import Settings


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    fingerprint: str
    frame: pd.DataFrame

    @classmethod
    def read(cls, name: str, content: bytes) -> "Upload":
        return cls(name, hashlib.sha256(content).hexdigest()[:24], read_table(io.BytesIO(content)))

    @property
    def nbytes(self) -> int:
        return 8 * self.frame.size

    @cached_property
    def columns(self) -> list[ColumnProfile]:
        return profile_columns(self.frame)

    @cached_property
    def guess(self) -> int:
        """The likeliest target; failing that, the last column that could be one; failing that, the last."""
        name = guess_target(self.frame, self.columns)
        possible = [k for k, column in enumerate(self.columns) if not self.objection(k)]
        likely = [k for k in possible if self.columns[k].name == name]
        return (likely or possible or [len(self.columns) - 1])[-1]

    def objection(self, target: int) -> str | None:
        return why_not_classes(self.columns[target], self.frame.iloc[:, target])

    def target(self, settings: Settings) -> int:
        return self.guess if settings.target < 0 else settings.target

    def features(self, settings: Settings) -> list[int]:
        target, switched = self.target(settings), set(settings.switched)
        return [k for k, each in enumerate(self.columns) if k != target and each.starts_on != (k in switched)]

    def chosen(self, settings: Settings) -> tuple[list[str], str]:
        """The names of the features and of the target, if a model can learn from them."""
        target = self.target(settings)
        if target >= len(self.columns):
            raise Problem("This table has no such target column. Choose one on the Data page.")
        name = self.columns[target].name
        if objection := self.objection(target):
            advice = "Choose another." if not self.objection(self.guess) else "Nor can any other column."
            raise Problem(f"{quoted(name)} cannot be the target: {objection}. {advice}")
        features = [self.columns[k].name for k in self.features(settings)]
        if not features:
            raise Problem(f"No column but the target, {quoted(name)}, is left to learn from.")
        return features, name

    def code(self, features: list[str], target: str) -> str:
        return (
            "from deepboost import read_table\nfrom deepboost.data.labels import class_labels\n\n"
            f"table = read_table({self.name!r})\nX = table[{features!r}]\ny = class_labels(table[{target!r}])"
        )
