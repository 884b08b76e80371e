"""Every member's nearest others, exactly: matrix products in tiles, and a running selection."""

import numpy as np

from morse_atlas.core.kernels import kernel
from morse_atlas.core.reporting import progress
from morse_atlas.core.threads import one_blas_thread, threaded_map

_TILE_ROWS, _TILE_COLUMNS = 512, 1024  # Their products stay in the cache.


@kernel
def _keep_nearest(
    products: np.ndarray,
    squares: np.ndarray,
    first_row: int,
    first_column: int,
    distances: np.ndarray,
    neighbours: np.ndarray,
) -> None:
    """Insert a tile's candidates into each row's sorted squared distances."""
    for row in range(first_row, first_row + len(products)):
        best, found, own = distances[row], neighbours[row], products[row - first_row]
        for k in range(len(own)):
            other = first_column + k
            distance = squares[row] + squares[other] - np.float32(2) * own[k]
            if distance < best[-1] and other != row:
                place = len(best) - 1
                while place and best[place - 1] > distance:
                    best[place], found[place] = best[place - 1], found[place - 1]
                    place -= 1
                best[place], found[place] = distance, other


def nearest_others(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For centred float32 points, the distances to their nearest others and their rows, in order.

    scikit-learn's search is slower, as it works in float64, and takes a second to import.
    """
    distances = np.full((len(points), count), np.inf, np.float32)
    neighbours = np.zeros((len(points), count), np.uint32)
    squares = np.einsum("ij,ij->i", points, points)

    def search(row: int) -> int:
        for column in range(0, len(points), _TILE_COLUMNS):
            products = points[row : row + _TILE_ROWS] @ points[column : column + _TILE_COLUMNS].T
            _keep_nearest(products, squares, row, column, distances, neighbours)
        return row

    with one_blas_thread():  # Each thread has tiles of its own.
        for done in threaded_map(search, range(0, len(points), _TILE_ROWS)):
            progress("Finding neighbours", done, len(points))
    return np.sqrt(distances.clip(min=0)), neighbours
