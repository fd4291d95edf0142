"""Sweeps over parameters, honest estimates for what they choose, and the experiments of *Deep Boosting*."""

from deepboost.study.nested import NestedStudy, nested_sweep, stream_nested_sweep
from deepboost.study.paper import GRIDS, TABLES, Grid, paper_results
from deepboost.study.protocol import ProtocolStudy, run_protocol, stream_protocol
from deepboost.study.sweeps import Sweep, stream_sweep, sweep

__all__ = [
    "GRIDS",
    "TABLES",
    "Grid",
    "NestedStudy",
    "ProtocolStudy",
    "Sweep",
    "nested_sweep",
    "paper_results",
    "run_protocol",
    "stream_nested_sweep",
    "stream_protocol",
    "stream_sweep",
    "sweep",
]
