"""Representative cycles of loops: closed walks through the data, between close neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import bmat, csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree
from scipy.special import bdtr

from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.frames import LOW_DIMENSION, Frame
from morse_atlas.core.clouds.neighbours import NeighbourGraph
from morse_atlas.core.clouds.sampling import random_rows
from morse_atlas.core.clouds.series import decorrelation_lag

MAX_POINTS = 8000
_VALLEY_LEVEL = 0.005  # Divided among the points, as chance may leave a gap beside each.


@dataclass(frozen=True)
class Walks:
    """The steps that can be taken within a sample, from a point to a close neighbour.

    points: in the input's coordinates; distances between them are measured in the frame.
    times: in rising order, if the points are a path, on which each also leads to the next.
    """

    points: np.ndarray
    frame: Frame
    times: np.ndarray | None = None

    @classmethod
    def through(cls, data: Data, frame: Frame, random: np.random.Generator) -> "Walks":
        """On all the data, or a sample of them."""
        points = data.points
        if data.times is not None:
            rows = data.time_order[:: -(-len(points) // MAX_POINTS)]
            if decorrelation_lag(frame.enter(points[rows])) > 1:
                return cls(points[rows], frame, data.times[rows])
        if len(points) > MAX_POINTS:
            points = points[random_rows(len(points), MAX_POINTS, random)]
        return cls(points, frame)

    @property
    def in_time_order(self) -> bool:
        return self.times is not None

    @cached_property
    def graph(self) -> NeighbourGraph:
        return NeighbourGraph(self.frame.enter(self.points))

    @cached_property
    def steps(self) -> np.ndarray:
        """(step, end): the rows that each step joins."""
        steps, rows = self.graph.close_pairs, np.arange(len(self.points))
        if self.in_time_order:
            steps = np.concatenate([steps, np.column_stack([rows[:-1], rows[1:]])])
        return np.unique(np.sort(steps, axis=1), axis=0)

    def odd_cycle(self, detours: np.ndarray, odd: np.ndarray) -> np.ndarray | None:
        """The rows of a short closed walk that takes an odd number of the `odd` steps.

        None if there is no such walk, or if it crosses a valley of the density.
        detours: a length to add to each step; infinity forbids it.
        """
        count, (first, second) = len(self.points), self.steps.T
        lengths = np.linalg.norm(self.graph.points[first] - self.graph.points[second], axis=1)
        # Short steps in dense places are cheap, which keeps the walk to the middle of the data.
        costs = (lengths + detours) ** 2 * self.graph.radii[first] * self.graph.radii[second]
        costs /= np.median(self.graph.radii) ** 4
        staying, crossing = (
            csr_matrix((costs[kept] + 1e-30, (first[kept], second[kept])), (count, count))
            for kept in np.isfinite(costs) & [~odd, odd]
        )
        # In the double cover, where odd steps change sheets, it is a path from a row to its copy.
        cover = bmat([[staying, crossing], [crossing, staying]], "csr")
        labels = connected_components(cover, directed=False)[1]
        starts = np.unique(first[odd & np.isfinite(costs)])
        starts = starts[labels[starts] == labels[starts + count]]
        if not len(starts):
            return None
        # The first start may be far from the shortest cycle, which the middle of its path is not.
        path = _path_to_other_copy(cover, starts[0])
        cycle = _path_to_other_copy(cover, path[len(path) // 2])
        # A series is sparse where it is fast. In many dimensions, the count in a ball depends more
        # on its offset from the shape than on the density along it.
        is_testable = not self.in_time_order and self.frame.dimension <= LOW_DIMENSION
        return None if is_testable and _crosses_valley(self.graph, cycle) else cycle

    def line_of(self, cycle: np.ndarray) -> np.ndarray:
        """The cycle, smoothed over each point's neighbours. Its end repeats its start."""
        near = np.column_stack([cycle, self.graph.neighbours[cycle, : self.graph.k // 2]])
        line = self.points[near].mean(axis=1)
        for _ in range(min(len(cycle) // 10, 8)):
            line = (2 * line + np.roll(line, 1, axis=0) + np.roll(line, -1, axis=0)) / 4
        return np.vstack([line, line[:1]])


def _crosses_valley(graph: NeighbourGraph, cycle: np.ndarray) -> bool:
    """A binomial test of whether a ball around a point of the cycle holds too few others.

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
    return bool(bdtr(inside, inside + beside, 1 / 3).min() <= _VALLEY_LEVEL / len(graph.points))


def _path_to_other_copy(cover: csr_matrix, start: int) -> np.ndarray:
    """The rows along the shortest path from a row to its copy."""
    count = cover.shape[0] // 2
    _, previous = dijkstra(cover, directed=False, indices=start, return_predecessors=True)
    path = [start + count]
    while (before := previous[path[-1]]) != start:
        path.append(before)
    return np.array(path) % count
