"""Which discs lie near which, in open space or in a periodic box.

A disc is a row of four coordinates and its radius. Discs are sorted along one direction, so that
only a narrow band of them is searched.
"""

from typing import Any, NamedTuple

import numpy as np

from morse_atlas.core.kernels import inlined, kernel, subroutine
from morse_atlas.core.morse.sorting import stable_order

REACH = 1.25  # Two discs are within reach if they are at most so many sums of their radii apart.
RADIUS = 4


class Box(NamedTuple):
    periods: np.ndarray
    duals: np.ndarray
    direction: np.ndarray  # The unit vector along which discs are sorted.
    length: float  # After this, places along it repeat.

    @classmethod
    def around(cls, places: np.ndarray, periods: np.ndarray) -> "Box":
        if len(periods):
            duals = np.ascontiguousarray(np.linalg.pinv(periods).T)
            lengths = 1 / np.linalg.norm(duals, axis=1)
            return cls(periods, duals, duals[lengths.argmax()] * lengths.max(), lengths.max())
        sides = np.ptp(places, axis=0)
        return cls(periods, periods, np.eye(4)[sides.argmax()], 2 * sides.max() or 1.0)


class Band(NamedTuple):
    order: np.ndarray
    keys: np.ndarray  # In that order.


@inlined
def offset(start: np.ndarray, end: np.ndarray, box: Box) -> Any:
    x, y, z, periods, duals = (
        end[0] - start[0],
        end[1] - start[1],
        end[2] - start[2],
        box[0],
        box[1],
    )
    for k in range(len(periods)):
        turns = np.rint(x * duals[k, 0] + y * duals[k, 1] + z * duals[k, 2])
        x, y, z = x - turns * periods[k, 0], y - turns * periods[k, 1], z - turns * periods[k, 2]
    return x, y, z, end[3] - start[3]


@inlined
def _square(start: np.ndarray, end: np.ndarray, box: Box) -> Any:
    x, y, z, w = offset(start, end, box)
    return x * x + y * y + z * z + w * w


@inlined
def _key(disc: np.ndarray, box: Box) -> Any:
    along = box.direction
    return disc[0] * along[0] + disc[1] * along[1] + disc[2] * along[2] + disc[3] * along[3]


@subroutine
def band_of(discs: np.ndarray, box: Box) -> Band:
    keys, rising = np.empty(len(discs)), np.empty(len(discs))
    for row in range(len(discs)):
        keys[row] = _key(discs[row], box) % box.length
    order = stable_order(keys)
    for k in range(len(discs)):
        rising[k] = keys[order[k]]
    return Band(order, rising)


@subroutine
def _first_from(keys: np.ndarray, key: float) -> int:
    low, high = 0, keys.size
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low


@subroutine
def pairs_in_reach(discs: np.ndarray, others: np.ndarray, box: Box) -> np.ndarray:
    """Return rows of (disc, other, their squared distance in units of their reach)."""
    pairs, count = np.empty((2 * len(discs) + 1, 3)), 0
    # The larger of two finds the smaller, so that one large disc does not widen every search.
    for side, (seekers, sought) in enumerate(((discs, others), (others, discs))):
        order, keys = band_of(sought, box)
        for row in range(len(seekers)):
            radius = seekers[row, RADIUS]
            low = (_key(seekers[row], box) - 2 * REACH * radius) % box.length
            first = _first_from(keys, low)
            for k in range(first, first + keys.size):
                turn = k >= keys.size
                if keys[k - turn * keys.size] + turn * box.length > low + 4 * REACH * radius:
                    break
                other = order[k - turn * keys.size]
                square, own = _square(seekers[row], sought[other], box), sought[other, RADIUS]
                reach = (REACH * (radius + own)) ** 2
                if square < reach and (own < radius or (own == radius and side == 0)):
                    pairs = pairs if count < len(pairs) else np.concatenate((pairs, pairs))
                    pairs[count, side], pairs[count, 1 - side] = row, other
                    pairs[count, 2], count = square / reach, count + 1
    return pairs[:count]


@subroutine
def nearest(disc: np.ndarray, others: np.ndarray, band: Band, box: Box, most: int) -> np.ndarray:
    """Return the rows of the nearest others, so many at most."""
    (order, keys), key = band, _key(disc, box) % box.length
    rows, squares = np.empty(min(most, keys.size), np.int64), np.full(most, np.inf)
    above = _first_from(keys, key)
    below = above - 1
    for _ in range(keys.size):
        up = keys[above] - key if above < keys.size else keys[above - keys.size] - key + box.length
        down = key - keys[below] + box.length * (below < 0)
        if min(up, down) ** 2 >= squares[rows.size - 1]:
            break
        other = order[above - keys.size * (above >= keys.size) if up < down else below]
        above, below = above + (up < down), below - (up >= down)
        square, at = _square(disc, others[other], box), rows.size - 1
        if square < squares[at]:
            while at and squares[at - 1] > square:
                squares[at], rows[at], at = squares[at - 1], rows[at - 1], at - 1
            squares[at], rows[at] = square, other
    return rows


@kernel
def clearances(discs: np.ndarray, places: np.ndarray, box: Box) -> np.ndarray:
    """Return the distance from each disc's centre to the nearest of some places."""
    band, distances = band_of(places, box), np.full(len(discs), np.inf)
    for row in range(len(discs)):
        for other in nearest(discs[row], places, band, box, np.int64(1)):
            distances[row] = np.sqrt(_square(discs[row], places[other], box))
    return distances
