"""The arcs that stay at a threshold: from both ends of each remaining saddle down to a minimum.

Nothing is flattened. A cancelled minimum's basin drains over its saddle instead, along the
reversed flow line, and only the basins that an arc enters are rerouted.
"""

import numpy as np

from morse_atlas.core.arcs.gradient import Gradient, Saddles
from morse_atlas.core.arcs.links import NOWHERE
from morse_atlas.core.arcs.persistence import NONE, Pairs
from morse_atlas.core.kernels import inlined, kernel


@inlined
def _opposite(direction: int) -> int:
    return (direction + 3) % 6


@kernel
def _outlets(pairs: Pairs, threshold: float) -> np.ndarray:
    """Per basin, the saddle end (2 * saddle + end) that it drains over, or NONE if it stays."""
    basins, persistence, drains = pairs.minima.of_saddle.ravel(), pairs.persistence, pairs.drains
    outlets = np.full(pairs.minima.vertex.size, NONE, np.int32)
    for saddle in pairs.order:
        if drains[saddle] == NONE or persistence[saddle] >= threshold:
            continue
        end = 2 * saddle + drains[saddle]
        # The basins between this saddle and the dying minimum now drain the other way.
        while end >= 0:
            outlets[basins[end]], end = end, outlets[basins[end]] ^ 1
    return outlets


@kernel
def _rerouted(gradient: Gradient, saddles: Saddles, pairs: Pairs, threshold: float) -> np.ndarray:
    steps, descent, vertices, edges = gradient.steps, gradient.descent, saddles.vertex, saddles.edge
    basins, persistence = pairs.minima.of_saddle.ravel(), pairs.persistence
    flow, outlets = descent.copy(), _outlets(pairs, threshold)
    for start in range(basins.size):
        if persistence[start >> 1] < threshold:
            continue
        basin = basins[start]
        while outlets[basin] != NONE:
            end = outlets[basin]
            outlets[basin], basin = NONE, basins[end ^ 1]
            vertex, way = vertices[end >> 1], edges[end >> 1]
            if end & 1:
                vertex, way = vertex + steps[way], _opposite(way)
            flow[vertex] = way
            while descent[vertex] != NOWHERE:
                way = descent[vertex]
                vertex += steps[way]
                flow[vertex] = _opposite(way)
    return flow


@kernel
def arc_edges(gradient: Gradient, saddles: Saddles, pairs: Pairs, threshold: float) -> np.ndarray:
    """The grid edges on the arcs, each once, as rows of (vertex, direction)."""
    steps, flow = gradient.steps, _rerouted(gradient, saddles, pairs, threshold)
    persistence, saddle_edges = pairs.persistence, saddles.edge
    edges = np.empty((flow.size + persistence.size, 2), np.int32)
    count = 0
    for saddle, start in enumerate(saddles.vertex):
        if persistence[saddle] < threshold or saddle_edges[saddle] == NOWHERE:
            continue
        edges[count, 0], edges[count, 1] = start, saddle_edges[saddle]
        count += 1
        for end in range(2):
            vertex = np.uint32(start + end * steps[saddle_edges[saddle]])
            while flow[vertex] != NOWHERE:
                way = flow[vertex]
                edges[count, 0], edges[count, 1] = vertex, way
                count += 1
                flow[vertex] = NOWHERE  # Arcs that merge are followed once.
                vertex = np.uint32(vertex + steps[way])
    return edges[:count]
