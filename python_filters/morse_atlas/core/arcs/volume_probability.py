"""The draws of probability volumes.

A volume's extremum graph also has lines across flat ground and down plain slopes, and it leaves out
loops. So a draw shows a line only where the field around it is higher, for a valley, by at least
the draw's threshold, and it adds the lines from every saddle that is that deep.
"""

import numpy as np

from morse_atlas.core.arcs.draws import BAND, MIDDLE_THRESHOLD
from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.arcs.pixels import mark_edges
from morse_atlas.core.kernels import kernel, subroutine
from morse_atlas.core.morse.counts import COUNTS, count_features
from morse_atlas.core.morse.extremum_graphs import volume_graph
from morse_atlas.core.morse.links import NOWHERE
from morse_atlas.core.morse.volume_gradient import VolumeGradient, framed_volume, volume_gradient
from morse_atlas.core.morse.volume_lines import line_edges, lowest_passes

REACH = 1 / 8  # How far from a line its depth is measured, as a share of a cubic domain's side.
# The draws take turns among the four ways to cut a cube, so that no diagonal is preferred.
_MIRRORS = np.array([(1, 1, 1), (-1, 1, 1), (1, -1, 1), (1, 1, -1)])


@subroutine
def _finite(difference: float) -> float:
    return difference if difference == difference else 0.0


@subroutine
def _bend(values: np.ndarray, at: int, step: int) -> float:
    return _finite(values[at + step] + values[at - step] - 2 * values[at])


@subroutine
def _twist(values: np.ndarray, at: int, a: int, b: int) -> float:
    return (
        _finite(values[at + a + b] + values[at - a - b] - values[at + a - b] - values[at - a + b])
        / 4
    )


@subroutine
def line_depths(field: np.ndarray, periodic: np.ndarray) -> np.ndarray:
    """Per family and framed vertex, how deep a valley or how high a ridge through it would be.

    That is the mean curvature across the line, from two eigenvalues of the Hessian, carried out to
    the REACH. The eigenvalues are in closed form (Smith 1961).
    """
    values, row = framed_volume(field, periodic, np.int64(1)), field.shape[2] + 2
    layer, depths = row * (field.shape[1] + 2), np.zeros((2, values.size), np.float32)
    factor = (REACH * field.size ** (1 / 3)) ** 2 / 4
    for at in range(layer + row + 1, values.size - layer - row - 1):
        xx, yy, zz = (
            _bend(values, at, np.int64(1)),
            _bend(values, at, row),
            _bend(values, at, layer),
        )
        xy, xz = _twist(values, at, np.int64(1), row), _twist(values, at, np.int64(1), layer)
        yz, mean = _twist(values, at, row, layer), (xx + yy + zz) / 3
        xx, yy, zz = xx - mean, yy - mean, zz - mean
        spread = np.sqrt((xx**2 + yy**2 + zz**2) / 6 + (xy**2 + xz**2 + yz**2) / 3)
        if 2 * factor * (abs(mean) + spread) >= BAND[0]:
            determinant = xx * yy * zz + 2 * xy * yz * xz - xx * yz**2 - yy * xz**2 - zz * xy**2
            angle = np.arccos(min(max(_finite(determinant / (2 * spread**3)), -1.0), 1.0)) / 3
            depths[0, at] = 2 * factor * (mean - spread * np.cos(angle + 2 * np.pi / 3))
            depths[1, at] = 2 * factor * (spread * np.cos(angle) - mean)
    return depths


@subroutine
def deep_edges(
    gradient: VolumeGradient,
    is_drawn: np.ndarray,
    depths: np.ndarray,
    threshold: float,
    from_boundary: bool,
) -> np.ndarray:
    """The `line_edges` of some saddles and of all deep ones, where deep and off the boundary."""
    _, steps, is_outer, saddles, family = gradient
    for saddle in range(saddles.size):
        is_allowed = from_boundary or family.legs[saddle, 1] != NOWHERE
        is_drawn[saddle] |= is_allowed and depths[saddles[saddle]] >= threshold
    edges, count = line_edges(gradient, is_drawn, threshold), 0
    for k in range(len(edges)):
        start, end = edges[k, 0], edges[k, 0] + steps[edges[k, 1]]
        edges[count, 0], edges[count, 1] = edges[k, 0], edges[k, 1]
        count += depths[start] + depths[end] >= 2 * threshold and not (
            is_outer[start] and is_outer[end]
        )
    return edges[:count]


@kernel
def draw_volume_batch(
    fields: np.ndarray,
    reliefs: np.ndarray,
    periodic: np.ndarray,
    noise: np.ndarray,
    thresholds: np.ndarray,
    levels: np.ndarray,
    pixel_of: np.ndarray,
    boundary_arcs: bool,
    pixels: np.ndarray,
    has_features: np.ndarray,
) -> None:
    """Fills `pixels` (member, family, voxel), and `has_features` from the middle draw."""
    noisy, passed = np.empty(fields.shape[1:], np.float32), np.zeros(pixels.shape[1:], np.uint16)
    counts = np.empty(len(COUNTS), np.int32)
    for member in range(len(fields)):
        depths = line_depths(fields[member], periodic[member])
        for draw in range(np.sum(thresholds[:, 0] <= reliefs[member])):
            values, plain, added = noisy.ravel(), fields[member].ravel(), noise[draw].ravel()
            for k in range(values.size):
                values[k] = plain[k] + added[k]
            mirror = _MIRRORS[draw % len(_MIRRORS)].copy()
            low = volume_gradient(noisy, periodic[member], np.int64(1), mirror)
            high = volume_gradient(noisy, periodic[member], np.int64(-1), mirror)
            for family in range(2):
                gradient = high if family else low
                for step in range(np.sum(thresholds[draw] <= reliefs[member])):
                    threshold, bit = thresholds[draw, step], 1 << draw + step * len(thresholds)
                    joins = lowest_passes(gradient.family, threshold)
                    edges = deep_edges(gradient, joins, depths[family], threshold, boundary_arcs)
                    mark_edges(passed[family], edges, gradient.steps, pixel_of, bit)
            if draw == len(thresholds) // 2:
                count_features(volume_graph(low), volume_graph(high), MIDDLE_THRESHOLD, counts)
                has_features[member] = not counts[-1]
        surest = 0
        for family in range(2):
            for k in range(passed.shape[1]):
                pixels[member, family, k], passed[family, k] = levels[passed[family, k]], 0
                surest = max(surest, pixels[member, family, k])
        has_features[member] |= 2 * surest >= CERTAIN  # A tube needs no extremum.
