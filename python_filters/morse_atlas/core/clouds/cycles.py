"""Whether a loop is in the data: whether one can walk round it from neighbour to neighbour."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import bmat, csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra

from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.frames import Frame
from morse_atlas.core.clouds.neighbours import NeighbourGraph
from morse_atlas.core.clouds.sampling import random_rows
from morse_atlas.core.clouds.series import memory_of
from morse_atlas.core.clouds.valleys import VALLEY_AXES, valleys

_MOST_POINTS = 8000
_STARTS = 6
_MOST_VALLEYS = 8


@dataclass(frozen=True)
class Walks:
    """The steps that can be taken within a sample, from a point to a close neighbour.

    points: in the input's coordinates; distances between them are measured in the frame.
    in_time_order: whether they are a series, in which each also leads to the next.
    """

    points: np.ndarray
    frame: Frame
    in_time_order: bool = False

    @classmethod
    def through(cls, data: Data, frame: Frame, random: np.random.Generator) -> "Walks":
        """On all the data, or a sample of them."""
        points, is_path = data.points, False
        if data.times is not None:
            series = points[np.argsort(data.times)[:: -(-len(points) // _MOST_POINTS)]]
            if is_path := memory_of(frame.enter(series)) > 1:
                points = series
        if len(points) > _MOST_POINTS:
            points = points[random_rows(len(points), _MOST_POINTS, random)]
        return cls(points, frame, is_path)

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

        None if every such walk leaps over empty space, or hangs on a few outliers in a valley.
        detours: a length to add to each step; infinity forbids it.
        """
        for _ in range(_MOST_VALLEYS):
            cycle = self._shortest_odd_cycle(detours, odd)
            # A series is sparse where it is fast, which is no gap.
            if cycle is None or self.in_time_order:
                return cycle
            if not len(low := valleys(self.graph.points, cycle)):
                return cycle
            if self.graph.points.shape[1] > VALLEY_AXES:
                # There a bridge can be wide and sparse. Then it outlasts losing a neighbourhood.
                around = self._avoiding(detours, [*low, *self.graph.neighbours[low].flat])
                if (other := self._shortest_odd_cycle(around, odd)) is not None:
                    return cycle if len(valleys(self.graph.points, other)) else other
            detours = self._avoiding(detours, [*low, *np.roll(cycle, -1)[np.isin(cycle, low)]])
        return None

    def _avoiding(self, detours: np.ndarray, rows: list[int]) -> np.ndarray:
        return np.where(np.isin(self.steps, rows).any(axis=1), np.inf, detours)

    def _shortest_odd_cycle(self, detours: np.ndarray, odd: np.ndarray) -> np.ndarray | None:
        count, (first, second) = len(self.points), self.steps.T
        lengths = np.linalg.norm(self.graph.points[first] - self.graph.points[second], axis=1)
        # Short steps in dense places are cheap, which keeps the walk to the middle of the data.
        radii = self.graph.radii / np.median(self.graph.radii)
        costs = (
            ((lengths + detours) / np.median(self.graph.radii)) ** 2 * radii[first] * radii[second]
        )
        staying, crossing = (
            csr_matrix((costs[kept] + 1e-30, (first[kept], second[kept])), (count, count))
            for kept in np.isfinite(costs) & [~odd, odd]
        )
        # In two copies of the graph, between which odd steps cross, it leads to its start's copy.
        cover = bmat([[staying, crossing], [crossing, staying]], "csr")
        labels = connected_components(cover, directed=False)[1]
        starts = np.unique(first[odd & np.isfinite(costs)])
        starts = starts[labels[starts] == labels[starts + count]]
        if not len(starts):
            return None
        return _path_to_other_copy(cover, _path_to_other_copy(cover, starts))

    def line_of(self, cycle: np.ndarray) -> np.ndarray:
        """A cycle without the scatter of its points. Its end repeats its start."""
        near = np.column_stack([cycle, self.graph.neighbours[cycle, : self.graph.k // 2]])
        line = self.points[near].mean(axis=1)
        for _ in range(min(len(cycle) // 10, 8)):
            line = (2 * line + np.roll(line, 1, axis=0) + np.roll(line, -1, axis=0)) / 4
        return np.vstack([line, line[:1]])


def _path_to_other_copy(cover: csr_matrix, rows: np.ndarray) -> np.ndarray:
    """The shortest path to the other copy, from a few of these rows."""
    count, starts = cover.shape[0] // 2, rows[:: -(-len(rows) // _STARTS)]
    distances, previous = dijkstra(cover, directed=False, indices=starts, return_predecessors=True)
    best = distances[np.arange(len(starts)), starts + count].argmin()
    path = [starts[best] + count]
    while (before := previous[best, path[-1]]) != starts[best]:
        path.append(before)
    return np.array(path) % count
