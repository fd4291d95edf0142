"""All that a scene depends on."""

from dataclasses import dataclass, replace
from typing import Any, Self

from deepboost.analysis.dataset import Dataset
from deepboost.analysis.problem import REFUSALS, Problem
from deepboost.analysis.tree_run import TreeRun, fit_trees
from deepboost.estimators import BaseDeepBoost, DeepBoostClassifier, DeepBoostGammaClassifier
from deepboost.views.settings.table import DATA_SETTINGS, READING_SETTINGS, Settings
from deepboost.views.sources.drawing import read_drawing
from deepboost.views.sources.tables import Table, drawn_table, shipped_table, split, uploaded_table
from deepboost.views.sources.upload import Upload


def estimator_for(settings: Settings) -> BaseDeepBoost:
    shared = {name: getattr(settings, name) for name in ("loss", "families", "max_depth", "max_iter", "step")}
    if settings.algorithm == "gamma":
        return DeepBoostGammaClassifier(settings.gamma, calibrate=False, **shared)
    return DeepBoostClassifier(settings.lam, settings.beta, **shared)


@dataclass(frozen=True)
class Subject:
    """The settings, and the table that the viewer has uploaded, if any."""

    settings: Settings
    upload: Upload | None = None

    def changed(self, **changes: Any) -> Self:
        if changes.keys() & {"side_a", "side_b"} and "data" not in changes:
            # Written out, so that a class taken off one side is left out, and does not join "the rest".
            changes = dict(zip(("side_a", "side_b"), self.sides, strict=True)) | changes
        return replace(self, settings=self.settings.changed(**changes))

    @property
    def held_upload(self) -> Upload | None:
        """The viewer's table, unless the settings name another."""
        return self.upload if self.upload and self.settings.table in ("", self.upload.fingerprint) else None

    @property
    def lacks_table(self) -> bool:
        return self.settings.data == "upload" and not self.held_upload

    def table(self, n_classes: int = 2) -> Table:
        """`n_classes` is for the generators."""
        settings = self.settings
        if settings.data == "drawn":
            return drawn_table(read_drawing(settings.points))
        if settings.data != "upload":
            return shipped_table(settings, n_classes)
        return uploaded_table(self.read_upload, settings)

    @property
    def read_upload(self) -> Upload:
        """The viewer's table, read as the link says."""
        if self.held_upload:
            return self.held_upload.as_read_by(self.settings)
        if self.settings.table:
            raise Problem("This run needs an uploaded table, which the server does not hold. Upload the same file.")
        raise Problem("There is no table yet. Upload one, or choose other data.")

    @property
    def sides(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The positions of the classes on each side, as far as they can be told."""
        try:
            table = self.table()
            these, those = (tuple(map(table.classes.index, side)) for side in table.sides(self.settings))
        except REFUSALS:
            return self.settings.side_a, self.settings.side_b
        return these, those

    @property
    def data(self) -> Dataset:
        """The rows, as two sides."""
        return split(self.table(), self.settings)

    @property
    def data_key(self) -> Settings:
        """Equal for equal rows, also once the rows themselves have left the cache."""
        key = self.settings.only(*DATA_SETTINGS)
        table = self.held_upload.fingerprint if key.data == "upload" and self.held_upload else ""
        if self.held_upload and not key.table:
            key = replace(key, **{name: getattr(self.held_upload.file.options, name) for name in READING_SETTINGS})
        return replace(key, table=table, points=key.points if key.data == "drawn" else "")

    def run_of(self, model: Settings) -> TreeRun:
        """Any model's run on these rows."""
        return fit_trees(self.data, estimator_for(model.model()))

    @property
    def run(self) -> TreeRun:
        return self.run_of(self.settings)

    @property
    def adaboost(self) -> TreeRun:
        return self.run_of(self.settings.changed(lam=0.0, beta=0.0, loss="exponential"))
