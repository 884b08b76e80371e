"""Missing values are NaN everywhere in the package."""

from typing import Any

import numpy as np


def as_array(values: Any) -> np.ndarray:
    """Return an array that keeps its mask, which NumPy would drop from a Dask array."""
    return np.asanyarray(values.compute() if hasattr(values, "compute") else values)


def holes_as_nan(values: np.ndarray) -> np.ndarray:
    if not np.ma.is_masked(values):
        return np.asarray(values)
    return np.ma.filled(values.astype(np.result_type(values.dtype, np.float32)), np.nan)
