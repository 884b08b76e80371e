"""The graph of nearest neighbours, in which distances are counted in neighbourhood radii.

A neighbourhood radius is the distance to the k-th nearest neighbour. In that unit every part of
a sample is equally dense, so one band serves small and large features alike.
"""

import math
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix, diags
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import eigsh
from sklearn.neighbors import NearestNeighbors

from morse_atlas.core.reporting import progress

# Of the geometric mean of an edge's two radii. Random sampling leaves wider gaps on a curve.
_MAX_LENGTH, _MAX_LENGTH_ON_CURVE = 1.05, 1.2
_MIN_SHARED = 0.2  # Of the k neighbours.
_MIN_CURVE_GROWTH = 2.1  # Between √3 and 3; see `_is_on_curve`.
_MAX_OUTLIER_FACTOR = 1.5
_EIGENVECTORS = 6


def neighbour_count(points: int) -> int:
    """About twice as many neighbours as keep a random sample of a connected shape connected."""
    return min(round(2 * math.log(points)), points - 1)


class NeighbourGraph:
    """Joins each of some distinct points to its k nearest neighbours."""

    def __init__(self, points: np.ndarray) -> None:
        self.points, self.k = points, neighbour_count(len(points))
        self._index = NearestNeighbors(n_neighbors=self.k).fit(points)
        self._distances, self.neighbours = self._index.kneighbors()
        # Points that differ by rounding alone must not get a radius of 0.
        self._tiny = 1e-12 * np.ptp(points)
        self._distances += self._tiny
        self.radii = self._distances[:, -1]

    @cached_property
    def edges(self) -> csr_matrix:
        """The edges' lengths, each in units of the larger of its ends' radii."""
        count = len(self.points)
        lengths = self._distances / np.maximum(self.radii[:, None], self.radii[self.neighbours])
        ends = np.repeat(np.arange(count), self.k), self.neighbours.ravel()
        edges = csr_matrix((lengths.ravel(), ends), (count, count))
        return edges.maximum(edges.T)

    @property
    def close_pairs(self) -> np.ndarray:
        """The edges that stay within the data, as (edge, end).

        They are short as seen from both ends (continuous k-nearest neighbours; Berry and Sauer,
        2019), and their ends share neighbours (Jarvis and Patrick, 1973) or lie on a curve.
        """
        near, on_curve = self.neighbours, self._is_on_curve()
        lengths = self._distances / np.sqrt(self.radii[:, None] * self.radii[near])
        shared = (near[:, None, :, None] == near[near][:, :, None]).sum(axis=(2, 3))
        is_close = (lengths <= _MAX_LENGTH) & (shared >= _MIN_SHARED * self.k)
        is_close |= (lengths <= _MAX_LENGTH_ON_CURVE) & on_curve[:, None] & on_curve[near]
        return np.column_stack([np.nonzero(is_close)[0], near[is_close]])

    def _is_on_curve(self) -> np.ndarray:
        """Three times as many points reach three times as far on a curve, and √3 times on a sheet.

        A junction of curves looks like a sheet, so all points count if a quarter of them do.
        """
        distances, near = self._index.kneighbors(n_neighbors=min(3 * self.k, len(self.points) // 2))
        distances += self._tiny
        growth = np.median(
            (distances[:, -1] / distances[:, (near.shape[1] - 1) // 3])[near], axis=1
        )
        return np.maximum(growth, np.quantile(growth, 0.75)) >= _MIN_CURVE_GROWTH

    @cached_property
    def components(self) -> list[np.ndarray]:
        """The rows of each connected component of more than k points, largest first."""
        sizes = np.bincount(labels := connected_components(self.edges)[1])
        large = np.argsort(-sizes, kind="stable")[: max(np.sum(sizes > self.k), 1)]
        return [np.flatnonzero(labels == label) for label in large]

    @property
    def inliers(self) -> np.ndarray:
        """The rows with a small local outlier factor: their radius over their neighbours'."""
        typical = np.median(self.radii[self.neighbours], axis=1)
        return np.flatnonzero(self.radii < _MAX_OUTLIER_FACTOR * typical)

    @cached_property
    def dimension(self) -> float:
        """The median of Levina and Bickel's (2004) estimates of the intrinsic dimension."""
        inverses = np.log(self.radii[:, None] / self._distances[:, :-1]).mean(axis=1)
        return float(1 / np.median(inverses[self.neighbours].mean(axis=1)).clip(min=1e-9))

    def landmarks(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A farthest-point sample's rows, their geodesic distances, and the covering radii."""
        nearest = np.zeros(len(self.points))
        # Each component needs a landmark, so only the largest are covered.
        nearest[np.concatenate(self.components[: count // 2])] = np.inf
        rows: list[np.intp] = []
        reached, covers = [], []
        while len(rows) < count and nearest.max() > 0:
            progress("Measuring distances along the data", len(rows), count)
            rows.append(nearest.argmax())
            reached.append(dijkstra(self.edges, indices=rows[-1]))
            nearest = np.minimum(nearest, reached[-1])
            covers.append(nearest.max())
        distances = np.array([to_all[rows] for to_all in reached])
        # Ripser does not terminate on a matrix that rounding has left asymmetric.
        return np.array(rows), np.minimum(distances, distances.T), np.array(covers)

    def spectral_embedding(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The largest component's rows, and their coordinates under the biharmonic distance.

        These are the Laplacian's first eigenvectors, each over its eigenvalue. They average over
        all paths between two points, which noise in many dimensions hardly changes.
        """
        rows = self.components[0]
        links = self.edges[rows][:, rows].sign()
        weights = diags(np.ravel(links.sum(axis=1)) ** -0.5)
        start = random.normal(size=len(rows))
        values, vectors = eigsh(
            weights @ links @ weights, _EIGENVECTORS + 1, which="LA", v0=start, tol=1e-6
        )
        return rows, weights @ vectors[:, :-1] / (1 - values[:-1])
