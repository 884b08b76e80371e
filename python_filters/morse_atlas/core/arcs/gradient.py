"""The discrete gradient of a field on a grid: flow directions and saddles.

This is the gradient of Robins, Wood and Sheppard, as TTK computes it, reduced to two dimensions.
Equal values are ordered by vertex index. Fields are flat and framed by NaN, so that the outside
and holes are one case and no step needs a bounds check.
"""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.arcs.links import (
    BY_INDEX,
    DX,
    DY,
    EAST,
    NORTH,
    NORTHWEST,
    NOWHERE,
    PASS_COUNTS,
    PASSES,
    SOUTH,
    SOUTHEAST,
    WEST,
)
from morse_atlas.core.kernels import inlined, kernel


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


@kernel
def framed(field: np.ndarray) -> np.ndarray:
    height, width = field.shape
    frame = np.empty((height + 2, width + 2), field.dtype)
    frame[0] = frame[-1] = frame[:, 0] = frame[:, -1] = np.nan
    for y in range(height):
        source, target = field[y], frame[y + 1, 1:]
        for x in range(width):
            target[x] = source[x] if abs(source[x]) < np.inf else np.nan
    return frame


@inlined
def _lower(best: float, way: int, value: float, direction: int, wins_tie: bool) -> tuple:
    better = (value <= best) if wins_tie else (value < best)
    return (value if better else best), (direction if better else way)


@inlined
def _steepest(centre: float, later: tuple, earlier: tuple, ways: tuple) -> int:
    """Towards the lowest neighbour. Both triples are ordered away from the centre by index."""
    best, way = _lower(centre, np.uint8(NOWHERE), later[0], np.uint8(ways[0]), False)
    best, way = _lower(best, way, later[1], np.uint8(ways[1]), False)
    best, way = _lower(best, way, later[2], np.uint8(ways[2]), False)
    best, way = _lower(best, way, earlier[0], np.uint8(ways[3]), True)
    best, way = _lower(best, way, earlier[1], np.uint8(ways[4]), True)
    return _lower(best, way, earlier[2], np.uint8(ways[5]), True)[1]


@inlined
def _link_bits(is_lower: bool, is_higher: bool, direction: int) -> np.uint16:
    return np.uint16((1 << direction if is_lower else 0) | (64 << direction if is_higher else 0))


@kernel
def gradient_of(frame: np.ndarray) -> Gradient:
    stride, values = frame.shape[1], frame.ravel()
    links = np.zeros(values.size, np.uint16)
    descent = np.full(values.size, NOWHERE, np.uint8)
    ascent = descent.copy()
    # Shifted views and no branches, so that the loop is vectorized.
    first = stride + 1
    below, level, above = values[1:], values[stride:], values[2 * stride :]
    link_out, descent_out, ascent_out = links[first:], descent[first:], ascent[first:]
    for i in range(values.size - 2 * first):
        w, c, e = level[i], level[i + 1], level[i + 2]
        s, se, nw, n = below[i], below[i + 1], above[i], above[i + 1]
        # A diagonal between two holes would let an arc through a wall.
        nw = n if (w != w) & (n != n) else nw
        se = s if (e != e) & (s != s) else se
        link_out[i] = (
            _link_bits(e < c, e >= c, EAST)
            | _link_bits(n < c, n >= c, NORTH)
            | _link_bits(nw < c, nw >= c, NORTHWEST)
            | _link_bits(w <= c, w > c, WEST)
            | _link_bits(s <= c, s > c, SOUTH)
            | _link_bits(se <= c, se > c, SOUTHEAST)
        )
        descent_out[i] = _steepest(
            c, (e, nw, n), (w, se, s), (EAST, NORTHWEST, NORTH, WEST, SOUTHEAST, SOUTH)
        )
        ascent_out[i] = _steepest(
            -c, (-w, -se, -s), (-e, -nw, -n), (WEST, SOUTHEAST, SOUTH, EAST, NORTHWEST, NORTH)
        )
    return Gradient(values, DY * stride + DX, links, descent, ascent)


@inlined
def _lowest_in_run(values: np.ndarray, steps: np.ndarray, vertex: int, run: int) -> int:
    lowest, way = np.inf, NOWHERE
    for k in range(6):
        direction = BY_INDEX[k]
        value = values[np.uint64(vertex + steps[direction])]
        better = (run >> direction & 1 != 0) & (value < lowest)
        lowest, way = (value if better else lowest), (direction if better else way)
    return way


@kernel
def saddles_of(gradient: Gradient) -> Saddles:
    """Each run of lower neighbours has a critical edge, but for the run that the flow takes."""
    values, steps, links, descent, _ = gradient
    critical = np.empty(links.size, np.int32)
    found = capacity = 0
    for vertex in range(links.size):
        passes = PASS_COUNTS[links[vertex]]
        critical[np.uint64(found)] = vertex
        found += passes > 0
        capacity += passes

    vertices, runs = np.empty(capacity, np.int32), np.empty(capacity, np.uint8)
    down, up = np.full((capacity, 2), NOWHERE, np.uint8), np.empty((capacity, 2), np.uint8)
    count = 0
    for vertex in critical[:found]:
        link = links[vertex]
        for k in range(PASS_COUNTS[link]):
            vertices[count], runs[count] = vertex, PASSES[link, k, 0]
            up[count, 0], up[count, 1] = PASSES[link, k, 1], PASSES[link, k, 2]
            count += not runs[count] >> descent[vertex] & 1
    for k in range(count):
        down[k, 1] = _lowest_in_run(values, steps, vertices[k], runs[k])
    return Saddles(vertices[:count], down[:count], up[:count])
