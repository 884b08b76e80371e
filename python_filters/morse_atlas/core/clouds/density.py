"""Density thresholding, the baseline that de-noising is measured against."""

import numpy as np

from morse_atlas.core.clouds.cloud import Cloud, Data
from morse_atlas.core.clouds.frames import frame_for
from morse_atlas.core.clouds.settings import DensitySettings
from morse_atlas.core.reporting import log, progress

_NEIGHBOURS_PER_BATCH = 2**19
_TREE_DIMENSIONS = 5  # Above this, a k-d tree visits most points anyway.


def thresholded(data: Data, settings: DensitySettings) -> Cloud:
    if settings.neighbours >= len(data.points):
        log.warning(
            f"neighbours is {settings.neighbours:,}, but a point has only"
            f" {len(data.points) - 1:,}; all of them are used."
        )
    rows = densest_rows(frame_for(data.points, settings).enter(data.points), settings)
    return Cloud(data, data.points[rows], data.rows[rows], settings)


def densest_rows(points: np.ndarray, settings: DensitySettings) -> np.ndarray:
    """The rows of the centred points whose k-th nearest neighbour is closest, in their order."""
    reach = _neighbour_distances(points, min(settings.neighbours, len(points) - 1))
    count = max(round(len(points) * settings.percent / 100), 1)
    return np.sort(np.argsort(reach, kind="stable")[:count])


def _neighbour_distances(points: np.ndarray, rank: int) -> np.ndarray:
    """From each point to its rank-th nearest neighbour; the point itself is the 0th."""
    from sklearn.neighbors import NearestNeighbors

    algorithm = "kd_tree" if points.shape[1] <= _TREE_DIMENSIONS else "brute"
    index = NearestNeighbors(n_neighbors=rank + 1, algorithm=algorithm).fit(points)
    size, distances = max(_NEIGHBOURS_PER_BATCH // (rank + 1), 1), np.empty(len(points))
    for start in range(0, len(points), size):
        progress("Finding neighbours", start, len(points))
        distances[start : start + size] = index.kneighbors(points[start : start + size])[0][:, -1]
    return distances
