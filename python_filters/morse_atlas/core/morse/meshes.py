"""The extremum graphs of a field on triangles.

Equal values are ordered by vertex index, and NaN is a hole, as on a grid. The triangles may be
oriented in any way, and need not form a manifold.
"""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.kernels import kernel, subroutine
from morse_atlas.core.morse.extremum_graphs import ExtremumGraph
from morse_atlas.core.morse.links import NOWHERE
from morse_atlas.core.morse.persistence import pair_minima, unpaired_family
from morse_atlas.core.morse.sorting import stable_order


class Rings(NamedTuple):
    """Each vertex's neighbours, in their order around it.

    A direction on a mesh is the number of an edge. The numbers up to NOWHERE stay in place.
    """

    starts: np.ndarray  # The edges of vertex v run from starts[v] to starts[v + 1].
    steps: np.ndarray  # Per edge, the change of vertex index.
    follows: np.ndarray  # Per edge, whether it shares a triangle with the one before in its ring.
    is_outer: np.ndarray  # Per vertex, whether it lies on the boundary.


@subroutine
def _far_sides(triangles: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """List the two other corners of each triangle of each vertex, and where each list starts."""
    starts = np.zeros(count + 2, np.int64)
    for corners in triangles:
        for vertex in corners:
            starts[vertex + 2] += 2
    for vertex in range(count):
        starts[vertex + 2] += starts[vertex + 1]
    sides = np.empty(starts[-1], np.int32)
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        for vertex, left, right in (a, b, c), (b, c, a), (c, a, b):
            at = starts[vertex + 1]
            sides[at], sides[at + 1], starts[vertex + 1] = left, right, at + 2
    return starts, sides


@kernel
def rings_of(triangles: np.ndarray, count: int) -> Rings:
    """Chain the triangles around each of `count` vertices into fans."""
    bounds, sides = _far_sides(triangles, count)
    starts, is_outer = np.empty(count + 1, np.uint32), np.empty(count, np.bool_)
    steps = np.zeros(NOWHERE + 1 + sides.size, np.int32)
    follows, is_odd = np.zeros(steps.size, np.bool_), np.zeros(count, np.bool_)
    edge = starts[0] = NOWHERE + 1
    for vertex in range(count):
        first, end, fans, tail = bounds[vertex], bounds[vertex + 1], 0, -1
        for k in range(first, end):
            is_odd[sides[k]] ^= True
        is_outer[vertex] = first == end
        while first < end:
            at = first
            while at < end and sides[at] != tail:
                at += 1
            if at == end:  # A new fan starts on the boundary, where a neighbour has one triangle.
                at = first
                while at < end - 1 and not is_odd[sides[at]]:
                    at += 1
                is_outer[vertex] |= is_odd[sides[at]]
                steps[edge], edge, fans = sides[at] - vertex, edge + 1, fans + 1
            tail = sides[at ^ 1]
            is_odd[sides[at]] ^= True
            is_odd[tail] ^= True
            steps[edge], follows[edge], edge = tail - vertex, True, edge + 1
            sides[at & ~1], sides[at | 1], first = sides[first], sides[first + 1], first + 2
        if fans == 1 and steps[edge - 1] == steps[starts[vertex]]:
            edge -= 1
            follows[starts[vertex]], follows[edge] = True, False
        starts[vertex + 1] = edge
    return Rings(starts, steps[:edge], follows[:edge], is_outer)


@subroutine
def _is_lower(other: float, centre: float, step: int, sign: int) -> bool:
    return (other < centre) | ((other == centre) & (sign * step < 0))


@subroutine
def _descents(values: np.ndarray, rings: Rings, sign: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each vertex's way to its lowest neighbour, and the edges that start a lower run.

    Only saddles have several such runs. A minimum is listed with the way NOWHERE.
    """
    starts, steps, follows, _ = rings
    flow, runs = (
        np.empty(values.size, np.uint32),
        np.empty((steps.size + values.size, 2), np.uint32),
    )
    count = 0
    for vertex in range(values.size):
        first, end, centre = starts[vertex], starts[vertex + 1], values[vertex]
        lowest, way, before, step = centre, np.uint32(NOWHERE), count, steps[end - 1]
        was_lower = _is_lower(values[np.uint32(vertex + step * (first < end))], centre, step, sign)
        for edge in range(first, end):
            step = steps[edge]
            other = values[np.uint32(vertex + step)]
            is_lower = _is_lower(other, centre, step, sign)
            is_lowest = is_lower & (other <= lowest)
            lowest, way = other if is_lowest else lowest, np.uint32(edge) if is_lowest else way
            runs[np.uint64(count), 0], runs[np.uint64(count), 1] = vertex, edge
            count += is_lower & ~(was_lower & follows[edge])
            was_lower = is_lower
        flow[vertex], count = way, count if count > before + 1 else before
        if way == NOWHERE and centre == centre:
            runs[count, 0], runs[count, 1], count = vertex, NOWHERE, count + 1
    return flow, runs[:count]


@subroutine
def mesh_graph(field: np.ndarray, rings: Rings, sign: int) -> ExtremumGraph:
    """Return the graph of the minima if the sign is 1, and of the maxima if it is -1."""
    values = np.empty_like(field)
    for vertex in range(field.size):
        values[vertex] = np.float32(sign) * field[vertex]
    flow, runs = _descents(values, rings, sign)
    saddles, legs = np.empty(len(runs), np.int32), np.empty((len(runs), 2), np.uint32)
    heights, outer_saddles = np.empty(len(runs)), np.empty(len(runs), np.bool_)
    for k in range(len(runs)):
        saddles[k], legs[k, 0], legs[k, 1] = runs[k, 0], NOWHERE, runs[k, 1]
        heights[k], outer_saddles[k] = values[runs[k, 0]], rings.is_outer[runs[k, 0]]
    order = stable_order(heights)
    family = unpaired_family(flow, rings.steps, saddles, legs, order, np.bool_(False))
    pair_minima(values, family, heights)
    outer_extrema = np.empty(family.extrema.size, np.bool_)
    for k in range(outer_extrema.size):
        outer_extrema[k] = rings.is_outer[family.extrema[k]]
    return ExtremumGraph(
        values, np.int64(1), rings.steps, saddles, family, outer_extrema, outer_saddles
    )
