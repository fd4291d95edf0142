"""Names for the array types that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Bits = NDArray[np.uint64]  # 64 rows a word, row 0 in the lowest bit
Array = NDArray[Any]
Matrix = Any  # rows × features: an array of float32 or float64, or a SciPy sparse matrix in CSR form
