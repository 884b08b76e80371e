"""A binomial test of whether a cycle through points crosses a valley of their density."""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import bdtr

from morse_atlas.core.clouds.neighbours import NeighbourGraph

_LEVEL = 0.005  # Divided among the points (Bonferroni), as chance may leave a gap beside each.


def crosses_valley(graph: NeighbourGraph, cycle: np.ndarray) -> bool:
    """Whether a ball around a point of the cycle holds significantly few other points.

    Each ball is compared with two equal balls before it along the cycle, and with two after it.
    """
    tree, centres = KDTree(graph.points), graph.points[cycle]
    along = np.cumsum(np.linalg.norm(centres - np.roll(centres, 1, axis=0), axis=1))
    inside = np.arange(1, graph.k // 2 + 1)
    radii = tree.query(centres, inside + 1)[0]

    def count_at(offset: int) -> np.ndarray:
        rows = np.searchsorted(along, (along[:, None] + offset * radii) % along[-1])
        return tree.query_ball_point(centres[rows], radii, return_length=True)

    beside = np.minimum(count_at(-5) + count_at(-3), count_at(3) + count_at(5))
    return bool(bdtr(inside, inside + beside, 1 / 3).min() <= _LEVEL / len(graph.points))
