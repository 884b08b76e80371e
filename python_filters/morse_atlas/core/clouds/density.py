"""Density thresholding, the baseline that de-noising is measured against."""

import numpy as np

from morse_atlas.core.clouds.cloud import Cloud, Data
from morse_atlas.core.clouds.frames import frame_for
from morse_atlas.core.clouds.settings import DensitySettings
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.threads import threaded_map

_DISTANCES_PER_TASK = 2**21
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
    if points.shape[1] <= _TREE_DIMENSIONS:
        from scipy.spatial import KDTree

        tree, size = KDTree(points), _DISTANCES_PER_TASK // (rank + 1)

        def measure(batch: np.ndarray) -> np.ndarray:
            return tree.query(batch, [rank + 1])[0][:, 0]
    else:
        squares, size = np.einsum("ij,ij->i", points, points), _DISTANCES_PER_TASK // len(points)

        def measure(batch: np.ndarray) -> np.ndarray:
            squared = (-2 * batch) @ points.T
            squared += squares
            squared.partition(rank, axis=1)
            return np.sqrt((squared[:, rank] + np.einsum("ij,ij->i", batch, batch)).clip(min=0))

    batches = np.array_split(points, -(-len(points) // max(size, 1)))
    distances = []
    for part in threaded_map(measure, batches):
        distances.append(part)
        progress("Finding neighbours", len(distances), len(batches))
    return np.concatenate(distances)
