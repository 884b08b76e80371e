"""The flow lines and saddles of one kind in a volume, on TTK's tetrahedra.

A vertex has 14 neighbours. Only the saddles that join sublevel sets are needed for the extremum
graph (Correa, Lindstrom and Bremer 2011), so no saddle is paired with another. Maxima are the
minima of the negated volume. As in two dimensions, the volume is flat and framed by NaN.
"""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.kernels import subroutine
from morse_atlas.core.morse.links import (
    DOWNWARD,
    DX,
    DY,
    NOWHERE,
    OPPOSITE,
    UPWARD,
    WRAP_DOWN,
    WRAP_EAST,
    WRAP_NORTH,
    WRAP_SOUTH,
    WRAP_UP,
    WRAP_WEST,
)
from morse_atlas.core.morse.persistence import Family, pair_minima, unpaired_family
from morse_atlas.core.morse.sorting import stable_order

_ABOVE = np.array([(1, 0, 0), (1, 0, -1), (1, 1, 0), (1, 1, -1)])
# Per direction, the move along z, y and x. A jump across a seam has none.
MOVES = np.zeros((OPPOSITE.size, 3), np.int64)
MOVES[: NOWHERE + 1, 1:], MOVES[UPWARD:DOWNWARD], MOVES[DOWNWARD:WRAP_UP] = (
    np.c_[DY, DX],
    _ABOVE,
    -_ABOVE,
)
_NEIGHBOURS = np.flatnonzero(MOVES.any(axis=1))
_PER_LENGTH = (1 / np.linalg.norm(MOVES[_NEIGHBOURS], axis=1)).astype(np.float32)
_WRAPS = np.array([(WRAP_UP, WRAP_DOWN), (WRAP_NORTH, WRAP_SOUTH), (WRAP_EAST, WRAP_WEST)])
_ALL = (1 << len(_NEIGHBOURS)) - 1
_CHUNK = 2048  # Vertices whose comparisons stay in the cache.


def _first_components() -> np.ndarray:
    """For each set of neighbours as a bit mask, its part that is connected to its lowest bit."""
    moves, masks = MOVES[_NEIGHBOURS], np.arange(_ALL + 1)
    is_edge = ((moves[:, None] - moves)[:, :, None] == moves).all(axis=3).any(axis=2)
    found = masks & -masks
    for _ in moves:
        for bit, around in enumerate(is_edge @ (1 << np.arange(len(moves)))):
            found |= (found >> bit & 1) * around & masks
    return found.astype(np.uint16)


_FIRST_COMPONENT = _first_components()


class VolumeGradient(NamedTuple):
    """values: negated for maxima. saddles: their vertices, in the order of `family`'s legs.

    A saddle with both legs NOWHERE is a low point of the boundary.
    """

    values: np.ndarray
    steps: np.ndarray
    is_outer: np.ndarray  # Per vertex, whether it lies on the boundary or beside a hole.
    saddles: np.ndarray
    family: Family


@subroutine
def framed_volume(field: np.ndarray, periodic: np.ndarray, sign: int) -> np.ndarray:
    depth, height, width = field.shape
    frame, factor = np.empty((depth + 2, height + 2, width + 2), field.dtype), np.float32(sign)
    for z in range(depth + 2):
        for y in range(height + 2):
            target = frame[z, y]
            if (0 < z <= depth or periodic[0]) and (0 < y <= height or periodic[1]):
                source, inner = field[(z - 1) % depth, (y - 1) % height], target[1:]
                for x in range(width):
                    inner[x] = factor * source[x] + (source[x] - source[x])  # Infinity becomes NaN.
                target[0] = target[width] if periodic[2] else np.nan
                target[width + 1] = target[1] if periodic[2] else np.nan
            else:
                for x in range(width + 2):
                    target[x] = np.nan
    return frame.reshape(frame.size)


@subroutine
def _steps(shape: tuple, mirror: np.ndarray) -> np.ndarray:
    strides, steps = (
        ((shape[1] + 2) * (shape[2] + 2), shape[2] + 2, 1),
        np.zeros(len(MOVES), np.int64),
    )
    for axis in range(3):
        for way in range(len(MOVES)):
            steps[way] += mirror[axis] * MOVES[way, axis] * strides[axis]
        steps[_WRAPS[axis, 0]] = shape[axis] * strides[axis]
        steps[_WRAPS[axis, 1]] = -shape[axis] * strides[axis]
    return steps


@subroutine
def _descents(values: np.ndarray, steps: np.ndarray, margin: int, sign: int) -> tuple:
    """Per vertex: the steepest way down, its lower neighbours, and whether one is missing."""
    flow, lower = np.empty(values.size, np.uint8), np.zeros(values.size, np.uint16)
    is_outer = np.zeros(values.size, np.bool_)
    slopes, ways, bits = (
        np.empty(_CHUNK, values.dtype),
        np.empty(_CHUNK, np.int32),
        np.empty(_CHUNK, np.int32),
    )
    for i in range(margin):
        flow[i] = flow[values.size - 1 - i] = NOWHERE
    for start in range(margin, values.size - margin, _CHUNK):
        count, centres = min(_CHUNK, values.size - margin - start), values[start:]
        for i in range(count):
            slopes[i], ways[i], bits[i] = -1, NOWHERE, 0
        for k in range(len(_NEIGHBOURS)):
            way, bit, weight = np.int32(_NEIGHBOURS[k]), np.int32(1 << k), _PER_LENGTH[k]
            others, wins_tie = values[start + steps[way] :], sign * steps[way] < 0
            for i in range(count):
                centre, other = centres[i], others[i]
                is_lower, slope = (
                    (other < centre) | ((other == centre) & wins_tie),
                    (centre - other) * weight,
                )
                is_best = is_lower & (slope > slopes[i])
                # Adding zero keeps the compiler from masking the stores, which is slow.
                slopes[i] = (slope if is_best else slopes[i]) + np.float32(0)
                ways[i] += (way - ways[i]) * np.int32(is_best)
                bits[i] |= bit * np.int32(is_lower) | np.int32(_ALL + 1) * np.int32(other != other)
        own_flow, own_lower, own_outer = flow[start:], lower[start:], is_outer[start:]
        for i in range(count):
            own_flow[i], own_lower[i] = ways[i], bits[i] & _ALL
            own_outer[i] = (bits[i] > _ALL) & (centres[i] == centres[i])
    return flow, lower, is_outer


@subroutine
def _jump(vertex: int, shape: tuple, periodic: np.ndarray) -> int:
    """The direction that takes a ghost in the frame towards its vertex; NOWHERE for any other."""
    for axis in range(2, -1, -1):
        vertex, at = divmod(vertex, shape[axis] + 2)
        if periodic[axis] and not 0 < at <= shape[axis]:
            return _WRAPS[axis, 1 if at else 0]
    return NOWHERE


@subroutine
def _join_seams(
    values: np.ndarray,
    steps: np.ndarray,
    found: tuple,
    shape: tuple,
    periodic: np.ndarray,
    sign: int,
) -> None:
    """Ghosts jump to the far side. Beside them, ties go by the index of the vertex itself."""
    flow, lower, is_outer = found
    for row in range((shape[0] + 2) * (shape[1] + 2)):
        z, y = divmod(row, shape[1] + 2)
        is_inner = 1 < z < shape[0] and 1 < y < shape[1]
        for x in range(shape[2] + 2):
            vertex = row * (shape[2] + 2) + x
            if (is_inner and 1 < x < shape[2]) or values[vertex] != values[vertex]:
                continue
            flow[vertex], lower[vertex], steepest = _jump(vertex, shape, periodic), 0, -1.0
            if flow[vertex] != NOWHERE:
                is_outer[vertex] = False
                continue
            for k in range(len(_NEIGHBOURS)):
                other = vertex + steps[_NEIGHBOURS[k]]
                slope = (values[vertex] - values[other]) * _PER_LENGTH[k]
                for _ in range(3 * (slope == 0)):
                    other += steps[_jump(other, shape, periodic)]
                if values[other] < values[vertex] or (
                    values[other] == values[vertex] and sign * (other - vertex) < 0
                ):
                    lower[vertex] |= 1 << k
                    if slope > steepest:
                        steepest, flow[vertex] = slope, _NEIGHBOURS[k]


@subroutine
def _saddles(values: np.ndarray, steps: np.ndarray, found: tuple) -> tuple[np.ndarray, np.ndarray]:
    """Each part of a vertex's lower link has a saddle, but for the part that the flow takes."""
    flow, lower, is_outer = found
    candidates, count = np.empty(values.size, np.uint32), 0
    for vertex in range(values.size):
        candidates[np.uint64(count)] = vertex
        count += (_FIRST_COMPONENT[lower[vertex]] != lower[vertex]) | is_outer[vertex]
    most = len(_NEIGHBOURS) // 2 * count
    vertices, legs, saddles = np.empty(most, np.int32), np.empty((most, 2), np.uint8), 0
    for vertex in candidates[:count]:
        left, is_low_point = np.int64(lower[vertex]), is_outer[vertex]
        for k in range(len(_NEIGHBOURS) * is_low_point):
            if left >> k & 1 and is_outer[vertex + steps[_NEIGHBOURS[k]]]:
                is_low_point = False
                break
        vertices[saddles], legs[saddles, 0], legs[saddles, 1] = vertex, NOWHERE, NOWHERE
        saddles += is_low_point
        if _FIRST_COMPONENT[left] == left:
            continue
        while left:
            part, best, steepest, has_flow = _FIRST_COMPONENT[left], NOWHERE, -1.0, False
            left ^= part
            for k in range(len(_NEIGHBOURS)):
                if part >> k & 1:
                    way = _NEIGHBOURS[k]
                    slope = (values[vertex] - values[vertex + steps[way]]) * _PER_LENGTH[k]
                    has_flow |= way == flow[vertex]
                    if slope > steepest:
                        best, steepest = way, slope
            vertices[saddles], legs[saddles, 0], legs[saddles, 1] = vertex, NOWHERE, best
            saddles += not has_flow
    return vertices[:saddles], legs[:saddles]


@subroutine
def volume_gradient(
    field: np.ndarray, periodic: np.ndarray, sign: int, mirror: np.ndarray
) -> VolumeGradient:
    """sign: 1 for minima, -1 for maxima. mirror: 1 or -1 for each axis, to turn the diagonals."""
    shape = field.shape
    values, steps = framed_volume(field, periodic, sign), _steps(shape, mirror)
    found = _descents(values, steps, (shape[1] + 3) * (shape[2] + 2) + 1, sign)
    if periodic[0] or periodic[1] or periodic[2]:
        _join_seams(values, steps, found, shape, periodic, sign)
    vertices, legs = _saddles(values, steps, found)
    heights = np.empty(vertices.size)
    for saddle in range(vertices.size):
        heights[saddle] = values[vertices[saddle]]
    family = unpaired_family(
        found[0], steps, vertices, legs, stable_order(heights), np.bool_(False)
    )
    pair_minima(values, family, heights)
    return VolumeGradient(values, steps, found[2], vertices, family)
