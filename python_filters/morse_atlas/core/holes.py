"""Missing values are NaN everywhere in the package."""

import numpy as np


def holes_as_nan(values: np.ndarray) -> np.ndarray:
    if not np.ma.is_masked(values):
        return np.asarray(values)
    return np.ma.filled(values.astype(np.result_type(values.dtype, np.float32)), np.nan)
