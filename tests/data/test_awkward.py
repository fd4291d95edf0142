"""Made-up tables in the shapes that real files have."""

import csv
import io
from pathlib import Path

import pandas as pd
import pytest

from deepboost.data.columns import profile_columns
from deepboost.data.encoding import TableEncoder
from deepboost.data.labels import known_labels
from deepboost.data.reading import TableError, inspect_table, read_table
from deepboost.data.writing import csv_bytes

FILES = Path(__file__).parent / "awkward"
FRUIT = ["days", "mass", "state"]


def read(name, **options):
    return read_table(FILES / name, **options)


@pytest.mark.parametrize(
    ("name", "columns", "rows"),
    [
        ("two-level-index.parquet", ["a", "b", "c", "label"], len(pd.read_parquet(FILES / "two-level-index.parquet"))),
        ("description-first.xlsx", FRUIT, 60),
        ("numeric-header.csv", [*map(str, range(400, 480, 10)), "label"], 60),
        ("words.tab", ["size", "skin", "state"], 40),
        ("numbers.tab", FRUIT, 120),
        ("two-headers.csv", ["ID", *FRUIT], 120),
        ("label-first-unnamed.data", ["column 1", "DAYS", "MASS"], 40),
        ("cp1251.csv", ["город", "вес", "класс"], 40),
        ("fruit.arff", FRUIT, 6),
        ("fruit.libsvm", ["label", "feature 1", "feature 2", "feature 3"], 20),
    ],
)
def test_names_and_rows(name, columns, rows):
    table = read(name)
    assert (list(table), len(table)) == (columns, rows)


@pytest.mark.parametrize("path", sorted(FILES.iterdir()), ids=lambda path: path.name)
def test_giving_what_was_decided_changes_nothing(path):
    reading = inspect_table(path, like=read("churn.csv") if "score" in path.name else None)
    again = read_table(path, types=reading.types, **reading.table.attrs["options"])
    pd.testing.assert_frame_equal(again, reading.table)


def test_merged_labels():
    assert read("merged-labels.xlsx")["state"].tolist() == ["green"] * 15 + ["ripe"] * 15


@pytest.mark.parametrize("name", ["row-names-with-gap.csv", "odd-id.csv"])
def test_keys_start_off(name):
    assert [profile.starts_on for profile in profile_columns(read(name))] == [False, True, True, True]


def test_units():
    table = read("units.csv")
    assert table["mass"].tolist()[:2] == [83.7, 18.8]
    assert "“g”" in table.attrs["notes"][0]
    with pytest.raises(TableError, match=r"“kg”.*“g” in training"):
        read_table(io.BytesIO(b"mass,days\n1.5 kg,3\n2 kg,4\n"), like=table)


def test_staff_are_born_in_the_past_and_na_is_a_region():
    table = read("staff.csv")
    assert pd.Timestamp("1966-01-31") in set(table["dob"])
    assert table["dob"].max().year < 2005
    assert set(table["region"]) == {"APAC", "EU", "NA"}
    assert read_table(io.BytesIO(b"region,zip\nNA,10001\n"), like=table).iloc[0].tolist() == ["NA", "10001"]


def test_a_download_keeps_the_files_own_cells():
    cells = inspect_table(FILES / "staff.csv", like=read("staff.csv")).cells
    written = (FILES / "staff.csv").read_text().splitlines()
    assert list(csv.reader(csv_bytes(cells).decode("utf-8-sig").splitlines())) == list(csv.reader(written))


@pytest.mark.parametrize("name", ["churn-score-small.csv", "churn-score-july.csv"])
def test_a_scored_file_takes_the_training_types(name):
    training = read("churn.csv")
    scored = read(name, like=training)
    assert scored.dtypes.map(lambda dtype: dtype.kind in "if").equals(
        training[scored.columns].dtypes.map(lambda dtype: dtype.kind in "if")
    )
    assert scored["signup"].equals(pd.to_datetime(pd.read_csv(FILES / name)["signup"], format="%d/%m/%Y"))
    assert not TableEncoder().fit(training[["dependents", "signup"]]).unknown_categories(scored)


@pytest.mark.parametrize(
    ("first", "second", "target", "unknown"),
    [
        ("churn.csv", "churn-score-other-labels.csv", "churned", "“Y”"),
        ("dots.data", "dots.test", "column 3", "“ripe.”"),
    ],
)
def test_unknown_labels_are_named(first, second, target, unknown):
    training = read(first)
    classes = training[target].dropna().unique()
    assert known_labels(training[target].str.upper(), classes).equals(training[target])
    with pytest.raises(TableError, match=unknown):
        known_labels(read(second, like=training)[target], classes)
