"""The splits of a density cluster tree that an even continuum would not show.

The tree is that of robust single linkage (Chaudhuri and Dasgupta 2010), as in HDBSCAN. At level r,
a point exists if it has k neighbours within r, and is linked to the points within r.
"""

import math
from typing import NamedTuple

import numpy as np

_LEVEL = 0.005  # Strict, since several projections are tried, which may bend a continuum.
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
    has_cluster, splits = np.zeros(count, bool), []
    for level, *ends in sorted(_spanning_tree(reach)):
        kept, gone = meeting = branch_of[ends]
        # Few points say little about one gap, so all the gaps that are left are also tried at once.
        for names in [[kept, gone], [*branches]] if neighbours == 1 else [[kept, gone]]:
            large = [name for name in names if len(branches[name]) > neighbours]
            if {kept, gone} <= {*large} and not has_cluster[large].all():
                crowds = [_crowding(ordered[branches[name]], level) for name in large]
                has_cluster[large] |= _are_apart(crowds, level, len(names) - 1, neighbours, count)
        split = Split(branches[kept], branches.pop(gone))
        if has_cluster[meeting].all():
            splits.append(split)
        has_cluster[kept] |= has_cluster[gone]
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


def _are_apart(
    crowds: list[tuple[int, float]], level: float, gaps: int, neighbours: int, count: int
) -> bool:
    """Whether some branches are significantly denser than the gaps that part them.

    The null is a line of `count` uniformly random points, which has the widest gaps of any even
    continuum. Bonferroni's bound allows for all the places where the gaps could have been.
    """
    spacings, extents = zip(*crowds, strict=True)
    if sum(spacings) < 2 * gaps:  # Mere pairs, such as a narrow lattice has.
        return False
    together = _chance(neighbours, gaps * level, sum(spacings), sum(extents))
    # A dense branch must not vouch for a few points that happen to be close in its tail.
    alone = max(_chance(neighbours, level, *crowd) for crowd in crowds)
    return together * math.comb(count - 1, gaps) < _LEVEL and alone < 3 / count**1.5


def _crowding(ordered: np.ndarray, level: float) -> tuple[int, float]:
    """How many spacings a branch's median point has within the level, and how far they reach."""
    counts = np.count_nonzero(ordered[:, 1 : len(ordered)] < level, axis=1)
    spacings = int(np.median(counts))
    return spacings, float(ordered[:, spacings].max())


def _chance(few: int, long: float, many: int, short: float) -> float:
    """That few spacings of a Poisson process are so much longer than many others."""
    share, total = long / (long + short), few + many - 1
    return sum(math.comb(total, k) * share**k * (1 - share) ** (total - k) for k in range(few))
