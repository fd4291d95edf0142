"""Reproduce Tables 1–3 of Deep Boosting (Cortes, Mohri and Syed, 2014). Run it again to resume."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from deepboost.data.samples import load_sample
from deepboost.study.paper import GRIDS, TABLES, paper_results
from deepboost.study.protocol import stream_protocol
from deepboost.study.running import finish

_HEADINGS = ("Data", "Algorithm", "Error, %", "Paper", "p", "Tree size", "Paper", "Trees", "Paper")


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(layout: str, *numbers: float) -> str:
    return "" if pd.isna(numbers[0]) else layout.format(*numbers)


def _lines(dataset: str, table: pd.DataFrame) -> list[str]:
    return [
        _line(
            dataset,
            str(algorithm),
            _cell("{:.2f} ± {:.2f}", 100 * row["error"], 100 * row["deviation"]),
            _cell("{:.2f} ± {:.2f}", 100 * row["paper_error"], 100 * row["paper_deviation"]),
            _cell("{:.3f}", row["p_value"]),
            *(_cell("{:.1f}", row[name]) for name in ("tree_size", "paper_tree_size", "trees", "paper_trees")),
        )
        for algorithm, row in table.iterrows()
    ]


def main(arguments: Sequence[str] | None = None) -> None:
    datasets = list(paper_results()["dataset"].unique())
    parser = argparse.ArgumentParser(prog="python -m deepboost.study", description=__doc__)
    parser.add_argument("--tables", nargs="+", type=int, choices=TABLES, default=list(TABLES))
    parser.add_argument("--datasets", nargs="+", choices=datasets, default=datasets)
    parser.add_argument("--thin", nargs="+", choices=datasets, default=[], help="sets to run on the thin grid")
    parser.add_argument("--seed", type=int, default=0, help="deals the folds")
    parser.add_argument("--jobs", type=int, help="the most threads (default: all cores)")
    parser.add_argument("--checkpoints", type=Path, default="deepboost-study", help="keeps the finished runs")
    options = parser.parse_args(arguments)
    try:
        for table in options.tables:
            lines = [
                f"## Table {table}: {TABLES[table]}",
                "",
                _line(*_HEADINGS),
                "|" + "---|" * len(_HEADINGS),
            ]
            for dataset in options.datasets:
                thin = dataset in options.thin and table != 1  # the grids differ only for trees
                stream = stream_protocol(
                    *load_sample(dataset),
                    table,
                    grid=GRIDS["thin" if thin else "full"],
                    seed=options.seed,
                    n_jobs=options.jobs,
                    checkpoints=options.checkpoints,
                )
                study = finish(stream, f"Table {table}, {dataset}", progress=True)
                lines += _lines(f"{dataset} (thin)" if thin else dataset, study.beside_paper(dataset))
            print(*lines, "", sep="\n", flush=True)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        print(f"Stopped. The same command resumes from {options.checkpoints}.", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
