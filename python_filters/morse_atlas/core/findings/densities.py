"""Kernel densities of points and of tracks, on the samples of any grid, globe or mesh.

Each point's biweight kernel is scaled to a unit integral over the samples that hold data, so
nothing is lost past a boundary or a coast. A track counts once at each place, by its closest
approach, so that a feature that stands still weighs no more than one that passes.
"""

import itertools

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.kernels import kernel

_POINTS_A_BANDWIDTH = 6  # Along a path. Between them, its kernel sags by at most 1.4%.


class Smoother:
    """Spreads points over samples.

    places: (sample, 3), Cartesian. sizes: their areas or volumes, which are NaN in holes.
    bandwidth: how far a kernel reaches. periods: the domain's lengths if periodic, and else 0.
    """

    def __init__(
        self, places: np.ndarray, sizes: np.ndarray, bandwidth: float, periods: np.ndarray
    ) -> None:
        self.bandwidth, self._blank = bandwidth, 0 * sizes
        self._low, self._periods = places.min(axis=0), periods
        rows = np.flatnonzero(np.isfinite(sizes))
        near, self._corner = [], self._low - bandwidth
        far = self._low + np.maximum(np.ptp(places, axis=0), periods) + bandwidth
        for shift in itertools.product(*({-period, 0, period} for period in periods)):
            copies = places[rows] + shift
            is_near = ((copies >= self._corner) & (copies <= far)).all(axis=1)
            near.append((rows[is_near], (copies[is_near] - self._corner) / bandwidth))
        rows, scaled = map(np.concatenate, zip(*near, strict=True))
        # The samples are sorted into cubes of one bandwidth.
        _, deep, high = ((far - self._corner) / bandwidth).astype(int) + 3
        self._strides = np.array([deep * high, high, 1])
        order = np.argsort(cubes := scaled.astype(int) @ self._strides, kind="stable")
        self._samples = cubes[order], scaled[order], sizes[rows[order]], rows[order]

    def of_points(self, points: np.ndarray) -> np.ndarray:
        """Return the number of points per area or volume, at each sample."""
        return self._spread(points, np.arange(len(points)))

    def of_tracks(self, points: np.ndarray, tracks: np.ndarray) -> np.ndarray:
        """Return the same of tracks, whose points follow each other and do not jump at seams."""
        if not len(points):
            return self._blank.copy()
        heads = np.flatnonzero(is_head := np.diff(tracks, prepend=tracks[0] - 1) != 0)
        moves = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1)
        along = np.cumsum(np.where(is_head, 1, moves * _POINTS_A_BANDWIDTH / self.bandwidth))
        lengths = np.maximum.reduceat(along, heads) - along[heads]
        counts = np.ceil(lengths).astype(int) + 1
        own = np.repeat(np.arange(len(heads)), counts)
        ranks = np.arange(len(own)) - (np.cumsum(counts) - counts)[own]
        at = along[heads][own] + ranks * (lengths / np.maximum(counts - 1, 1))[own]
        return self._spread(np.column_stack([np.interp(at, along, x) for x in points.T]), own)

    def _spread(self, points: np.ndarray, tracks: np.ndarray) -> np.ndarray:
        turns = np.floor((points - self._low) / np.where(self._periods, self._periods, np.inf))
        scaled = (points - turns * self._periods - self._corner) / self.bandwidth
        density = self._blank.copy()
        if _add_kernels(scaled, tracks, self._strides, self._samples, density):
            raise AtlasError(
                f"Some features have no sample within the bandwidth of {self.bandwidth:.3g}."
                " Choose a larger one, or tracks that all lie on the first member's domain."
            )
        return density


@kernel
def _add_kernels(
    points: np.ndarray,
    tracks: np.ndarray,
    strides: np.ndarray,
    samples: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    density: np.ndarray,
) -> int:
    """Add each track's highest kernel at each sample. Return how many points reach no sample."""
    cubes, places, sizes, rows = samples
    reached, weights = np.empty(len(rows), np.int64), np.empty(len(rows))
    last_track, highest, lost = np.full(len(density), -1), np.zeros(len(density)), 0
    for point in range(len(points)):
        x, y, z = points[point]
        count, mass = 0, 0.0
        for column in range(9):
            cube = (int(x) + column // 3 - 1) * strides[0] + (int(y) + column % 3 - 1) * strides[1]
            first = np.searchsorted(cubes, cube + int(z) - 1)
            for k in range(first, np.searchsorted(cubes, cube + int(z) + 2)):
                squared = (
                    (places[k, 0] - x) ** 2 + (places[k, 1] - y) ** 2 + (places[k, 2] - z) ** 2
                )
                if squared < 1:
                    reached[count], weights[count] = rows[k], (1 - squared) ** 2
                    count, mass = count + 1, mass + weights[count] * sizes[k]
        lost += mass == 0
        for k in range(count):
            row, weight = reached[k], weights[k] / mass
            before = highest[row] if last_track[row] == tracks[point] else 0.0
            if weight > before:
                density[row] += weight - before
                last_track[row], highest[row] = tracks[point], weight
    return lost
