"""Persistence of a gradient's saddles: minima pair by sublevel sets, maxima by superlevel sets.

Only saddles are sorted, and only the flow lines that leave them are followed.
"""

from typing import Any, NamedTuple

import numpy as np

from morse_atlas.core.kernels import inlined, subroutine
from morse_atlas.core.morse.gradient import Gradient, Saddles
from morse_atlas.core.morse.links import ALL_SIX, NOWHERE
from morse_atlas.core.morse.sorting import stable_order

NONE = -1
_STEPS_A_TURN = 3  # A step costs far less than looking for other legs.


class Family(NamedTuple):
    """The flow lines of one kind, descending or ascending. Each saddle has two legs of them."""

    flow: np.ndarray  # Per vertex, a direction.
    legs: np.ndarray  # (saddle, 2) directions to where the two lines start.
    basins: np.ndarray  # (saddle, 2) numbers of the extrema that they reach; NONE for the outside.
    extrema: np.ndarray  # Their vertices.
    dying_leg: np.ndarray  # Per saddle, the leg whose extremum dies there, or NONE.
    lifetime: np.ndarray  # Per saddle, the persistence of that extremum.
    persistence: np.ndarray  # The same per extremum. It is infinite for the last of a region.
    order: np.ndarray  # The saddles, in the order in which the level reaches them.


class Pairs(NamedTuple):
    persistence: np.ndarray  # Per saddle: it stays at thresholds up to this.
    descending: Family
    ascending: Family


@subroutine
def _follow(flow: np.ndarray, steps: np.ndarray, legs: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Moves these legs' ends along the flow until they meet another leg, and says which.

    One that is the first to reach an extremum meets itself. All legs take turns, since one alone
    would wait for each step's result.
    """
    first_leg = np.zeros(flow.size, np.uint32)  # Per vertex, 1 + the leg that halted there first.
    met, moving = np.empty(ends.size, np.uint32), legs.size
    while moving:
        count, moving = moving, 0
        for k in range(count):
            vertex = ends[legs[k]]
            for _ in range(_STEPS_A_TURN):
                vertex = np.uint32(vertex + steps[flow[vertex]])
            ends[legs[k]] = vertex
        for k in range(count):
            leg = legs[k]
            vertex = ends[leg]
            earlier = first_leg[vertex]
            first_leg[vertex] = first = earlier + (leg + 1) * (earlier == 0)
            met[leg], legs[np.uint64(moving)] = first - 1, leg
            moving += (earlier == 0) & (flow[vertex] != NOWHERE)
    return met


@subroutine
def unpaired_family(
    flow: np.ndarray,
    steps: np.ndarray,
    vertices: np.ndarray,
    legs: np.ndarray,
    order: np.ndarray,
    nowhere_is_outside: bool,
) -> Family:
    """The extremum that each leg leads to. Nothing has died yet."""
    count, inside, found = vertices.size, 0, 0
    followed, ends = np.empty(2 * count + 1, np.uint32), np.empty(2 * count, np.uint32)
    basins, extrema = np.empty(2 * count, np.int32), np.empty(2 * count + 1, np.int32)
    for leg in range(2 * count):
        way = legs[leg >> 1, leg & 1]
        basins[leg], ends[leg] = NONE, vertices[leg >> 1] + steps[way]
        followed[np.uint64(inside)] = leg
        inside += not (nowhere_is_outside & (way == NOWHERE))
    followed = followed[:inside]
    met = _follow(flow, steps, followed.copy(), ends)
    for leg in followed:
        basins[leg], extrema[np.uint64(found)] = found, ends[leg]
        found += met[leg] == leg
    for leg in followed:
        basins[leg] = basins[root_of(met, leg)]
    dying_leg, lifetime, persistence = np.empty(count, np.int8), np.empty(count), np.empty(found)
    for saddle in range(count):
        dying_leg[saddle], lifetime[saddle] = NONE, np.inf
    for extremum in range(found):
        persistence[extremum] = np.inf
    return Family(
        flow,
        legs,
        basins.reshape(count, 2),
        extrema[:found],
        dying_leg,
        lifetime,
        persistence,
        order,
    )


@subroutine
def _singletons(values: np.ndarray, extrema: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A union-find forest in which each extremum is its own parent, and their heights."""
    parent, heights = np.empty(extrema.size, np.uint32), np.empty(extrema.size)
    for k in range(extrema.size):
        parent[k], heights[k] = k, values[extrema[k]]
    return parent, heights


@inlined
def root_of(parent: np.ndarray, node: int) -> Any:
    root = parent[parent[np.uint32(node)]]  # Two steps nearly always do, so the loop is predicted.
    while parent[root] != root:
        parent[root] = parent[parent[root]]
        root = parent[root]
    parent[np.uint32(node)] = root
    return root


@inlined
def _is_higher(heights: np.ndarray, vertices: np.ndarray, a: int, b: int) -> bool:
    return (heights[a] > heights[b]) | ((heights[a] == heights[b]) & (vertices[a] > vertices[b]))


@subroutine
def pair_minima(values: np.ndarray, family: Family, heights: np.ndarray) -> np.ndarray:
    """Merge sublevel sets: where two basins meet, the shallower one's minimum dies.

    Returns, per saddle, the lowest minimum of the set that its first leg enters.
    """
    _, _, basins, minima, dying_leg, lifetime, persistence, order = family
    (parent, depths), lowest = _singletons(values, minima), np.empty(order.size, np.uint32)
    for saddle in order:
        a, b = root_of(parent, basins[saddle, 0]), root_of(parent, basins[saddle, 1])
        lowest[saddle] = a
        if a != b:
            leg = 0 if _is_higher(depths, minima, a, b) else 1
            dying, elder = (b, a) if leg else (a, b)
            parent[dying], dying_leg[saddle] = elder, leg
            lifetime[saddle] = persistence[dying] = heights[saddle] - depths[dying]
    return lowest


@subroutine
def _pair_maxima(gradient: Gradient, family: Family, heights: np.ndarray) -> np.ndarray:
    """Merge superlevel sets: where two hills meet, the lesser one's maximum dies.

    Returns, per saddle, the maximum that its descending arcs enclose, or NONE. That is the dying
    one, unless its hill touches the boundary, where no ring can close.
    """
    _, _, hills, maxima, dying_leg, lifetime, persistence, order = family
    parent, tops = _singletons(gradient.values, maxima)
    touches_boundary, enclosed = np.empty(maxima.size, np.bool_), np.empty(order.size, np.int32)
    for k in range(maxima.size):
        touches_boundary[k] = gradient.links[maxima[k]] & ALL_SIX != ALL_SIX
    for saddle in order:
        left, right, enclosed[saddle] = hills[saddle, 0], hills[saddle, 1], NONE
        if left == NONE and right == NONE:
            continue
        a = root_of(parent, right if left == NONE else left)
        b = root_of(parent, left if right == NONE else right)
        if left == NONE or right == NONE:
            enclosed[saddle] = NONE if touches_boundary[a] else a
            touches_boundary[a] = True
        elif a != b:
            leg = 1 if _is_higher(tops, maxima, a, b) else 0
            dying, elder = (b, a) if leg else (a, b)
            parent[dying], dying_leg[saddle] = elder, leg
            lifetime[saddle] = persistence[dying] = tops[dying] - heights[saddle]
            inner = elder if touches_boundary[dying] else dying
            enclosed[saddle] = NONE if touches_boundary[inner] else inner
            touches_boundary[elder] |= touches_boundary[dying]
    return enclosed


@subroutine
def pairs_of(gradient: Gradient, saddles: Saddles) -> Pairs:
    (values, steps, _, descent, ascent), (vertices, down, up) = gradient, saddles
    _, heights = _singletons(values, vertices)
    rising, falling = stable_order(heights), np.empty(vertices.size, np.uint32)
    for k in range(rising.size):
        falling[k] = rising[rising.size - 1 - k]
    descending = unpaired_family(descent, steps, vertices, down, rising, np.bool_(False))
    ascending = unpaired_family(ascent, steps, vertices, up, falling, np.bool_(True))
    lowest = pair_minima(values, descending, heights)
    enclosed, persistence = _pair_maxima(gradient, ascending, heights), np.empty(vertices.size)
    for saddle in range(vertices.size):
        if down[saddle, 1] == NOWHERE:  # Hills meet along the boundary, or close around a basin.
            is_ring = ascending.dying_leg[saddle] == NONE
            persistence[saddle] = (
                descending.persistence[lowest[saddle]] if is_ring else ascending.lifetime[saddle]
            )
        # A saddle with neither partner closes a ring around a hole, which always stays.
        elif descending.dying_leg[saddle] != NONE or enclosed[saddle] == NONE:
            persistence[saddle] = descending.lifetime[saddle]
        else:
            persistence[saddle] = ascending.persistence[enclosed[saddle]]
    return Pairs(persistence, descending, ascending)
