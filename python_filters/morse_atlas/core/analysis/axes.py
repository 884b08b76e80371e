"""Principal components in NumPy alone, quick enough to take for every track of a map."""

import numpy as np

_ROUND_OFF = 1e-10  # Of the largest variance.


def principal_components(points: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The leading axes as columns, and the sum of squares along each axis that has any."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    is_wide = centred.shape[1] > len(centred)
    squares, vectors = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    squares = squares[squares > _ROUND_OFF * squares[-1]][::-1]
    vectors = vectors[:, ::-1][:, : min(most, len(squares))]
    return centred.T @ vectors / np.sqrt(squares[:most]) if is_wide else vectors, squares
