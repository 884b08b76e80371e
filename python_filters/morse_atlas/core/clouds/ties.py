"""Equal rows and discrete values, which come from the recording and not from the shape."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.series import is_path
from morse_atlas.core.reporting import log

_ROWS_PER_LEVEL = 3  # A column is discrete if this many different rows share each of its values.
_MIN_LEVELS = 5  # Fewer values are separate layers, unless they are 1 apart.


def without_ties(data: Data, random: np.random.Generator) -> Data:
    """The data with discrete columns dithered and copied rows left out; itself if it has neither.

    Dithering spreads each value evenly over the interval that would be rounded to it.
    """
    rows = distinct_rows(data.points)
    distinct = data.points[rows]
    discrete = [axis for axis, column in enumerate(distinct.T) if _is_discrete(column)]
    all_discrete = 0 < len(discrete) == np.ptp(distinct, axis=0).astype(bool).sum()
    # If all columns are discrete, equal rows are a measure of the density.
    if len(rows) < len(data.points) and not (all_discrete or is_path(data)):
        log.info(f"The verdict counts equal rows once, which leaves {len(rows):,}.")
        data = Data(distinct, data.rows[rows], None if data.times is None else data.times[rows])
    if not discrete:
        return data
    log.info(f"The verdict spreads out the tied values of {len(discrete)} discrete coordinates.")
    points = data.points.copy()
    for axis, shares in zip(discrete, _even_shares(points[:, discrete], random).T, strict=True):
        points[:, axis] = _dithered(points[:, axis], shares)
    return replace(data, points=points)


def distinct_rows(points: np.ndarray) -> np.ndarray:
    """The first of each set of equal rows, in their order."""
    return np.sort(np.unique(points, axis=0, return_index=True)[1])


def _is_discrete(column: np.ndarray) -> bool:
    levels = np.unique(column)
    return 1 < len(levels) <= len(column) / _ROWS_PER_LEVEL and (
        len(levels) >= _MIN_LEVELS or np.diff(levels).min() == 1
    )


def _even_shares(tied: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Where in its cell each row goes, from 0 to 1 along each axis.

    Random places would add sampling holes. So the rows of a cell follow a low-discrepancy sequence,
    the Kronecker sequence of the generalized golden ratio, from a random start.
    """
    _, cells, counts = np.unique(tied, axis=0, return_inverse=True, return_counts=True)
    cells, axes = cells.ravel(), tied.shape[1]
    ranks = np.argsort(np.argsort(cells, kind="stable"))
    ratio = brentq(lambda x: x - (1 + x) ** (1 / (axes + 1)), 1, 2)
    steps = ratio ** -np.arange(1.0, axes + 1)
    return (random.random((len(counts), axes))[cells] + np.outer(ranks, steps)) % 1


def _dithered(column: np.ndarray, shares: np.ndarray) -> np.ndarray:
    levels, numbers = np.unique(column, return_inverse=True)
    steps = np.pad(np.diff(levels), 1, "reflect")
    # A step far longer than both of its neighbours is a real gap, and stays open.
    beside = np.pad(steps, 1)
    steps = np.minimum(steps, 2 * np.maximum(beside[:-2], beside[2:]))
    return column + (shares * steps[numbers + 1] - (1 - shares) * steps[numbers]) / 2
