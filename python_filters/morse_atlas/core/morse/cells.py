"""The Morse cells of a simplified extremum graph, on a grid, in a volume or on a mesh."""

import numpy as np

from morse_atlas.core.kernels import subroutine
from morse_atlas.core.morse.extremum_graphs import ExtremumGraph
from morse_atlas.core.morse.links import NOWHERE
from morse_atlas.core.morse.persistence import NONE, root_of


@subroutine
def simplified(graph: ExtremumGraph, is_kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cancel the extrema that are not kept. Each one's basin drains over its lowest saddle.

    Returns the extremum that each basin drains to, and the level of each kept one's first saddle
    to another. That level is infinite if there is no other.
    """
    values, sign, _, saddles, family, _, _ = graph
    parent, first_saddles = np.empty(is_kept.size, np.uint32), np.empty(is_kept.size)
    for basin in range(is_kept.size):
        parent[basin], first_saddles[basin] = basin, np.inf
    for saddle in family.order:
        left, right = family.basins[saddle, 0], family.basins[saddle, 1]
        if left == NONE or right == NONE:
            continue
        a, b = root_of(parent, left), root_of(parent, right)
        if not is_kept[a]:
            parent[a] = b
        elif not is_kept[b]:
            parent[b] = a
        elif a != b:
            level = sign * values[saddles[saddle]]
            first_saddles[a] = min(first_saddles[a], level)
            first_saddles[b] = min(first_saddles[b], level)
    for basin in range(is_kept.size):
        root_of(parent, basin)
    return parent, first_saddles


@subroutine
def basin_labels(graph: ExtremumGraph) -> np.ndarray:
    """Return the number of the extremum that each vertex flows to. A hole has NONE."""
    flow, steps, extrema = graph.family.flow, graph.steps, graph.family.extrema
    labels = np.empty(flow.size, np.int32)
    # Until a vertex's basin is known, it holds -2 less a vertex further along its flow.
    for vertex in range(flow.size):
        labels[vertex] = NONE if flow[vertex] == NOWHERE else -2 - (vertex + steps[flow[vertex]])
    for basin in range(extrema.size):
        labels[extrema[basin]] = basin
    # Two sweeps without branches end the lines that lead one way, and shorten those that turn.
    for vertex in range(flow.size):
        ahead = -2 - labels[vertex]
        labels[vertex] = labels[np.uint32(ahead if ahead >= 0 else vertex)]
    for vertex in range(flow.size - 1, -1, -1):
        ahead = -2 - labels[np.uint32(vertex)]
        labels[np.uint32(vertex)] = labels[np.uint32(ahead if ahead >= 0 else vertex)]
    for vertex in range(flow.size):
        while labels[vertex] < NONE:
            labels[vertex] = labels[np.uint32(-2 - labels[vertex])]
    return labels
