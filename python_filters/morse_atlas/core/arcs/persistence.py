"""Persistence of a gradient's saddles: minima pair by sublevel sets, maxima by superlevel sets.

Only saddles are sorted, and only the flow lines that leave them are followed.
"""

from typing import Any, NamedTuple

import numpy as np

from morse_atlas.core.arcs.gradient import Gradient, Saddles
from morse_atlas.core.arcs.links import ALL_SIX, NOWHERE
from morse_atlas.core.kernels import inlined, kernel

NONE = -1


class Family(NamedTuple):
    """The flow lines of one kind, descending or ascending. Each saddle has two legs of them."""

    flow: np.ndarray  # Per vertex, a direction.
    legs: np.ndarray  # (saddle, 2) directions to where the two lines start.
    basins: np.ndarray  # (saddle, 2) numbers of the extrema that they reach; NONE for the outside.
    extrema: np.ndarray  # Their vertices.
    dying_leg: np.ndarray  # Per saddle, the leg whose extremum dies there, or NONE.
    lifetime: np.ndarray  # Per saddle, the persistence of that extremum.
    order: np.ndarray  # The saddles, in the order that the water reaches them.


class Pairs(NamedTuple):
    persistence: np.ndarray  # Per saddle: it stays at thresholds up to this.
    descending: Family
    ascending: Family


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
def _follow(
    flow: np.ndarray, steps: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The number of the extremum that each start leads to, and those extrema."""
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
    return ends.reshape(starts.shape), extrema[:found]


@inlined
def _root(parent: np.ndarray, node: int) -> Any:
    root = np.uint32(node)
    while parent[root] != root:
        parent[root] = parent[parent[root]]
        root = parent[root]
    return root


@inlined
def _is_higher(heights: np.ndarray, vertices: np.ndarray, a: int, b: int) -> bool:
    return (heights[a] > heights[b]) | ((heights[a] == heights[b]) & (vertices[a] > vertices[b]))


@kernel
def _family(
    flow: np.ndarray,
    steps: np.ndarray,
    vertices: np.ndarray,
    legs: np.ndarray,
    order: np.ndarray,
    nowhere_is_outside: bool,
) -> Family:
    """With no pairs yet."""
    starts = np.empty(legs.shape, np.int32)
    for k, vertex in enumerate(vertices):
        for leg in range(2):
            is_outside = nowhere_is_outside and legs[k, leg] == NOWHERE
            starts[k, leg] = NONE if is_outside else vertex + steps[legs[k, leg]]
    basins, extrema = _follow(flow, steps, starts)
    return Family(
        flow,
        legs,
        basins,
        extrema,
        np.full(order.size, NONE, np.int8),
        np.full(order.size, np.inf),
        order,
    )


@kernel
def _pair_minima(values: np.ndarray, family: Family, heights: np.ndarray) -> None:
    """Raise the water: where two basins meet, the shallower one's minimum dies."""
    _, _, basins, minima, dying_leg, lifetime, order = family
    depths = values[minima].astype(np.float64)
    parent = np.arange(minima.size).astype(np.uint32)
    for saddle in order:
        a, b = _root(parent, basins[saddle, 0]), _root(parent, basins[saddle, 1])
        if a != b:
            leg = 0 if _is_higher(depths, minima, a, b) else 1
            dying, elder = (b, a) if leg else (a, b)
            parent[dying] = elder
            dying_leg[saddle], lifetime[saddle] = leg, heights[saddle] - depths[dying]


@kernel
def _pair_maxima(gradient: Gradient, family: Family, heights: np.ndarray) -> np.ndarray:
    """Lower the water: where two hills meet, the lesser one's maximum dies.

    Returns, per saddle, the persistence of the maximum that its descending arcs close a ring
    around. That is the dying one, unless its hill reaches the boundary, where no ring can close.
    """
    _, _, hills, maxima, dying_leg, lifetime, order = family
    tops = gradient.values[maxima].astype(np.float64)
    coastal = (gradient.links[maxima] & ALL_SIX) != ALL_SIX
    parent = np.arange(maxima.size).astype(np.uint32)
    # One entry more, which NONE indexes: a ring around a hole always stays.
    persistence, ringed = np.full(maxima.size + 1, np.inf), np.full(order.size, NONE, np.int32)
    for saddle in order:
        left, right = hills[saddle, 0], hills[saddle, 1]
        if left == NONE and right == NONE:
            continue
        a = _root(parent, right if left == NONE else left)
        b = _root(parent, left if right == NONE else right)
        if left == NONE or right == NONE:
            ringed[saddle] = NONE if coastal[a] else a
            coastal[a] = True
        elif a != b:
            leg = 1 if _is_higher(tops, maxima, a, b) else 0
            dying, elder = (b, a) if leg else (a, b)
            parent[dying] = elder
            dying_leg[saddle] = leg
            lifetime[saddle] = persistence[dying] = tops[dying] - heights[saddle]
            ringed[saddle] = dying if not coastal[dying] else NONE if coastal[elder] else elder
            coastal[elder] |= coastal[dying]
    return persistence[ringed]


@kernel
def pairs_of(gradient: Gradient, saddles: Saddles) -> Pairs:
    values, steps, _, descent, ascent = gradient
    heights = values[saddles.vertex].astype(np.float64)
    order = stable_order(heights)
    descending = _family(descent, steps, saddles.vertex, saddles.down, order, np.bool_(False))
    ascending = _family(
        ascent, steps, saddles.vertex, saddles.up, order[::-1].copy(), np.bool_(True)
    )
    _pair_minima(values, descending, heights)
    persistence = _pair_maxima(gradient, ascending, heights)
    for saddle in range(order.size):
        if descending.dying_leg[saddle] != NONE:
            persistence[saddle] = descending.lifetime[saddle]
    return Pairs(persistence, descending, ascending)
