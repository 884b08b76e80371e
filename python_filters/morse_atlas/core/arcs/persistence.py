"""Persistence of a gradient's saddles: minima pair by sublevel sets, maxima by superlevel sets.

Only saddles are sorted, and only the flow lines that leave them are followed.
"""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.arcs.gradient import Gradient, Saddles
from morse_atlas.core.arcs.links import ALL_SIX, NOWHERE
from morse_atlas.core.kernels import inlined, kernel

NONE = -1


class Ends(NamedTuple):
    """The extrema that flow lines from the saddles reach."""

    vertex: np.ndarray  # Per extremum.
    of_saddle: np.ndarray  # (saddle, 2) extremum numbers; NONE for the outside.
    of_vertex: np.ndarray  # Extremum number + 1 on the lines followed, else 0.


class Pairs(NamedTuple):
    order: np.ndarray  # Saddle numbers, from low to high.
    persistence: np.ndarray  # Per saddle: it stays at thresholds up to this.
    minima: Ends
    drains: np.ndarray  # Per saddle, the end (0 or 1) whose minimum it cancels, or NONE.
    maximum_persistence: np.ndarray


@kernel
def stable_order(heights: np.ndarray) -> np.ndarray:
    """A radix argsort: several times as fast as comparing, and equal heights keep their order."""
    keys = (heights + 0.0).view(np.int64)  # Adding zero makes -0.0 equal 0.0.
    varying = 0
    for k in range(keys.size):
        keys[k] ^= (keys[k] >> 63) | (-1 << 63)
        varying |= keys[k] ^ keys[0]
    order, spare = np.arange(keys.size).astype(np.uint32), np.empty(keys.size, np.uint32)
    starts = np.empty(257, np.uint32)
    for shift in range(0, 64, 8):
        if not varying >> shift & 255:
            continue
        starts[:] = 0
        for key in keys:
            starts[(key >> shift & 255) + 1] += 1
        for digit in range(256):
            starts[digit + 1] += starts[digit]
        for k in order:
            digit = keys[k] >> shift & 255
            spare[starts[digit]] = k
            starts[digit] += 1
        order, spare = spare, order
    return order


@kernel
def _follow(flow: np.ndarray, steps: np.ndarray, starts: np.ndarray) -> Ends:
    reached = np.zeros(flow.size, np.int32)
    extrema, line = np.empty(starts.size, np.int32), np.empty(flow.size, np.uint32)
    ends = np.full(starts.size, NONE, np.int32)
    found = 0
    for k, start in enumerate(starts.ravel()):
        if start == NONE:
            continue
        vertex, length = np.uint32(start), 0
        while not reached[vertex] and flow[vertex] != NOWHERE:
            line[np.uint64(length)] = vertex
            length += 1
            vertex = np.uint32(vertex + steps[flow[vertex]])
        if not reached[vertex]:
            extrema[found] = vertex
            found += 1
            reached[vertex] = found
        label = reached[vertex]
        for passed in range(length):
            reached[line[passed]] = label
        ends[k] = label - 1
    return Ends(extrema[:found], ends.reshape(starts.shape), reached)


@inlined
def _root(parent: np.ndarray, node: int) -> int:
    root = np.uint32(node)
    while parent[root] != root:
        parent[root] = parent[parent[root]]
        root = parent[root]
    return root


@inlined
def _is_higher(heights: np.ndarray, vertices: np.ndarray, a: int, b: int) -> bool:
    return (heights[a] > heights[b]) | ((heights[a] == heights[b]) & (vertices[a] > vertices[b]))


@kernel
def _pair_minima(
    values: np.ndarray, minima: Ends, heights: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Raise the water: where two basins meet, the shallower one's minimum dies."""
    vertices, ends, _ = minima
    depths = values[vertices].astype(np.float64)
    parent = np.arange(vertices.size).astype(np.uint32)
    persistence, drains = np.full(order.size, np.inf), np.full(order.size, NONE, np.int8)
    for saddle in order:
        a, b = _root(parent, ends[saddle, 0]), _root(parent, ends[saddle, 1])
        if a != b:
            end = 0 if _is_higher(depths, vertices, a, b) else 1
            dying, elder = (b, a) if end else (a, b)
            parent[dying] = elder
            persistence[saddle], drains[saddle] = heights[saddle] - depths[dying], end
    return persistence, drains


@kernel
def _pair_maxima(
    gradient: Gradient, maxima: Ends, heights: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Lower the water: where two hills meet, the lesser one's maximum dies.

    Also returns, per saddle, the maximum that its arcs close a ring around. That is the one that
    dies, unless it stands on a hill that reaches the boundary, where no ring can close.
    """
    vertices, ends, _ = maxima
    tops = gradient.values[vertices].astype(np.float64)
    links = gradient.links[vertices]
    coastal = (links & ALL_SIX) != ALL_SIX
    parent = np.arange(vertices.size).astype(np.uint32)
    persistence, ringed = np.full(vertices.size, np.inf), np.full(order.size, NONE, np.int32)
    for saddle in order[::-1]:
        left, right = ends[saddle, 0], ends[saddle, 1]
        if left == NONE and right == NONE:
            continue
        a = _root(parent, right if left == NONE else left)
        b = _root(parent, left if right == NONE else right)
        if left == NONE or right == NONE:
            ringed[saddle] = NONE if coastal[a] else a
            coastal[a] = True
        elif a != b:
            dying, elder = (b, a) if _is_higher(tops, vertices, a, b) else (a, b)
            parent[dying] = elder
            persistence[dying] = tops[dying] - heights[saddle]
            ringed[saddle] = dying if not coastal[dying] else NONE if coastal[elder] else elder
            coastal[elder] |= coastal[dying]
    return persistence, ringed


@kernel
def pairs_of(gradient: Gradient, saddles: Saddles) -> Pairs:
    values, steps, _, descent, ascent = gradient
    vertices, edges, lefts, rights = saddles
    heights = np.empty(vertices.size)
    down, up = np.empty((vertices.size, 2), np.int32), np.empty((vertices.size, 2), np.int32)
    for k, vertex in enumerate(vertices):
        heights[k] = values[vertex]
        down[k, 0], down[k, 1] = vertex, vertex + steps[edges[k]]
        up[k, 0] = NONE if lefts[k] == NOWHERE else vertex + steps[lefts[k]]
        up[k, 1] = NONE if rights[k] == NOWHERE else vertex + steps[rights[k]]
    order = stable_order(heights)
    minima = _follow(descent, steps, down)
    persistence, drains = _pair_minima(values, minima, heights, order)
    of_maxima, ringed = _pair_maxima(gradient, _follow(ascent, steps, up), heights, order)
    for k in range(vertices.size):
        if drains[k] == NONE and ringed[k] != NONE:
            persistence[k] = of_maxima[ringed[k]]
    return Pairs(order, persistence, minima, drains, of_maxima)
