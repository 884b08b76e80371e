"""The six neighbours of a grid vertex in TTK's triangulation, and what their pattern means.

A vertex's link is twelve bits: bit k says that neighbour k is lower, bit 6 + k that it is higher.
A neighbour with neither bit lies outside the domain or in a hole. The tables are indexed by link.
"""

import itertools

import numpy as np

# Counter-clockwise. Directions k and (k + 3) % 6 are opposite; NOWHERE stays in place.
EAST, NORTH, NORTHWEST, WEST, SOUTH, SOUTHEAST, NOWHERE = range(7)
# On a periodic domain, these lead from the frame to the far side, and back. See `seams`.
WRAP_EAST, WRAP_NORTH, WRAP_WEST, WRAP_SOUTH = range(7, 11)
# A volume has eight more neighbours, in the layers above and below, and two more seams.
UPWARD, DOWNWARD, WRAP_UP, WRAP_DOWN = 11, 15, 19, 20
OPPOSITE = np.array(
    [3, 4, 5, 0, 1, 2, 6, 9, 10, 7, 8, 15, 16, 17, 18, 11, 12, 13, 14, 20, 19], "u1"
)
DX = np.array([1, 0, -1, -1, 0, 1, 0])
DY = np.array([0, 1, 1, 0, -1, -1, 0])
BY_INDEX = np.array([SOUTH, SOUTHEAST, WEST, EAST, NORTHWEST, NORTH])
ALL_SIX = 0b111111
LINK_BITS = (1 << 12) - 1

_LOWER, _HIGHER, _ABSENT = "LH."


def _runs(ring: str, letters: str) -> list[list[int]]:
    """The unbroken stretches of these letters around the ring; none if they close it."""
    starts = [k for k in range(6) if ring[k] in letters and ring[k - 1] not in letters]
    turns = ([(start + k) % 6 for k in range(6)] for start in starts)
    return [list(itertools.takewhile(lambda k: ring[k] in letters, turn)) for turn in turns]


def _passes(ring: str) -> list[tuple[int, int, int]]:
    """Where higher ground meets at a vertex: (lower run between, one side, the other side).

    A side is a higher neighbour, or NOWHERE for the outside. The run is a bit mask; it is
    empty where only the outside separates the two sides.
    """
    banks = _runs(ring, _HIGHER + _ABSENT) if _LOWER in ring else [list(range(6))]
    hills = [
        [run[len(run) // 2] for run in _runs(ring, _HIGHER) if run[0] in bank] for bank in banks
    ]
    side = {k: [*hill, NOWHERE][0] for bank, hill in zip(banks, hills, strict=True) for k in bank}
    valleys = _runs(ring, _LOWER)
    saddles = [
        (sum(1 << k for k in run), side[(run[0] - 1) % 6], side[(run[-1] + 1) % 6])
        for run in valleys
        if len(valleys) > 1
    ]
    return saddles + [(0, hill[0], other) for hill in hills for other in hill[1:]]


def _tables() -> tuple[np.ndarray, np.ndarray]:
    counts, passes = np.zeros(1 << 12, np.uint8), np.zeros((1 << 12, 3, 3), np.uint8)
    for ring in map("".join, itertools.product(_LOWER + _HIGHER + _ABSENT, repeat=6)):
        link = sum((at == _LOWER) << k | (at == _HIGHER) << (6 + k) for k, at in enumerate(ring))
        found = _passes(ring)
        counts[link] = len(found)
        passes[link, : len(found)] = np.reshape(found, (-1, 3))
    return counts, passes


PASS_COUNTS, PASSES = _tables()
