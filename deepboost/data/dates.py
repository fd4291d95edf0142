"""Read a column of dates, all in one format."""

import pandas as pd
import pyarrow as pa

from deepboost.data.cells import TextColumn, matches
from deepboost.data.limits import TableError

DATE_LIKE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ]\d\d(?:\d\d)?|[A-Za-z]{3,9} \d\d?, \d{4})(?:[ T]\d\d?:\d\d.*)?"
)
_DAYS = (
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def to_dates(column: TextColumn) -> pd.Series:
    """Dates in the format that fits most cells, and NaT where it does not fit. Offsets become UTC."""
    encoded = column.cells.dictionary_encode()
    spellings = encoded.dictionary.to_pandas().where(matches(encoded.dictionary, DATE_LIKE).to_pandas())
    sample = spellings.dropna().head(20)
    days = [day for day in _DAYS if pd.to_datetime(sample, format=day, exact=False, errors="coerce").count()]
    # Spreadsheets leave out a time of midnight, so one column can hold several forms of time.
    readings = [_parse(spellings, [day + time for time in _TIMES]) for day in days]
    if matches(encoded.dictionary, r"\d{4}-.*").true_count or not readings:
        readings.append(_parse(spellings, ["ISO8601"]))
    best = max(readings, key=lambda reading: reading.count())
    for rival in readings:
        if rival.count() == best.count() and not rival.equals(best):
            differs = pa.array(rival.ne(best) & best.notna()).take(encoded.indices)
            raise TableError(
                f"{column.cite_first(differs)}, and no date in it shows whether the day or the month "
                "comes first. Write the dates year first, as in 2024-01-31."
            )
    return pd.Series(pa.array(best).take(encoded.indices).to_pandas())


def _parse(spellings: pd.Series, formats: list[str]) -> pd.Series:
    dates = pd.Series(pd.NaT, index=spellings.index, dtype="datetime64[us]")
    for form in formats:
        parsed = pd.to_datetime(spellings[dates.isna()], format=form, errors="coerce", utc=True)
        dates = dates.fillna(parsed.dt.tz_localize(None).dt.as_unit("us"))
    return dates
