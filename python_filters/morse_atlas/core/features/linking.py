"""Which feature of one step continues as which of the next.

Two do if each lies in the other's Morse cell (Engelke et al. 2021). On flat, noisy ground a cell
may end close to its extremum, so two that are left over also do if each is the other's nearest.
"""

from typing import Any

import numpy as np

from morse_atlas.core.kernels import kernel, subroutine
from morse_atlas.core.morse.persistence import NONE

_MAX_SEARCHED = 500  # With more features there is no flat ground, and the search would be slow.


@subroutine
def _offset(start: float, end: float, period: int) -> float:
    """The shorter way along an axis, whose period is 0 if it has none."""
    return end - start - period * np.rint((end - start) / period) if period else end - start


@subroutine
def _nearest(feature: Any, others: np.ndarray, periods: np.ndarray) -> int:
    """The row of the nearest of the same kind."""
    best, least = NONE, np.inf
    for row in range(others.size):
        square = 0.0 if others[row].kind == feature.kind else np.inf
        for axis in range(3):
            if square < least:
                square += (
                    _offset(feature.position[axis], others[row].position[axis], periods[axis]) ** 2
                )
        if square < least:
            best, least = row, square
    return best


@kernel
def link(
    before: np.ndarray,
    cells_before: np.ndarray,
    after: np.ndarray,
    cells_after: np.ndarray,
    periods: np.ndarray,
) -> None:
    """Fills in the successors and hosts of two steps' features, from what `features_of` gave."""
    for feature in before:
        feature.next_host = cells_after[feature.kind, feature.vertex]
    is_taken = np.zeros(after.size, np.bool_)
    for row in range(after.size):
        host = after[row].last_host = cells_before[after[row].kind, after[row].vertex]
        if host != NONE and before[host].next_host == row:
            before[host].successor, is_taken[row] = row, True
    for row in range(before.size if before.size <= _MAX_SEARCHED else 0):
        if before[row].successor == NONE:
            other = _nearest(before[row], after, periods)
            if (
                other != NONE
                and not is_taken[other]
                and _nearest(after[other], before, periods) == row
            ):
                before[row].successor = other
