"""How many features a field has at a threshold."""

import numpy as np

from morse_atlas.core.kernels import subroutine
from morse_atlas.core.morse.extremum_graphs import ExtremumGraph, depths_of
from morse_atlas.core.morse.persistence import Family

COUNTS = "Cells", "Maxima", "Minima", "NoFeatures"


@subroutine
def count_extrema(family: Family, threshold: float) -> int:
    """Those that stay at a threshold, on the boundary too. Each maximum has a Morse cell."""
    count = 1
    for lifetime in family.lifetime:
        count += threshold <= lifetime < np.inf
    return count


@subroutine
def count_features(
    minima: ExtremumGraph, maxima: ExtremumGraph, threshold: float, counts: np.ndarray
) -> None:
    """Fills in one member's COUNTS. Maxima and Minima are those within closed contours."""
    counts[0] = count_extrema(maxima.family, threshold)
    for column, graph in (np.int64(1), maxima), (np.int64(2), minima):
        counts[column] = 0
        for depth in depths_of(graph):
            counts[column] += depth >= threshold and depth > 0
    counts[3] = counts[0] + count_extrema(minima.family, threshold) + counts[1] + counts[2] == 2
