"""Clusters as the persistent peaks of the density: ToMATo (Chazal, Guibas, Oudot, Skraba 2013).

It is the Morse complex of the log density on the neighbour graph, simplified by persistence.
"""

import math

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import minimum_spanning_tree

from morse_atlas.core.analysis.distances import silhouettes
from morse_atlas.core.vectors.axes import AXES

_NEIGHBOURS = 40
# A density is that within the k-th neighbour's distance, and a peak must persist for z errors.
_WIDE_Z = 3.5  # With k the root of the count. It misses clusters of under k members.
_NARROW_K, _LEAST_K = 8, 3
_NARROW_Z = 6  # So small a k is noisy, and would cut long curves at the wide z.
_WELL_APART = 0.5  # A mean silhouette.


def peak_labels(distances: np.ndarray) -> np.ndarray:
    """Return the row of each point's peak, from a square matrix of positive distances.

    A narrow density replaces the wide one if it has more peaks, which lie better or well apart.
    """
    if (count := len(distances)) <= _LEAST_K:
        return np.zeros(count, int)
    others = distances + np.diag(np.full(count, np.inf))
    neighbours = np.argpartition(others, most := min(_NEIGHBOURS, count - 1), axis=1)[:, :most]
    lengths = np.take_along_axis(others, neighbours, axis=1)
    k = min(max(round(math.sqrt(count)), _LEAST_K), most)
    wide = _persistent_peaks(neighbours, lengths, k, _WIDE_Z)
    narrow = _persistent_peaks(
        neighbours, lengths, _NARROW_K if k > _NARROW_K else _LEAST_K, _NARROW_Z
    )
    if len({*narrow}) <= len({*wide}):
        return wide
    needed = min(silhouettes(distances, wide).mean(), _WELL_APART) if np.ptp(wide) else -1
    return narrow if silhouettes(distances, narrow).mean() > needed else wide


def _persistent_peaks(neighbours: np.ndarray, lengths: np.ndarray, k: int, z: float) -> np.ndarray:
    """Merge each peak that stands less than z errors above its saddle into the higher one."""
    radii, inner = np.log(np.sort(lengths, axis=1)[:, [k - 1, k // 2 - 1]]).T
    # The log density is -dimension * radii, and a difference of two has the error sqrt(2 / k).
    one_over_dimension = max(np.median(radii - inner) / math.log(k / (k // 2)), 1 / AXES)
    least_persistence = z * math.sqrt(2 / k) * one_over_dimension
    # An edge is no denser than its ends or its length allow, as in HDBSCAN. Among equals the
    # shortest comes first, so that a point follows its nearest denser neighbour.
    levels = np.maximum(np.maximum(radii[:, np.newaxis], radii[neighbours]), np.log(lengths))
    order = np.lexsort((lengths.ravel(), levels.ravel()))
    starts, ends = order // neighbours.shape[1], neighbours.ravel()[order]
    graph = csr_matrix((np.arange(len(order)) + 1.0, (starts, ends)), (len(radii),) * 2)
    edges = np.sort(minimum_spanning_tree(graph).data).astype(int) - 1
    peaks = np.arange(len(radii))
    for start, end, saddle in zip(
        starts[edges], ends[edges], levels.flat[order[edges]], strict=True
    ):
        higher, lower = sorted((peaks[start], peaks[end]), key=radii.__getitem__)
        # In many dimensions, one point that lies near the centre by chance can be a high peak.
        if (is_lower := peaks == lower).sum() < k // 2 or saddle - radii[lower] < least_persistence:
            peaks[is_lower] = higher
    return peaks
