"""Which columns each learner sees, and in what form."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from deepboost.arrays import Array, Ints
from deepboost.two_learner.learners import DROP
from deepboost.two_learner.regressor import FLOAT_TABLE, PreparedRegressor


def resolve_views(views: Any, n_columns: int, names: Array | None) -> tuple[Ints, Ints]:
    """Check the `views` parameter, and turn it into column positions."""
    pair = (None, None) if views is None else views
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError(f"views must be a pair: the columns for g and the columns for h, not {views!r}.")
    g, h = (_positions(view, n_columns, names) for view in pair)
    if len(g) == 0 or len(h) == 0:
        raise ValueError("A view needs at least one column. To use one learner alone, make the other 'drop'.")
    return g, h


def _positions(view: Any, n_columns: int, names: Array | None) -> Ints:
    everything = np.arange(n_columns)
    if view is None:
        return everything
    columns = everything[view] if isinstance(view, slice) else np.ravel(view)
    if len(columns) == 0:
        return everything[:0]
    if all(isinstance(column, str) for column in columns):
        if names is None:
            raise ValueError("Views can name columns only when X is a data frame with string column names.")
        positions = pd.Index(names).get_indexer(pd.Index(columns))
        if (positions < 0).any():
            raise ValueError(f"A view names columns that X does not have: {columns[positions < 0].tolist()}.")
        return everything[positions]
    try:
        return np.asarray(everything[columns])
    except IndexError as error:
        raise ValueError(f"The view {view!r} does not fit the {n_columns} columns of X: {error}.") from error


def select(table: pd.DataFrame | Array, columns: Ints, learner: Any) -> Any:
    """A learner's view. A frame stays a frame for the user's learners, which may want names or text."""
    if learner == DROP:
        return np.empty((len(table), 0))
    if not isinstance(table, pd.DataFrame):
        return table.take(columns, axis=1)
    view = table.iloc[:, columns]
    if not isinstance(learner, PreparedRegressor):
        return view
    text = [name for name, dtype in view.dtypes.items() if isinstance(dtype, pd.StringDtype)]
    if text:
        raise ValueError(f"{learner!r} needs numbers, but these columns hold text: {text}. Encode them first.")
    return check_array(view, input_name="X", **FLOAT_TABLE)
