"""The features of one field: the extrema that stand out, each with its region and its cell.

A region reaches from the extremum half way to its first saddle. Only the extremum graphs and the
roughness depend on whether the field is flat, a volume or on a mesh.
"""

from typing import Any, NamedTuple

import numpy as np

from morse_atlas.core.features.domains import Domain, Samples
from morse_atlas.core.features.holes import bridged
from morse_atlas.core.features.neighbours import Neighbours
from morse_atlas.core.features.noise import grid_roughness, mesh_roughness, signal_to_noise
from morse_atlas.core.features.regions import flood, measure, size_of
from morse_atlas.core.kernels import kernel, subroutine
from morse_atlas.core.morse.cells import basin_labels, simplified
from morse_atlas.core.morse.extremum_graphs import ExtremumGraph, flat_graphs, volume_graph
from morse_atlas.core.morse.gradient import framed, gradient_of, saddles_of
from morse_atlas.core.morse.meshes import Rings, mesh_graph
from morse_atlas.core.morse.persistence import NONE, pairs_of
from morse_atlas.core.morse.seams import join_seams
from morse_atlas.core.morse.sorting import stable_order
from morse_atlas.core.morse.volume_gradient import volume_gradient

MINIMUM, MAXIMUM = 0, 1

FEATURE = np.dtype(
    [
        ("kind", np.int8),
        ("is_strong", np.bool_),  # It reaches the upper threshold.
        ("is_cut", np.bool_),  # Its region touches the boundary or a hole.
        ("peak", np.uint32),  # The extremum's sample.
        ("count", np.int64),  # Of its region's samples.
        ("place", np.float64, 4),
        ("value", np.float64),
        ("persistence", np.float64),
        ("size", np.float64),
        ("integral", np.float64),
        ("cell_size", np.float64),
    ],
    align=True,
)

_MAX_OUTER_RIM = 0.45  # A slope has half of its rim on the boundary, and half a disc 39%.
_GROUND_SAMPLES = 2048
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Thresholds(NamedTuple):
    """The least persistence of a feature and of a strong one, also in deviations of the noise."""

    lower: float
    upper: float
    lower_in_noise: float
    upper_in_noise: float


class Found(NamedTuple):
    features: np.ndarray
    regions: np.ndarray  # The samples of one feature's region after the other's.
    shares: np.ndarray  # How much of its region's size each of those stands for.
    basins: np.ndarray  # Per vertex of the last kind's graph.
    cells: np.ndarray  # Per basin, the row of the feature that it drains to, or NONE.


class _Field(NamedTuple):
    values: np.ndarray
    is_outer: np.ndarray
    roughness: np.ndarray
    shape: tuple[Any, Any, Any]
    frame: tuple[Any, Any, Any]  # The margin of the graph's vertices around the samples.


@subroutine
def _vertex_of(sample: int, field: _Field) -> Any:
    (_, height, width), frame = field.shape, field.frame
    row, x = divmod(np.int64(sample), width)
    z, y = divmod(row, height)
    row = (z + frame[0]) * (height + 2 * frame[1]) + y + frame[1]
    return row * (width + 2 * frame[2]) + x + frame[2]


@subroutine
def _sample_of(vertex: int, field: _Field) -> Any:
    (_, height, width), frame = field.shape, field.frame
    row, x = divmod(np.int64(vertex), width + 2 * frame[2])
    z, y = divmod(row, height + 2 * frame[1])
    return ((z - frame[0]) * height + y - frame[1]) * width + x - frame[2]


@subroutine
def _grounds(
    field: _Field, sign: int, samples: Samples, basins: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    """Return each cell's median level along the boundary, or over its area if it has none."""
    most = _GROUND_SAMPLES
    for is_outer in field.is_outer:
        most += is_outer
    chosen, count = np.empty(most, np.int64), 0
    for sample in range(field.values.size):
        if field.is_outer[sample]:
            chosen[count], count = sample, count + 1
    for k in range(_GROUND_SAMPLES):
        chosen[count + k] = k * _GOLDEN_RATIO % 1 * field.values.size
    owners, levels, weights = np.empty(most, np.uint32), np.empty(most), np.empty(most)
    totals, has_boundary, used = np.zeros(cells.size), np.zeros(cells.size, np.bool_), 0
    for k in range(most):
        basin = basins[_vertex_of(chosen[k], field)]
        if basin != NONE and (k < count or not has_boundary[cells[basin]]):
            owners[used], levels[used] = cells[basin], sign * field.values[chosen[k]]
            weights[used] = 1.0 if k < count else size_of(chosen[k], samples)
            has_boundary[cells[basin]] |= k < count
            totals[cells[basin]] += weights[used]
            used += 1
    grounds = np.full(cells.size, -np.inf)
    for k in stable_order(levels[:used]):
        if totals[owners[k]] > 0:
            grounds[owners[k]] = levels[k]
            totals[owners[k]] -= 2 * weights[k]
    return grounds


@subroutine
def _add_cell_sizes(
    field: _Field, samples: Samples, basins: np.ndarray, cells: np.ndarray, features: np.ndarray
) -> None:
    depth, height, width = field.shape
    for row in range(depth * height):
        outer, inner = divmod(row * width, samples.sizes.size)
        first, x = np.uint64(_vertex_of(row * width, field)), 0
        while x < width:
            start, basin = x, basins[first + np.uint64(x)]
            while x < width and basins[first + np.uint64(x)] == basin:
                x += 1
            if basin != NONE and cells[basin] != NONE:
                run = samples.sizes_before[inner + x] - samples.sizes_before[inner + start]
                features[cells[basin]].cell_size += run * samples.stretches[outer]


@subroutine
def _grade(
    field: _Field,
    sign: int,
    depth: float,
    thresholds: Thresholds,
    around: Neighbours,
    is_seen: np.ndarray,
    room: np.ndarray,
) -> tuple[bool, bool]:
    """Say whether the extremum at room[0] is a feature, and whether it is a strong one."""
    lower, upper, weak, strong = thresholds
    if depth < lower:
        return False, False
    ratio = np.inf
    if weak > 0 and depth < np.inf:
        ratio = signal_to_noise(
            field.values, field.roughness, sign * depth, weak, around, is_seen, room
        )
    return ratio >= weak, depth >= upper and ratio >= strong


@subroutine
def _features(
    field: _Field,
    graphs: tuple[ExtremumGraph, ExtremumGraph],
    samples: Samples,
    kinds: np.ndarray,
    thresholds: Thresholds,
) -> Found:
    values, is_outer, around = field.values, field.is_outer, samples.around
    features = np.empty(graphs[0].family.extrema.size + graphs[1].family.extrema.size, FEATURE)
    regions = np.empty((kinds.size + 1) * values.size + 1, np.uint32)
    shares = np.empty(regions.size)
    is_seen, count, filled = np.zeros(values.size, np.bool_), np.int64(0), np.int64(0)
    basins = cells = np.empty(0, np.int32)
    for kind in kinds:
        graph, sign, room = graphs[kind], 1 - 2 * kind, regions[filled:]
        extrema, persistence = graph.family.extrema, graph.family.persistence
        is_kept, is_strong = np.zeros(extrema.size, np.bool_), np.zeros(extrema.size, np.bool_)
        for basin in range(extrema.size):
            if persistence[basin] >= thresholds.lower:
                room[0] = _sample_of(extrema[basin], field)
                grade = _grade(field, sign, persistence[basin], thresholds, around, is_seen, room)
                is_kept[basin], is_strong[basin] = grade
        basins, cells, grounds = (
            basin_labels(graph),
            np.full(extrema.size, NONE, np.int32),
            np.empty(0),
        )
        drains, saddles = simplified(graph, is_kept)
        strong_drains, strong_saddles = simplified(graph, is_strong)
        for basin in range(extrema.size):
            if not is_kept[basin]:
                continue
            room = regions[filled:]
            room[0] = peak = _sample_of(extrema[basin], field)
            top, base = sign * np.float64(values[peak]), saddles[basin]
            # The last extremum never dies. It is graded by its pass to a strong rival, or else by
            # the ground.
            if is_strong[basin] and np.inf in (persistence[basin], strong_saddles[basin]):
                foot = strong_saddles[basin]
                if foot == np.inf:
                    if not grounds.size:
                        grounds = _grounds(field, sign, samples, basins, strong_drains)
                    foot = grounds[basin]
                grade = _grade(field, sign, foot - top, thresholds, around, is_seen, room)
                if not grade[0]:
                    continue
                base, is_strong[basin] = min(base, foot), grade[1]
            level, feature = (top + base) / 2, features[count]
            own = shares[filled:]
            size, outer = flood(values, is_outer, sign, level, samples, is_seen, room, own)
            if outer < _MAX_OUTER_RIM:
                measure(values, sign, level, samples, room[:size], own, feature)
                feature.kind, feature.is_strong, feature.is_cut = kind, is_strong[basin], outer > 0
                feature.peak, feature.count, feature.cell_size = peak, size, 0
                feature.value, feature.persistence = values[peak], persistence[basin]
                cells[basin], count, filled = count, count + 1, filled + size
        for basin in range(extrema.size):
            cells[basin] = cells[drains[basin]]
        _add_cell_sizes(field, samples, basins, cells, features)
    found = np.empty(count, FEATURE)  # So that the room for all the extrema is not held on to.
    for k in range(count):
        found[k] = features[k]
    return Found(found, regions[:filled], shares[:filled], basins, cells)


@kernel
def _on_grid(
    field: np.ndarray,
    samples: Samples,
    kinds: np.ndarray,
    thresholds: Thresholds,
    touching: Neighbours,
    periodic: np.ndarray,
) -> Found:
    zero, one = np.int64(0), np.int64(1)
    values, is_outer = bridged(
        field.reshape(field.size), samples.around, touching, samples.on_boundary
    )
    shape = field.size // (field.shape[-2] * field.shape[-1]), field.shape[-2], field.shape[-1]
    whole = values.reshape(shape)
    roughness = grid_roughness(whole, periodic)
    if field.ndim == 2:
        gradient = gradient_of(framed(whole[0]))
        join_seams(gradient, (periodic[1], periodic[2]))
        saddles = saddles_of(gradient)
        graphs = flat_graphs(gradient, saddles, pairs_of(gradient, saddles))
        known = _Field(values, is_outer, roughness, shape, (zero, one, one))
        return _features(known, graphs, samples, kinds, thresholds)
    else:
        mirror = np.ones(3, np.int64)
        first = last = volume_graph(volume_gradient(whole, periodic, 1 - 2 * kinds[-1], mirror))
        if kinds.size > 1:
            last = volume_graph(volume_gradient(whole, periodic, 1 - 2 * kinds[0], mirror))
        known = _Field(values, is_outer, roughness, shape, (one, one, one))
        return _features(known, (first, last), samples, kinds, thresholds)


@kernel
def _on_mesh(
    field: np.ndarray,
    samples: Samples,
    kinds: np.ndarray,
    thresholds: Thresholds,
    rings: Rings,
    laplacian: np.ndarray,
) -> Found:
    zero, one = np.int64(0), np.int64(1)
    values, is_outer = bridged(field[0], samples.around, samples.around, samples.on_boundary)
    first = last = mesh_graph(values, rings, 1 - 2 * kinds[-1])
    if kinds.size > 1:
        last = mesh_graph(values, rings, 1 - 2 * kinds[0])
    roughness = mesh_roughness(values, rings, laplacian)
    known = _Field(values, is_outer, roughness, (one, one, values.size), (zero, zero, zero))
    return _features(known, (first, last), samples, kinds, thresholds)


def features_in(
    field: np.ndarray, domain: Domain, kinds: np.ndarray, thresholds: Thresholds
) -> Found:
    """Find the features of a closed field. If there are two kinds, maxima must come first."""
    front_end = _on_grid if domain.geometry.surface is None else _on_mesh
    found: Found = front_end(field, domain.samples, kinds, thresholds, *domain.structure)
    return found


def cells_in(found: Found, domain: Domain) -> np.ndarray:
    """Return the row of the feature in whose Morse cell each sample lies, or NONE."""
    basins = found.basins
    if domain.geometry.surface is None:
        basins = basins.reshape(np.add(domain.shape, 2))[(slice(1, -1),) * len(domain.shape)]
    return np.asarray(np.append(found.cells, NONE)[domain.opened(basins)])
