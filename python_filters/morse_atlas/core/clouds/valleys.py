"""A binomial test of whether a closed walk through points crosses space that is all but empty."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import bdtr

from morse_atlas.core.clouds.frames import principal_axes

_DEPTH = 0.25  # Empty space has less than this share of the density on each side of it.

VALLEY_AXES = 3  # In more, the count in a ball says more about its offset than about density.
_MOST_IN_A_VALLEY, _MOST_COUNTED = 6, 200
_MOST_STATIONS = 1000
# Shared among the points, beside each of which chance may leave a gap. Two valleys, as between two
# arcs that face each other, need not be as clear as one.
_LEVEL_OF_ONE, _LEVEL_OF_TWO = 0.005, 0.3
_APART = 0.15  # Of the cycle.


def valleys(points: np.ndarray, cycle: np.ndarray) -> np.ndarray:
    """The rows at which a cycle crosses space that is all but empty.

    A ball that holds a few points is compared with two equal balls before it and two after it.
    """
    if points.shape[1] > VALLEY_AXES:
        points = points @ principal_axes(points[cycle])[1][:VALLEY_AXES].T
    corners = points[cycle]
    shares = np.linspace(0, 1, np.clip(_MOST_STATIONS // len(cycle), 1, 4), endpoint=False)
    steps = np.roll(corners, -1, axis=0) - corners
    stations = (corners[:, None] + shares[:, None] * steps[:, None]).reshape(-1, steps.shape[1])
    along = np.cumsum(np.linalg.norm(stations - np.roll(stations, 1, axis=0), axis=1))
    distances = np.sort(cdist(stations, points), axis=1)[:, :_MOST_COUNTED]
    radii = distances[:, : _MOST_IN_A_VALLEY + 1]
    inside = np.arange(radii.shape[1])

    def count_beside(offset: int) -> np.ndarray:
        rows = np.searchsorted(along, (along[:, None] + offset * radii) % along[-1])
        return (distances[rows] < radii[..., None]).sum(axis=2)

    sides = np.minimum(count_beside(-5) + count_beside(-3), count_beside(3) + count_beside(5))
    chances = np.where(inside < _DEPTH * sides / 2, bdtr(inside, inside + sides, 1 / 3), 1)
    chances = chances.reshape(len(cycle), -1).min(axis=1)
    lowest = chances.argmin()
    far = np.abs((np.arange(len(cycle)) - lowest) / len(cycle) % 1 - 0.5) < 0.5 - _APART
    second = np.where(far, chances, 1).argmin()
    if far[second] and chances[second] <= _LEVEL_OF_TWO / len(points):
        return cycle[[lowest, second]]
    return cycle[[lowest] if chances[lowest] <= _LEVEL_OF_ONE / len(points) else []]
