"""The arcs that stay at a threshold: along both legs of each remaining saddle to an extremum.

Nothing is flattened. A cancelled extremum's basin drains over its saddle instead, along the
reversed flow line, and only the basins that an arc enters are rerouted. A leg is numbered
2 * saddle + 0 or 1, so that `leg ^ 1` is the other one.
"""

import numpy as np

from morse_atlas.core.kernels import subroutine
from morse_atlas.core.morse.gradient import Gradient, Saddles, is_on_boundary
from morse_atlas.core.morse.links import NOWHERE, OPPOSITE
from morse_atlas.core.morse.persistence import NONE, Family, Pairs


@subroutine
def outlets_of(family: Family, threshold: float) -> np.ndarray:
    """Per basin, the leg that it drains over, or NONE if its extremum stays."""
    basins, lifetime, dying_leg = family.basins.ravel(), family.lifetime, family.dying_leg
    outlets = np.empty(family.extrema.size, np.int32)
    for basin in range(outlets.size):
        outlets[basin] = NONE
    dying, count = np.empty(lifetime.size + 1, np.int32), 0
    for saddle in family.order:
        dying[np.uint64(count)] = 2 * saddle + dying_leg[saddle]
        count += lifetime[saddle] < threshold
    for leg in dying[:count]:
        # The basins between this saddle and the dying extremum now drain the other way.
        while leg >= 0:
            outlets[basins[leg]], leg = leg, outlets[basins[leg]] ^ 1
    return outlets


@subroutine
def rerouted(
    steps: np.ndarray, vertices: np.ndarray, family: Family, traced: np.ndarray, threshold: float
) -> np.ndarray:
    before, legs, basins = family.flow, family.legs.ravel(), family.basins.ravel()
    flow, outlets = np.empty(before.size, np.uint8), outlets_of(family, threshold)
    for i in range(flow.size):
        flow[i] = before[i]
    for start in traced:
        basin = basins[start]
        while outlets[basin] != NONE:
            leg = outlets[basin]
            outlets[basin], basin = NONE, basins[leg ^ 1]
            saddle = vertices[leg >> 1]
            vertex = saddle + steps[legs[leg]]
            if legs[leg ^ 1] != NOWHERE and (vertex == saddle or flow[saddle] == before[saddle]):
                flow[saddle] = legs[leg ^ 1]
            if vertex != saddle:
                flow[vertex] = OPPOSITE[legs[leg]]
            while before[vertex] != NOWHERE:
                way = before[vertex]
                vertex += steps[way]
                flow[vertex] = OPPOSITE[way]
    return flow


@subroutine
def _remaining_legs(
    saddles: Saddles, pairs: Pairs, family: Family, threshold: float, from_boundary: bool
) -> np.ndarray:
    persistence, down, basins = pairs.persistence, saddles.down, family.basins
    legs, count = np.empty(basins.size, np.int32), 0
    for saddle in range(persistence.size):
        if persistence[saddle] >= threshold and (from_boundary or down[saddle, 1] != NOWHERE):
            for side in range(2):
                legs[count] = 2 * saddle + side
                count += basins[saddle, side] != NONE
    return legs[:count]


@subroutine
def arc_edges(
    gradient: Gradient,
    saddles: Saddles,
    pairs: Pairs,
    threshold: float,
    ascending: bool,
    from_boundary: bool,
) -> np.ndarray:
    """The grid edges on the arcs, as rows of (vertex, direction).

    As in TTK, descending arcs run on along the boundary and ascending ones end there.
    from_boundary: add the valleys that start at a low point of the boundary, as ridges start at
    its high points. TTK has none, and so leaves a bowl blank.
    """
    family = pairs.ascending if ascending else pairs.descending
    steps, links, vertices, legs = (
        gradient.steps,
        gradient.links,
        saddles.vertex,
        family.legs.ravel(),
    )
    traced = _remaining_legs(saddles, pairs, family, threshold, from_boundary and not ascending)
    flow = rerouted(steps, vertices, family, traced, threshold)
    edges, count = np.empty((flow.size + traced.size + 1, 2), np.int32), 0
    for leg in traced:
        edges[count, 0], edges[count, 1] = vertices[leg >> 1], legs[leg]
        count += legs[leg] != NOWHERE
        vertex = np.uint32(vertices[leg >> 1] + steps[legs[leg]])
        while flow[vertex] != NOWHERE:
            way = flow[vertex]
            following = np.uint32(vertex + steps[way])
            is_edge = way < NOWHERE  # Not a jump across a seam.
            if (
                ascending
                and is_edge
                and is_on_boundary(links[vertex])
                and is_on_boundary(links[following])
            ):
                break
            edges[np.uint64(count), 0], edges[np.uint64(count), 1] = vertex, way
            count += is_edge
            flow[vertex] = NOWHERE  # Arcs that merge are followed once.
            vertex = following
    return edges[:count]


@subroutine
def steepest_line(gradient: Gradient, ascending: bool) -> np.ndarray:
    """The edges of the flow line up from the lowest vertex, or down from the highest."""
    flow, sign = (gradient.ascent, -1) if ascending else (gradient.descent, 1)
    vertex, best = 0, -np.inf
    for k in range(flow.size):
        if sign * gradient.values[k] > best:
            vertex, best = k, sign * gradient.values[k]
    edges, count = np.empty((flow.size, 2), np.int32), 0
    while flow[vertex] != NOWHERE:
        edges[count, 0], edges[count, 1] = vertex, flow[vertex]
        count += flow[vertex] < NOWHERE
        vertex += gradient.steps[flow[vertex]]
    return edges[:count]
