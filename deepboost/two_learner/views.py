"""Which columns each learner sees, and in what form."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from deepboost.arrays import Array, Bools, Ints
from deepboost.data.encoding import TableEncoder
from deepboost.features import fit_encoder, to_matrix
from deepboost.inputs import take_rows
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


def view_encoder(table: Any, columns: Ints, learner: Any) -> TableEncoder | None:
    """For a built-in learner whose view holds categories, text or times."""
    is_needed = isinstance(table, pd.DataFrame) and isinstance(learner, PreparedRegressor)
    return fit_encoder(table.iloc[:, columns]) if is_needed else None


def select(table: Any, columns: Ints, learner: Any, encoder: TableEncoder | None) -> Any:
    """A learner's view. A frame stays a frame for the user's learners, which may want names or text."""
    if learner == DROP:
        return np.empty((table.shape[0], 0))
    if isinstance(table, pd.DataFrame):
        view: Any = table.iloc[:, columns]
        if not isinstance(learner, PreparedRegressor):
            return view
    else:
        view = table[:, columns] if isinstance(table, np.ndarray) else table[:, columns].toarray()
    layout = {} if isinstance(learner, PreparedRegressor) else {"order": "C"}
    return check_array(to_matrix(view, encoder), input_name="X", **(FLOAT_TABLE | layout))


def rows_of(view: Any, which: Bools) -> Any:
    """Some rows of a view, stored as the view is."""
    is_by_column = isinstance(view, np.ndarray) and view.flags.f_contiguous
    return view.T.compress(which, axis=1).T if is_by_column else take_rows(view, which)


def row_hashes(views: list[Any]) -> Array:
    """A number for each row, the same for rows that look the same to both learners."""
    frames = (pd.DataFrame(view) for view in views if view.shape[1])
    # Cells of a user's learner may be lists or images, which hash only as text.
    plain = (frame.astype(str) if (frame.dtypes == np.dtype(object)).any() else frame for frame in frames)
    return np.asarray(sum(pd.util.hash_pandas_object(frame, index=False).to_numpy() for frame in plain))
