"""The splits of a density cluster tree that an even continuum would not show.

The tree is that of robust single linkage (Chaudhuri and Dasgupta 2010), as in HDBSCAN. At level r,
a point exists if it has k neighbours within r, and is linked to the points within r.
"""

import math
from typing import NamedTuple

import numpy as np

_LEVEL = 0.02
_POINTS_PER_NEIGHBOUR = 20
_MOST_NEIGHBOURS = 5


class Split(NamedTuple):
    """The rows of two branches just before they meet."""

    first: np.ndarray
    second: np.ndarray


def significant_splits(distances: np.ndarray) -> list[Split]:
    """From the widest gap to the narrowest, for a square matrix of distances."""
    count = len(distances)
    neighbours = int(np.clip(count // _POINTS_PER_NEIGHBOUR, 1, _MOST_NEIGHBOURS))
    ordered = np.sort(distances, axis=1)
    cores = ordered[:, neighbours]
    reach = np.maximum(distances, np.maximum.outer(cores, cores))
    branch_of, branches = np.arange(count), {row: np.array([row]) for row in range(count)}
    is_divided, splits = np.zeros(count, bool), []
    for level, *ends in sorted(_spanning_tree(reach)):
        kept, gone = branch_of[ends]
        split = Split(branches[kept], branches.pop(gone))
        if min(map(len, split)) > neighbours and level > 0:
            is_gap = _is_gap(ordered, split, level, neighbours, is_divided[[kept, gone]])
            if is_gap:
                splits.append(split)
                is_divided[kept] = True
        is_divided[kept] |= is_divided[gone]
        branches[kept] = np.concatenate(split)
        branch_of[split.second] = kept
    return splits[::-1]


def _spanning_tree(weights: np.ndarray) -> list[tuple[float, int, int]]:
    """The edges of the minimum spanning tree, by Prim's algorithm."""
    count, newest, edges = len(weights), 0, []
    nearest, costs = np.zeros(count, int), np.full(count, np.inf)
    is_outside = np.ones(count, bool)
    for _ in range(count - 1):
        is_outside[newest], costs[newest] = False, np.inf
        is_closer = is_outside & (weights[newest] < costs)
        costs[is_closer], nearest[is_closer] = weights[newest, is_closer], newest
        newest = int(costs.argmin())
        edges.append((float(costs[newest]), int(nearest[newest]), newest))
    return edges


def _is_gap(
    ordered: np.ndarray, split: Split, level: float, neighbours: int, is_divided: np.ndarray
) -> bool:
    """Whether two branches are significantly denser than the place where they meet.

    The null is a line of uniformly random points, which has the widest gaps of any even continuum.
    """
    if is_divided.all():
        return True
    (first, first_extent), (second, second_extent) = (
        _crowding(ordered[rows], level) for rows in split
    )
    count = len(ordered)
    if _chance(neighbours, level, first + second, first_extent + second_extent) > _LEVEL / count:
        return False
    # A dense branch must not vouch for a few points that happen to be close in its tail.
    alone = (
        _chance(neighbours, level, *own) for own in ((first, first_extent), (second, second_extent))
    )
    return max(alone) < 3 / count**1.5


def _crowding(ordered: np.ndarray, level: float) -> tuple[int, float]:
    """How many spacings a branch's median point has within the level, and how far they reach."""
    counts = np.count_nonzero(ordered[:, 1 : len(ordered)] < level, axis=1)
    spacings = int(np.median(counts))
    return spacings, float(ordered[:, spacings].max())


def _chance(few: int, long: float, many: int, short: float) -> float:
    """That few spacings of a Poisson process are so much longer than many others."""
    share, total = long / (long + short), few + many - 1
    return sum(math.comb(total, k) * share**k * (1 - share) ** (total - k) for k in range(few))
