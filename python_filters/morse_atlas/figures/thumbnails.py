"""Where small pictures of members go on a map: near their points, and over none."""

from dataclasses import dataclass

import numpy as np

RIM = 0.14  # How far thumbnails may lie outside the points, as a share of the map's longer side.

_CELLS = 160  # Of the grid on which free room is looked for, along the map's longer side.
_MAX_SCALED_VALUE = 1.6  # From a point to the edge of its thumbnail, in thumbnail sides.
_TRIES_EACH = 8


@dataclass(frozen=True)
class Placement:
    """The members' rows, the centres of their thumbnails, and the width and height of each."""

    rows: np.ndarray
    centres: np.ndarray
    size: np.ndarray


def spaced_rows(positions: np.ndarray, most: int) -> list[int]:
    """Farthest-point sampling, from the middle of the map."""
    rows: list[int] = []
    x, y = np.ascontiguousarray(positions[:, :2].T)
    room = np.full(len(positions), np.inf)
    row = int(np.argmin(np.hypot(x - np.median(x), y - np.median(y))))
    while len(rows) < most and room[row] > 0:
        rows.append(row)
        room = np.minimum(room, (x - x[row]) ** 2 + (y - y[row]) ** 2)
        row = int(np.argmax(room))
    return rows


def reach_of(positions: np.ndarray) -> float:
    """The length of the map's longer side."""
    return float(np.ptp(positions[:, :2], axis=0).max() or 1.0)


def placed(positions: np.ndarray, aspect: float, most: int) -> Placement:
    """Up to `most` thumbnails of this width over height. A member with no room nearby gets none."""
    flat, cell = positions[:, :2], reach_of(positions) / _CELLS
    side = _CELLS / max(9, 1.8 * most**0.5)  # In cells, as all lengths below.
    size = side * aspect ** np.array([0.5, -0.5]) / max(max(aspect, 1 / aspect) / 12, 1) ** 0.5
    corner = flat.min(axis=0) - RIM * _CELLS * cell
    points = (flat - corner) / cell
    shape = (points.max(axis=0) + RIM * _CELLS).astype(int)
    centres = _free_centres(points, shape, size)
    rows: list[int] = []
    taken = []
    for row in spaced_rows(flat, min(_TRIES_EACH * most, 2000)):
        if len(rows) == most or not len(centres):
            break
        offsets = np.abs(centres - points[row])
        gaps = np.hypot(*np.maximum(offsets - size / 2, 0).T)
        best = np.argmin(gaps + 0.1 * offsets.sum(axis=1))
        if gaps[best] <= _MAX_SCALED_VALUE * side:
            rows.append(row)
            taken.append(centres[best])
            centres = centres[(np.abs(centres - centres[best]) > size + side / 3).any(axis=1)]
    return Placement(np.array(rows, int), corner + cell * np.reshape(taken, (-1, 2)), cell * size)


def _free_centres(points: np.ndarray, shape: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The middles of those cells where a thumbnail would be inside the grid and clear of points."""
    from scipy.ndimage import maximum_filter

    occupied = np.ones(shape + 1, bool)
    occupied[1:-1, 1:-1] = False
    occupied[tuple(points.astype(int).T)] = True
    return np.argwhere(~maximum_filter(occupied, 2 * np.ceil(size / 2 + 1.5).astype(int) + 1)) + 0.5
