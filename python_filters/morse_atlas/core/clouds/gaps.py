"""Whether a bar owes its life to a gap in the data, or only to one among the vertices.

De-noising tears thin shapes into beads, and thinning leaves holes. Neither is a gap in the data.
"""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.clouds.complexes import Complex
from morse_atlas.core.clouds.gaussians import Gaussians

# In sigmas.
BRIDGED = 3.0  # The Gaussians blur anything narrower.
_TUBE_RADII = (3.0, 3.0, 3.4, 3.7, 4.0, 4.2, 4.5)  # By dimension: thick data needs a thick tube.
_OVERHANG = 3.0  # How far past an edge's ends the peaks are sought.
_BLUR = 0.5

_VALLEY = 0.15  # Of the lower peak. Two Gaussian clusters reach it about 5 deviations apart.
_BRIDGE_POINTS, _BRIDGE_SHARE = 12, 0.03  # Fewer points than both of these are outliers.

_CLIMBS = 6
_STATIONS = 96
_MOST_TIES = 16


@dataclass(frozen=True)
class Valley:
    """Counts of points along an edge: the fewest between its ends, and the lower peak beside."""

    floor: float
    peak: float

    @property
    def is_gap(self) -> bool:
        # With one point added to the floor, a handful of points is too little evidence.
        return self.floor + 1 < _VALLEY * self.peak

    @property
    def is_bridged(self) -> bool:
        """However deep it is, too many points lie in it for the tails of two clusters."""
        return self.floor >= max(_BRIDGE_POINTS, _BRIDGE_SHARE * self.peak)


_FLAT = Valley(0, 0)


def valley_at(scale: float, on: Complex, sample: np.ndarray, sigma: float) -> Valley:
    """What the edge that appears at this scale crosses. Of tied edges, the easiest way counts."""
    valleys = (_valley(ends / sigma, sample / sigma) for ends in edges_at(scale, on))
    return min(valleys, key=lambda valley: valley.is_gap)


def edges_at(scale: float, on: Complex) -> np.ndarray:
    """The edges that appear at this scale, as (edge, end, coordinate)."""
    mismatch = np.abs(on.edges - scale)
    np.fill_diagonal(mismatch, np.inf)
    ties = np.argwhere(np.triu(mismatch <= mismatch.min() + 1e-9 * scale))
    return on.vertices[ties[:_MOST_TIES]]


def _valley(ends: np.ndarray, sample: np.ndarray) -> Valley:
    """Count the points along a tube round the edge."""
    if np.linalg.norm(ends[1] - ends[0]) <= BRIDGED:
        return _FLAT
    first, second = _climbed(ends, sample)
    if (length := float(np.linalg.norm(second - first))) <= BRIDGED:
        return _FLAT
    offsets = sample - first
    along = offsets @ (second - first) / length
    radius = _TUBE_RADII[min(sample.shape[1], len(_TUBE_RADII)) - 1]
    along = along[np.einsum("ij,ij->i", offsets, offsets) - along**2 < radius**2]

    def counts(start: float, stop: float) -> np.ndarray:
        stations = np.linspace(start, stop, _STATIONS)[:, None]
        return np.exp(-0.5 * np.minimum(((along - stations) / _BLUR) ** 2, 100)).sum(axis=1)

    peak = min(counts(-_OVERHANG, 0).max(), counts(length, length + _OVERHANG).max())
    return Valley(float(counts(0, length).min()), float(peak))


def _climbed(points: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Mean shift, so that the tube runs from the middle of one part to the middle of the other."""
    gaussians = Gaussians(sample, 1)
    for _ in range(_CLIMBS):
        density, gradient = gaussians.at(points)
        points = points + gradient / (density[:, None] + 1e-12)
    return points
