"""Random and farthest-point sampling."""

import numpy as np

from morse_atlas.core.kernels import kernel

# Automatic choices and hole-free replays look at no more rows than this.
SAMPLE_SIZE = 2000


def random_rows(total: int, count: int, random: np.random.Generator) -> np.ndarray:
    """At most `count` rows, in random order, so that any first few are a sample too."""
    return random.choice(total, min(count, total), replace=False)


def sample_of(points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return points[random_rows(len(points), SAMPLE_SIZE, random)]


@kernel
def farthest_rows(points: np.ndarray, count: int, spacing: float = -1.0) -> np.ndarray:
    """Farthest-point sampling from row 0, up to `count` rows or a covering radius of `spacing`."""
    rows = np.zeros(min(count, len(points)), np.int64)
    nearest = np.full(len(points), np.inf)
    for found in range(1, len(rows)):
        last = rows[found - 1]
        for row in range(len(points)):
            squared = 0.0
            for axis in range(points.shape[1]):
                squared += (points[row, axis] - points[last, axis]) ** 2
            nearest[row] = min(nearest[row], squared)
        nearest[last] = -1  # Among identical points, never the same row twice.
        rows[found] = nearest.argmax()
        if np.sqrt(nearest[rows[found]]) <= spacing:
            return rows[:found]
    return rows
