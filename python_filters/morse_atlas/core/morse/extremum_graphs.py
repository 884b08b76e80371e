"""The extrema of one kind and the saddles between them, in one form for every kind of domain."""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.kernels import subroutine
from morse_atlas.core.morse.gradient import Gradient, Saddles, is_on_boundary
from morse_atlas.core.morse.persistence import NONE, Family, Pairs, root_of
from morse_atlas.core.morse.volume_gradient import VolumeGradient


class ExtremumGraph(NamedTuple):
    """`sign` times `values` is lowest at the extrema. Both arrays of flags say what lies on the
    boundary or beside a hole.
    """

    values: np.ndarray
    sign: np.int64
    steps: np.ndarray
    saddles: np.ndarray
    family: Family
    outer_extrema: np.ndarray
    outer_saddles: np.ndarray


@subroutine
def _on_boundary(links: np.ndarray, vertices: np.ndarray) -> np.ndarray:
    flags = np.empty(vertices.size, np.bool_)
    for k in range(vertices.size):
        flags[k] = is_on_boundary(links[vertices[k]])
    return flags


@subroutine
def flat_graphs(
    gradient: Gradient, saddles: Saddles, pairs: Pairs
) -> tuple[ExtremumGraph, ExtremumGraph]:
    """Return a flat field's graph of minima, and its graph of maxima."""
    (values, steps, links, _, _), (_, down, up), vertices = gradient, pairs, saddles.vertex
    outer = _on_boundary(links, vertices)
    return (
        ExtremumGraph(
            values, np.int64(1), steps, vertices, down, _on_boundary(links, down.extrema), outer
        ),
        ExtremumGraph(
            values, np.int64(-1), steps, vertices, up, _on_boundary(links, up.extrema), outer
        ),
    )


@subroutine
def _flags_at(flags: np.ndarray, vertices: np.ndarray) -> np.ndarray:
    found = np.empty(vertices.size, np.bool_)
    for k in range(vertices.size):
        found[k] = flags[vertices[k]]
    return found


@subroutine
def volume_graph(gradient: VolumeGradient) -> ExtremumGraph:
    values, steps, is_outer, saddles, family = gradient
    flags = _flags_at(is_outer, family.extrema), _flags_at(is_outer, saddles)
    return ExtremumGraph(values, np.int64(1), steps, saddles, family, flags[0], flags[1])


@subroutine
def depths_of(graph: ExtremumGraph) -> np.ndarray:
    """Return the depth to which closed contours surround each extremum.

    This is persistence relative to the boundary: the outside, NONE, is older than any extremum. So
    flat ground has no depth, even where it is lowest. The last extremum of a closed domain keeps an
    infinite one.
    """
    values, sign, _, saddles, family, outer_extrema, outer_saddles = graph
    outside = family.extrema.size
    parent, levels = np.empty(outside + 1, np.uint32), np.empty(outside + 1)
    depths = np.empty(outside)
    for k in range(outside):
        parent[k], levels[k] = outside if outer_extrema[k] else k, sign * values[family.extrema[k]]
        depths[k] = 0 if outer_extrema[k] else np.inf
    parent[outside], levels[outside] = outside, -np.inf
    for saddle in family.order:
        first = family.basins[saddle, 0]
        for turn in range(2 if outer_saddles[saddle] else 1):
            second = NONE if turn else family.basins[saddle, 1]
            a = root_of(parent, outside if first == NONE else first)
            b = root_of(parent, outside if second == NONE else second)
            if a != b:
                dying, elder = (a, b) if levels[a] > levels[b] else (b, a)
                parent[dying] = elder
                depths[dying] = sign * values[saddles[saddle]] - levels[dying]
    return depths
