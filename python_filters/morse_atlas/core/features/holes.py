"""Small holes are bridged, so that a missing sample or an islet cuts no feature in two."""

import numpy as np

from morse_atlas.core.features.neighbours import Neighbours
from morse_atlas.core.kernels import subroutine

_MAX_WIDTH = 5  # In samples.
_SWEEPS, _OVER_RELAXATION = 40, 1.5
_VALID, _UNSEEN, _SEEN, _MEASURED = range(4)


@subroutine
def _spread(
    start: int, around: Neighbours, states: np.ndarray, hole: np.ndarray
) -> tuple[int, int]:
    """List the connected samples that are in the state of the start, and move them to the next.

    Returns how many they are, and in how many rings around the start they lie.
    """
    patterns, starts, steps = around
    state, hole[0], done, count, rings = states[start], start, 0, 1, 0
    states[start] = state + 1
    while done < count:
        end, rings = count, rings + 1
        for sample in hole[done:end]:
            for k in range(starts[patterns[sample]], starts[patterns[sample] + 1]):
                other = np.uint32(sample + steps[k])
                if states[other] == state:
                    states[other], hole[count], count = state + 1, other, count + 1
        done = end
    return count, rings


@subroutine
def _excess(values: np.ndarray, sample: int, around: Neighbours) -> tuple[float, np.int64]:
    """Return by how much a sample exceeds the mean of its neighbours, and how many those are."""
    first, end = around.starts[around.patterns[sample]], around.starts[around.patterns[sample] + 1]
    total = 0.0
    for k in range(first, end):
        total += values[np.uint32(sample + around.steps[k])]
    return values[sample] - total / (end - first), np.int64(end - first)


@subroutine
def _relax(values: np.ndarray, gaps: np.ndarray, around: Neighbours, is_outer: np.ndarray) -> None:
    """Give the gaps the values that bend the field least, which continues a peak across them."""
    patterns, starts, steps = around
    for _ in range(_SWEEPS):
        for sample in gaps:
            slope, stiffness = _excess(values, np.int64(sample), around)[0], 1.0
            for k in range(starts[patterns[sample]], starts[patterns[sample] + 1]):
                other = sample + np.int64(steps[k])
                if not is_outer[other]:
                    excess, count = _excess(values, other, around)
                    slope, stiffness = slope - excess / count, stiffness + 1 / count**2
            values[sample] -= _OVER_RELAXATION * slope / stiffness


@subroutine
def bridged(
    field: np.ndarray, around: Neighbours, touching: Neighbours, on_boundary: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the field with its small holes filled, and what lies on the boundary or by a hole.

    touching: the neighbours that make a hole connected. A diagonal wall is one hole.
    """
    missing = 0
    for sample in range(field.size):
        missing += field[sample] - field[sample] != 0
    if not missing:
        return field, on_boundary
    values, is_outer, (patterns, starts, steps) = field.copy(), on_boundary.copy(), around
    states, holes, gaps = np.empty(field.size, np.uint8), np.empty(missing, np.uint32), 0
    for sample in range(field.size):
        states[sample] = _UNSEEN if field[sample] - field[sample] != 0 else _VALID
    for start in range(field.size):
        if states[start] != _UNSEEN:
            continue
        count, width = _spread(start, touching, states, holes[gaps:])
        hole = holes[gaps : gaps + count]
        if width <= _MAX_WIDTH:  # From its far end, the rings span the whole hole.
            width = _spread(np.int64(hole[-1]), touching, states, hole)[1]
        is_small, shore = width <= _MAX_WIDTH, 0.0
        for sample in hole:
            is_small &= not on_boundary[sample]
        for sample in hole:
            for k in range(starts[patterns[sample]], starts[patterns[sample] + 1]):
                other = np.uint32(sample + steps[k])
                if states[other] == _VALID:
                    is_outer[other] |= not is_small
                    shore = field[other]
            values[sample] = shore if is_small else np.nan
        gaps += count * is_small
    _relax(values, holes[:gaps], around, is_outer)
    return values, is_outer
