"""The studies that the page offers, each remembered under just the settings that it depends on."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from deepboost.data.encoding import TableEncoder
from deepboost.explorer.compare.jobs import Job, plan
from deepboost.explorer.memory import remembered
from deepboost.explorer.runs import estimator_for
from deepboost.explorer.settings import MODEL_SETTINGS, Settings
from deepboost.explorer.sources import Dataset, Table, split
from deepboost.study import (
    GRIDS,
    NestedStudy,
    ProtocolStudy,
    Sweep,
    stream_nested_sweep,
    stream_protocol,
    stream_sweep,
)
from deepboost.study.folds import expand
from deepboost.study.paper import N_RUNS, algorithms

VALUES: dict[str, Sequence[float]] = {
    "lam": (0, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2),
    "beta": (0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.5),
    "gamma": (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5),
    "max_depth": (1, 2, 3, 4, 5, 6),
}
SWEPT = {"map": ("lam", "beta"), "gamma": ("gamma",), "depth": ("max_depth",)}
OWN_SETTINGS = {"deepboost": ("lam", "beta"), "gamma": ("gamma",)}


def grid_of(settings: Settings) -> Mapping[str, Sequence[float]]:
    if settings.compare_view == "depth" and settings.families == "stumps":
        return {"max_depth": (1, 2)}
    return {name: VALUES[name] for name in SWEPT[settings.compare_view]}


def swept_model(settings: Settings) -> Settings:
    """What a sweep holds fixed. The map is always of DeepBoost, and the γ curve of DeepBoost-γ."""
    swept = SWEPT[settings.compare_view]
    settings = settings.changed(**{name: getattr(settings, name) for name in swept})
    unused = {"lam", "beta", "gamma"} - set(OWN_SETTINGS[settings.algorithm])
    return settings.only("compare_view", "folds", "seed", *(set(MODEL_SETTINGS) - unused - set(swept)))


def sweep_job(data: Dataset, settings: Settings) -> Job[Sweep]:
    return _sweep_job(data, swept_model(settings), False)


def nested_job(data: Dataset, settings: Settings) -> Job[NestedStudy]:
    return _sweep_job(data, swept_model(settings), True)


@remembered
def _sweep_job(data: Dataset, settings: Settings, nested: bool) -> Job[Any]:
    model, grid, folds = estimator_for(settings), grid_of(settings), settings.folds
    labels = np.array(data.classes, object)[data.y]  # by name, for the message about a class that is too small
    stream: Any = stream_nested_sweep if nested else stream_sweep
    start = partial(stream, model, data.X, labels, grid, folds=folds, seed=settings.seed)
    fits = math.prod(map(len, grid.values())) * folds * (folds if nested else 1)
    return plan(start, model, data.X.shape, fits, folds + 3 * nested)


def protocol_job(table: Table, settings: Settings) -> Job[ProtocolStudy]:
    return _protocol_job(table, settings.only("side_a", "side_b", "seed", "paper_table"))


@remembered
def _protocol_job(table: Table, settings: Settings) -> Job[ProtocolStudy]:
    """The protocol has test folds of its own, so it takes every labelled row."""
    number, labels = int(settings.paper_table), table.binary_labels(settings)
    kept, columns = labels.notna().to_numpy(), algorithms(number, GRIDS["full"])
    features = table.features if kept.all() else table.features[kept]
    start = partial(stream_protocol, features, labels[kept], number, seed=settings.seed, transformer=TableEncoder())
    fits = N_RUNS * sum(len(expand(*column)) for column in columns.values())
    width = split(table, settings).X.shape[1]
    return plan(start, columns["DeepBoost"][0], (len(features), width), fits, 4)
