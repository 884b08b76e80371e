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

_CLOSE, _CLOSE_ALONG_A_CURVE = 1.05, 1.2  # Of the geometric mean of an edge's two radii.
_SHARED = 0.2  # Of k.
_ALIGNED = 0.6
_CURVE_GROWTH = 2.1
_FINEST_COVER = 0.3
_OUTLIER_FACTOR = 1.5
_MOST_OUTLIERS = 0.2
_EIGENVECTORS = 6
_MOST_COMPONENTS = 200  # Each needs a landmark.


class NeighbourGraph:
    """Joins each of some distinct points to its k nearest neighbours."""

    def __init__(self, points: np.ndarray) -> None:
        # About twice as many as keep a random sample of a connected shape connected.
        self.points, self.k = points, min(round(2 * math.log(len(points))), len(points) - 1)
        self._index = NearestNeighbors(n_neighbors=self.k).fit(points)
        self._distances, self.neighbours = self._index.kneighbors()
        # Points that differ by rounding alone must not get a radius of 0.
        self._tiny = 1e-12 * np.ptp(points)
        self._distances += self._tiny
        self.radii = self._distances[:, -1]

    @cached_property
    def edges(self) -> csr_matrix:
        """Lengths in units of the larger radius, so that outliers stay tied to what is near."""
        count = len(self.points)
        lengths = self._distances / np.maximum(self.radii[:, None], self.radii[self.neighbours])
        ends = np.repeat(np.arange(count), self.k), self.neighbours.ravel()
        edges = csr_matrix((lengths.ravel(), ends), (count, count))
        return edges.maximum(edges.T)

    @property
    def close_pairs(self) -> np.ndarray:
        """The edges that stay within the data, as (edge, end).

        They are short as seen from both ends (Berry and Sauer, 2019), and their ends share
        neighbours (Jarvis and Patrick, 1973) or lie on a curve. There chance leaves wider gaps, so
        an edge that continues the curve may be longer.
        """
        near = self.neighbours
        lengths = self._distances / np.sqrt(self.radii[:, None] * self.radii[near])
        shared = (near[:, None, :, None] == near[near][:, :, None]).sum(axis=(2, 3))
        on_a_curve = (curved := self._near_a_curve())[:, None] & curved[near]
        is_close = (lengths <= _CLOSE) & (on_a_curve | (shared >= _SHARED * self.k))
        pairs = np.stack(np.broadcast_arrays(np.arange(len(near))[:, None], near), axis=2)
        longer = pairs[on_a_curve & ~is_close & (lengths <= _CLOSE_ALONG_A_CURVE)]
        return np.concatenate([pairs[is_close], longer[self._alignment(longer) >= _ALIGNED]])

    def _alignment(self, pairs: np.ndarray) -> np.ndarray:
        """The share of a neighbourhood's squared extent along an edge, at its better end."""
        steps = np.diff(self.points[pairs], axis=1)
        offsets = (
            self.points[near] - self.points[pairs]
            for near in np.moveaxis(self.neighbours[pairs], 2, 0)
        )
        along = sum((offset * steps).sum(axis=2) ** 2 for offset in offsets)
        return (along / (self._distances[pairs] ** 2).sum(axis=2) / (steps**2).sum(axis=2)).max(
            axis=1
        )

    def _near_a_curve(self) -> np.ndarray:
        """Three times as many points reach three times as far on a curve, and √3 times on a sheet.

        A junction looks like a sheet, so it is enough that a quarter of the cloud is curves.
        """
        distances, near = self._index.kneighbors(n_neighbors=min(3 * self.k, len(self.points) // 2))
        distances += self._tiny
        growth = np.median(
            (distances[:, -1] / distances[:, (near.shape[1] - 1) // 3])[near], axis=1
        )
        return np.maximum(growth, np.quantile(growth, 0.75)) >= _CURVE_GROWTH

    @cached_property
    def labels(self) -> np.ndarray:
        """The number of each point's connected component."""
        return connected_components(self.edges)[1]

    @cached_property
    def components(self) -> list[np.ndarray]:
        """The rows of each connected component of more than k points, largest first."""
        sizes = np.bincount(self.labels)
        large = np.argsort(-sizes, kind="stable")[
            : np.sum(sizes > self.k).clip(1, _MOST_COMPONENTS)
        ]
        return [np.flatnonzero(self.labels == label) for label in large]

    @property
    def inliers(self) -> np.ndarray:
        """The rows whose radius is not much larger than that of their neighbours."""
        typical = np.median(self.radii[self.neighbours], axis=1)
        return np.flatnonzero(self.radii < _OUTLIER_FACTOR * typical)

    @cached_property
    def is_thin(self) -> bool:
        """Whether most points lie on curves or sheets, by Levina and Bickel's local dimension."""
        inverses = np.log(self.radii[:, None] / self._distances[:, :-1]).mean(axis=1)
        lowest = np.quantile(inverses[self.neighbours].mean(axis=1), _MOST_OUTLIERS)
        return bool(lowest * (self.points.shape[1] - 0.5) > 1)

    def landmarks(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Rows picked farthest first, their geodesic distances, and the covering radius so far."""
        nearest = np.zeros(len(self.points))
        nearest[np.concatenate(self.components)] = np.inf
        rows: list[np.intp] = []
        reached, covers = [], []
        while len(rows) < count and nearest.max() > _FINEST_COVER:
            progress("Measuring distances along the data", len(rows), count)
            rows.append(nearest.argmax())
            reached.append(dijkstra(self.edges, indices=rows[-1]))
            nearest = np.minimum(nearest, reached[-1])
            covers.append(nearest.max())
        distances = np.array([to_all[rows] for to_all in reached])
        # Ripser does not end on a matrix that rounding has left asymmetric.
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
