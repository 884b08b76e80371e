"""Clusters as the finest branches of the single-linkage tree that significant gaps set apart.

The null hypothesis is a line of uniformly random points, which has the widest gaps of any even
continuum. Each gap is judged by the members beside it, so distant ones do not matter.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from morse_atlas.core.analysis.distances import distances_between

_LEVEL = 0.005
_MIN_MEMBERS = 3
_NEAREST = 30  # Of each branch. More would reach around the bends of a curve.
_NOISE_VARIANCE = 4  # In medians; about Gavish and Donoho's (2014) threshold for such matrices.


def branch_labels(distances: np.ndarray) -> np.ndarray:
    """From a square matrix: a number for the core of each cluster, and -1 for the other points."""
    count = len(distances)
    labels, branches = np.full(count, -1), {row: np.array([row]) for row in range(count)}
    tree = linkage(squareform(distances, checks=False), "single")
    for node, children in enumerate(tree[:, :2].astype(int).tolist(), count):
        pair = [branches.pop(child) for child in children]
        branches[node] = np.concatenate(pair)
        is_new = [labels[rows].max() < 0 for rows in pair]
        if min(map(len, pair)) < _MIN_MEMBERS or not any(is_new):
            continue
        both, *each = _gap_p_values(distances, *_beside_gap(distances, labels, *pair))
        # Bonferroni's bound allows for all the places where a gap could be. A dense branch must
        # not vouch for a few points that are close by chance, so a new one is also judged alone.
        if both * count < _LEVEL and max(np.compress(is_new, each)) * count < 1:
            for rows in (rows for rows, new in zip(pair, is_new, strict=True) if new):
                labels[rows] = rows[0]
    return labels


def _beside_gap(distances: np.ndarray, labels: np.ndarray, *pair: np.ndarray) -> list[np.ndarray]:
    """Of each branch, the points nearest its end of the gap, from no more than one cluster."""
    between, found = distances[np.ix_(*pair)], []
    for rows, end in zip(pair, np.unravel_index(between.argmin(), between.shape), strict=True):
        rows = rows[np.argsort(distances[rows[end], rows])]
        own = labels[rows]
        found.append(rows[(own < 0) | (own == own[np.argmax(own >= 0)])][:_NEAREST])
    return found


def _gap_p_values(distances: np.ndarray, first: np.ndarray, second: np.ndarray) -> list[float]:
    """The chance of such a gap in a Poisson process, beside both sides' spacings and each one's."""
    rows, size = np.append(first, second), len(first)
    near = _without_noise(distances[np.ix_(rows, rows)])
    if not (gap := min(near[:size, size:].min(), distances[np.ix_(first, second)].min())):
        return [1, 1, 1]
    sides = [_spacings(within, gap) for within in (near[:size, :size], near[size:, size:])]
    return [(length / (length + gap)) ** count for count, length in [np.sum(sides, 0), *sides]]


def _without_noise(distances: np.ndarray) -> np.ndarray:
    """The distances along those principal axes of the points that stand above the median one."""
    gram = -0.5 * distances**2
    gram -= gram.mean(axis=0)
    variances, axes = np.linalg.eigh(gram - gram.mean(axis=1, keepdims=True))
    is_kept = variances > _NOISE_VARIANCE * np.median(variances[1:].clip(0))
    return distances_between(axes * np.sqrt(variances.clip(0)) * is_kept)


def _spacings(within: np.ndarray, gap: float) -> tuple[int, float]:
    """How many spacings lie within the gap's width of a side's median point, and their length."""
    is_near = within < gap
    around = is_near[np.argsort(is_near.sum(axis=1))[len(within) // 2]]
    return around.sum() - 1, within[np.ix_(around, around)].max()
