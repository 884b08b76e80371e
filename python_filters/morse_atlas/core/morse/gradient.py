"""The discrete gradient of a field on a grid: flow directions and saddles.

This is the gradient of Robins, Wood and Sheppard, as TTK computes it, reduced to two dimensions.
Equal values are ordered by vertex index. Fields are flat and framed by NaN, so that the outside
and holes are one case and no step needs a bounds check.
"""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.kernels import subroutine
from morse_atlas.core.morse.links import (
    ALL_SIX,
    BY_INDEX,
    DX,
    DY,
    EAST,
    LINK_BITS,
    NORTH,
    NORTHWEST,
    NOWHERE,
    OPPOSITE,
    PASS_COUNTS,
    PASSES,
    SOUTH,
    SOUTHEAST,
    WEST,
    WRAP_EAST,
    WRAP_NORTH,
    WRAP_SOUTH,
    WRAP_WEST,
)

_PENALTY = np.array([np.inf, 0])  # Added to a value, it rules that out unless its index is 1.


class Gradient(NamedTuple):
    values: np.ndarray
    steps: np.ndarray  # Per direction, the change of vertex index.
    links: np.ndarray
    descent: np.ndarray  # Per vertex, the direction of its lowest neighbour if that is lower.
    ascent: np.ndarray  # The same for the highest.


class Saddles(NamedTuple):
    """Each saddle's vertex, and the directions from it to where its two lines of a kind start.

    down: NOWHERE, then along the critical edge. Hills that meet only along the boundary have none.
    up: to the higher ground on either side of that edge; NOWHERE for the outside.
    """

    vertex: np.ndarray
    down: np.ndarray
    up: np.ndarray


@subroutine
def framed(field: np.ndarray) -> np.ndarray:
    height, width = field.shape
    frame = np.empty((height + 2, width + 2), field.dtype)
    for x in range(width + 2):
        frame[0, x] = frame[height + 1, x] = np.nan
    for y in range(height):
        source, target = field[y], frame[y + 1, 1:]
        for x in range(width):
            target[x] = source[x] + (source[x] - source[x])  # Infinity becomes NaN.
        frame[y + 1, 0] = target[width] = np.nan
    return frame


@subroutine
def _lower(best: float, way: int, value: float, direction: int, wins_tie: bool) -> tuple:
    better = (value <= best) if wins_tie else (value < best)
    return (value if better else best), (np.int32(direction) if better else way)


@subroutine
def _steepest(centre: float, later: tuple, earlier: tuple, ways: tuple) -> np.int32:
    """Towards the lowest neighbour. Both triples are ordered away from the centre by index."""
    best, way = centre, np.int32(NOWHERE)
    for k in range(3):
        best, way = _lower(best, way, later[k], ways[k], np.bool_(False))
    for k in range(3):
        best, way = _lower(best, way, earlier[k], ways[3 + k], np.bool_(True))
    return way


@subroutine
def _link_bits(is_lower: bool, is_higher: bool, direction: int) -> np.int32:
    lower, higher = np.int32(1 << direction), np.int32(64 << direction)
    return lower if is_lower else higher if is_higher else np.int32(0)


@subroutine
def _packed(values: np.ndarray, stride: int) -> np.ndarray:
    """Per vertex: its link, its descent from bit 16 on, and its ascent from bit 24 on."""
    packed, first = np.empty(values.size, np.int32), stride + 1
    for i in range(first):
        packed[i] = packed[values.size - 1 - i] = NOWHERE << 16 | NOWHERE << 24
    # Shifted views, no branches and one result as wide as a float, so that it is vectorized well.
    below, level, above, out = values[1:], values[stride:], values[2 * stride :], packed[first:]
    for i in range(values.size - 2 * first):
        w, c, e = level[i], level[i + 1], level[i + 2]
        s, se, nw, n = below[i], below[i + 1], above[i], above[i + 1]
        # A diagonal between two holes would let an arc through a wall.
        nw = n if (w != w) & (n != n) else nw
        se = s if (e != e) & (s != s) else se
        descent = _steepest(
            c, (e, nw, n), (w, se, s), (EAST, NORTHWEST, NORTH, WEST, SOUTHEAST, SOUTH)
        )
        ascent = _steepest(
            -c, (-w, -se, -s), (-e, -nw, -n), (WEST, SOUTHEAST, SOUTH, EAST, NORTHWEST, NORTH)
        )
        out[i] = (
            _link_bits(e < c, e >= c, np.int32(EAST))
            | _link_bits(n < c, n >= c, np.int32(NORTH))
            | _link_bits(nw < c, nw >= c, np.int32(NORTHWEST))
            | _link_bits(w <= c, w > c, np.int32(WEST))
            | _link_bits(s <= c, s > c, np.int32(SOUTH))
            | _link_bits(se <= c, se > c, np.int32(SOUTHEAST))
            | descent << 16
            | ascent << 24
        )
    return packed


@subroutine
def gradient_of(frame: np.ndarray) -> Gradient:
    (rows, stride), values = frame.shape, frame.reshape(frame.size)
    packed, links = _packed(values, stride), np.empty(values.size, np.uint16)
    descent, ascent = np.empty(values.size, np.uint8), np.empty(values.size, np.uint8)
    for i in range(values.size):
        links[i], descent[i], ascent[i] = packed[i] & LINK_BITS, packed[i] >> 16, packed[i] >> 24
    steps = np.zeros(OPPOSITE.size, np.int64)
    for direction in range(NOWHERE + 1):
        steps[direction] = DY[direction] * stride + DX[direction]
    steps[WRAP_EAST], steps[WRAP_NORTH] = stride - 2, (rows - 2) * stride
    steps[WRAP_WEST], steps[WRAP_SOUTH] = -steps[WRAP_EAST], -steps[WRAP_NORTH]
    return Gradient(values, steps, links, descent, ascent)


@subroutine
def is_on_boundary(link: int) -> bool:
    return (link | link >> 6) & ALL_SIX != ALL_SIX


@subroutine
def _later_runs(ring: int) -> np.uint16:
    """Of the runs of set bits among six that close a circle, the starts of all but the first."""
    starts = np.uint16(ring & ~(ring << 1 | ring >> 5))
    return np.uint16(starts & (starts - 1))


@subroutine
def _candidates(links: np.ndarray) -> np.ndarray:
    """The vertices that may be saddles. They are few, so eight at a time are ruled out."""
    flags, found = np.empty((links.size + 7) // 8 * 8, np.uint8), 0
    for i in range(links.size):
        lower, higher = np.uint16(links[i] & ALL_SIX), np.uint16(links[i] >> 6)
        flags[i] = (_later_runs(lower) | _later_runs(higher)) != 0
    for i in range(links.size, flags.size):
        flags[i] = 0
    words, vertices = flags.view(np.uint64), np.empty(flags.size, np.uint32)
    marked, count = np.empty(words.size, np.uint32), 0
    for k in range(words.size):
        marked[np.uint64(count)] = k
        count += words[k] != 0
    for k in range(count):
        for offset in range(8):
            vertex = np.uint32(8 * marked[k] + offset)
            vertices[np.uint64(found)] = vertex
            found += flags[vertex]
    return vertices[:found]


@subroutine
def saddles_of(gradient: Gradient) -> Saddles:
    """Each run of lower neighbours has a critical edge, but for the run that the flow takes."""
    values, steps, links, descent, _ = gradient
    candidates, capacity = _candidates(links), 0
    for vertex in candidates:
        capacity += PASS_COUNTS[links[vertex]]

    vertices, runs = np.empty(capacity, np.int32), np.empty(capacity, np.uint8)
    down, up = np.empty((capacity, 2), np.uint8), np.empty((capacity, 2), np.uint8)
    count = 0
    for vertex in candidates:
        link = links[vertex]
        for k in range(PASS_COUNTS[link]):
            vertices[count], runs[count] = vertex, PASSES[link, k, 0]
            up[count, 0], up[count, 1] = PASSES[link, k, 1], PASSES[link, k, 2]
            count += not runs[count] >> descent[vertex] & 1
    for saddle in range(count):
        lowest, way, vertex, run = np.inf, NOWHERE, vertices[saddle], runs[saddle]
        for k in range(6):  # By arithmetic, since no branch here can be predicted.
            direction = BY_INDEX[k]
            value = values[np.uint64(vertex + steps[direction])] + _PENALTY[run >> direction & 1]
            way += (direction - way) * (value < lowest)
            lowest = value if value < lowest else lowest
        down[saddle, 0], down[saddle, 1] = NOWHERE, way
    return Saddles(vertices[:count], down[:count], up[:count])
