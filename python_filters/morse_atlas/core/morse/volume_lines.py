"""The lines of a volume that stay at a threshold: its simplified extremum graph."""

import numpy as np

from morse_atlas.core.kernels import subroutine
from morse_atlas.core.morse.links import NOWHERE
from morse_atlas.core.morse.persistence import NONE, Family, root_of
from morse_atlas.core.morse.tracing import outlets_of, rerouted
from morse_atlas.core.morse.volume_gradient import VolumeGradient


@subroutine
def _cells(family: Family, threshold: float) -> np.ndarray:
    """Per basin, the extremum that stays and that it drains to."""
    outlets, basins = outlets_of(family, threshold), family.basins.ravel()
    parent = np.empty(outlets.size, np.uint32)
    for basin in range(outlets.size):
        parent[basin] = basin if outlets[basin] == NONE else basins[outlets[basin] ^ 1]
    for basin in range(outlets.size):
        parent[basin] = root_of(parent, basin)
    return parent


@subroutine
def lowest_passes(family: Family, threshold: float) -> np.ndarray:
    """Per saddle, whether it is the lowest between two cells that stay."""
    cells, basins = _cells(family, threshold), family.basins
    is_lowest = np.zeros(len(basins), np.bool_)
    # Each cell has a linked list of the saddles to its neighbours of a lower number.
    latest, earlier = np.full(cells.size, NONE, np.int32), np.empty(len(basins), np.int32)
    neighbours = np.empty(len(basins), np.uint32)
    for saddle in family.order:
        a, b = cells[basins[saddle, 0]], cells[basins[saddle, 1]]
        if a != b:
            cell, neighbours[saddle] = max(a, b), min(a, b)
            known = latest[cell]
            while known != NONE and neighbours[known] != neighbours[saddle]:
                known = earlier[known]
            if known == NONE:
                is_lowest[saddle], earlier[saddle], latest[cell] = True, latest[cell], saddle
    return is_lowest


@subroutine
def line_edges(gradient: VolumeGradient, is_drawn: np.ndarray, threshold: float) -> np.ndarray:
    """The grid edges from some saddles to the extrema that stay, as rows of (vertex, direction)."""
    _, steps, _, vertices, family = gradient
    legs, traced, count = family.legs.ravel(), np.empty(2 * is_drawn.size, np.int32), 0
    for leg in range(traced.size):
        traced[np.uint64(count)] = leg
        count += is_drawn[leg >> 1]
    traced = traced[:count]
    flow = rerouted(steps, vertices, family, traced, threshold)
    edges, count = np.empty((flow.size + traced.size + 1, 2), np.int32), 0
    for leg in traced:
        edges[count, 0], edges[count, 1] = vertices[leg >> 1], legs[leg]
        count += legs[leg] != NOWHERE
        vertex = np.uint32(vertices[leg >> 1] + steps[legs[leg]])
        while flow[vertex] != NOWHERE:
            edges[count, 0], edges[count, 1] = vertex, flow[vertex]
            way, flow[vertex] = flow[vertex], NOWHERE  # Lines that merge are followed once.
            vertex, count = np.uint32(vertex + steps[way]), count + 1
    return edges[:count]
