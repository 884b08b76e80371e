"""One field's critical points and arcs at a threshold, in the same form for fields and volumes."""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.volume_probability import deep_edges, line_depths
from morse_atlas.core.kernels import kernel
from morse_atlas.core.morse.gradient import Gradient, Saddles, framed, gradient_of, saddles_of
from morse_atlas.core.morse.links import NOWHERE
from morse_atlas.core.morse.persistence import Family, Pairs, pairs_of
from morse_atlas.core.morse.seams import join_seams
from morse_atlas.core.morse.tracing import arc_edges
from morse_atlas.core.morse.volume_gradient import VolumeGradient, volume_gradient
from morse_atlas.core.morse.volume_lines import line_edges, lowest_passes


class Simplified(NamedTuple):
    """Vertices are those of the framed field.

    edges: of the descending and the ascending arcs, as rows of (vertex, direction).
    points: by their index, the vertices and the persistence of critical points, cancelled ones too.
    """

    edges: tuple[np.ndarray, ...]
    points: list[tuple[np.ndarray, np.ndarray]]


@kernel
def analysed(
    field: np.ndarray, periodic: tuple[bool, bool], threshold: float, from_boundary: bool
) -> tuple[Gradient, Saddles, Pairs, tuple[np.ndarray, np.ndarray]]:
    """Every step's result for one field. The last holds the `arc_edges` of both families."""
    gradient = gradient_of(framed(field))
    join_seams(gradient, periodic)
    saddles = saddles_of(gradient)
    pairs = pairs_of(gradient, saddles)
    down = arc_edges(gradient, saddles, pairs, threshold, np.bool_(False), from_boundary)
    return (
        gradient,
        saddles,
        pairs,
        (down, arc_edges(gradient, saddles, pairs, threshold, np.bool_(True), from_boundary)),
    )


@kernel
def _analysed_volume(
    field: np.ndarray,
    periodic: np.ndarray,
    sign: int,
    threshold: float,
    is_exact: bool,
    from_boundary: bool,
) -> tuple[VolumeGradient, np.ndarray, np.ndarray]:
    """For one family: its gradient, which saddles join two cells, and its edges."""
    gradient = volume_gradient(field, periodic, sign, np.ones(3, np.int64))
    joins = lowest_passes(gradient.family, threshold)
    if is_exact:
        return gradient, joins, line_edges(gradient, joins, threshold)
    depths = line_depths(field, periodic)[(1 - sign) // 2]
    # Lines from shallow saddles would be stubs, which only their mean over the draws makes use of.
    return (
        gradient,
        joins,
        deep_edges(gradient, np.zeros_like(joins), depths, threshold, from_boundary),
    )


def _extrema(values: np.ndarray, family: Family) -> tuple[np.ndarray, np.ndarray]:
    vertices = np.flatnonzero((family.flow == NOWHERE) & np.isfinite(values))
    # An extremum that no saddle leads to is the only one of its region.
    persistence = np.full(vertices.size, np.inf)
    persistence[np.searchsorted(vertices, family.extrema)] = family.persistence
    return vertices, persistence


def simplified(
    field: np.ndarray, periodic: np.ndarray, threshold: float, settings: ArcSettings
) -> Simplified:
    """With the arcs that an image of these settings has."""
    from_boundary = settings.boundary_arcs and not settings.is_binary
    if field.ndim == 2:
        gradient, saddles, pairs, edges = analysed(field, tuple(periodic), threshold, from_boundary)
        has_arcs = saddles.down[:, 1] != NOWHERE
        low, high = (_extrema(gradient.values, family) for family in pairs[1:])
        return Simplified(
            edges, [low, (saddles.vertex[has_arcs], pairs.persistence[has_arcs]), high]
        )
    lines, points = [], []
    for sign in 1, -1:
        (values, _, _, vertices, family), joins, own = _analysed_volume(
            field, periodic, sign, threshold, settings.is_binary, from_boundary
        )
        shown = joins & np.isin(vertices, own[:, 0])
        lines.append(own)
        points += [_extrema(values, family), (vertices[shown], family.lifetime[shown])][::sign]
    return Simplified(tuple(lines), points)
