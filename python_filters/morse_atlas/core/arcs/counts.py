"""How many features a field has at a threshold."""

import numpy as np

from morse_atlas.core.arcs.gradient import Gradient, Saddles, is_on_boundary
from morse_atlas.core.arcs.persistence import NONE, Family, Pairs, root_of
from morse_atlas.core.kernels import subroutine

COUNTS = "Cells", "Maxima", "Minima", "NoFeatures"


@subroutine
def count_extrema(family: Family, threshold: float) -> int:
    """Those that stay at a threshold, on the boundary too. Each maximum has a Morse cell."""
    count = 1
    for lifetime in family.lifetime:
        count += threshold <= lifetime < np.inf
    return count


@subroutine
def count_enclosed(
    gradient: Gradient, saddles: Saddles, family: Family, threshold: float, sign: int
) -> int:
    """The extrema that closed contours surround to that depth. sign: 1 for maxima, -1 for minima.

    This is persistence relative to the boundary: the outside is older than any extremum.
    """
    outside = family.extrema.size
    parent, heights = np.empty(outside + 1, np.uint32), np.empty(outside + 1)
    for k in range(outside):
        is_inside = not is_on_boundary(gradient.links[family.extrema[k]])
        parent[k], heights[k] = (
            k if is_inside else outside,
            sign * gradient.values[family.extrema[k]],
        )
    parent[outside], heights[outside], count = outside, np.inf, 0
    for saddle in family.order:
        vertex, (first, second) = saddles.vertex[saddle], family.basins[saddle]
        for other in range(2 if is_on_boundary(gradient.links[vertex]) else 1):
            a = root_of(parent, outside if first == NONE else first)
            b = root_of(parent, outside if other or second == NONE else second)
            if a != b:
                dying, elder = (a, b) if heights[a] < heights[b] else (b, a)
                parent[dying] = elder
                count += heights[dying] - sign * gradient.values[vertex] >= threshold
    for k in range(outside):  # A closed domain has no outside.
        count += parent[k] == k
    return count


@subroutine
def count_features(
    gradient: Gradient, saddles: Saddles, pairs: Pairs, threshold: float, counts: np.ndarray
) -> None:
    """Fills in one member's COUNTS."""
    counts[0] = count_extrema(pairs.ascending, threshold)
    counts[1] = count_enclosed(gradient, saddles, pairs.ascending, threshold, np.int64(1))
    counts[2] = count_enclosed(gradient, saddles, pairs.descending, threshold, np.int64(-1))
    counts[3] = counts[0] + count_extrema(pairs.descending, threshold) + counts[1] + counts[2] == 2
