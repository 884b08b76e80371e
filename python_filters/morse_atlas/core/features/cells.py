"""The features of one step: extrema that stay at a threshold, each with its Morse cell.

Only the extremum graphs depend on the dimension. A flat field then counts as one layer.
"""

from typing import Any

import numpy as np

from morse_atlas.core.kernels import kernel, subroutine
from morse_atlas.core.morse.extremum_graphs import (
    ExtremumGraph,
    depths_of,
    flat_graphs,
    volume_graph,
)
from morse_atlas.core.morse.gradient import framed, gradient_of, saddles_of
from morse_atlas.core.morse.links import NOWHERE
from morse_atlas.core.morse.persistence import NONE, pairs_of
from morse_atlas.core.morse.seams import join_seams
from morse_atlas.core.morse.volume_gradient import volume_gradient

MINIMUM, MAXIMUM = 0, 1

FEATURE = np.dtype(
    [
        ("kind", np.int32),
        ("vertex", np.int32),  # In the framed field.
        ("position", np.float32, 3),  # Along z, y and x, in samples.
        ("radius", np.float32),  # Of its core, in samples.
        ("clearance", np.float32),  # To the boundary or a hole, in samples, if that is near.
        ("successor", np.int32),  # These three are rows of the neighbouring steps, or NONE:
        ("next_host", np.int32),  # what it continues as, and in whose cell it lies next
        ("last_host", np.int32),  # and lay before.
        ("value", np.float64),
        ("persistence", np.float64),
        ("depth", np.float64),
        ("extent", np.float64),  # Its cell's area or volume.
    ]
)

_CORE = 2 / 3  # A feature's core is the part of its cell within this share of the cell's relief.
_MAX_CLEARANCE = 32  # In samples beyond the core.
_FIT_STEPS = 8


@subroutine
def _cells_of_basins(depths: np.ndarray, spills: np.ndarray, threshold: float, first: int) -> tuple:
    """The extrema that stay, and for every basin the number of the cell that it drains to."""
    kept, cells, count = np.empty(depths.size, np.int32), np.empty(depths.size, np.int32), 0
    for basin in range(depths.size):
        is_kept = depths[basin] >= threshold
        kept[count], cells[basin] = basin, first + count if is_kept else NONE - 1
        count += is_kept
    for basin in range(depths.size):
        end = basin
        while end != NONE and cells[end] < NONE:
            end = spills[end]
        cell, at = NONE if end == NONE else cells[end], basin
        while at != end:
            cells[at], at = cell, spills[at]
    return kept[:count], cells


@subroutine
def _label(graph: ExtremumGraph, cells: np.ndarray, labels: np.ndarray) -> None:
    """Each vertex's cell, or NONE. Meanwhile, it holds -2 less a vertex further along its flow."""
    flow, steps = graph.family.flow, graph.steps
    for vertex in range(flow.size):
        labels[vertex] = NONE if flow[vertex] == NOWHERE else -2 - (vertex + steps[flow[vertex]])
    for basin in range(cells.size):
        labels[graph.family.extrema[basin]] = cells[basin]
    # The first sweep shortens the lines that lead backwards, and the second ends them all.
    for vertex in range(flow.size):
        ahead = -2 - labels[vertex]
        labels[vertex] = labels[np.uint32(ahead if ahead >= 0 else vertex)]
    for vertex in range(flow.size - 1, -1, -1):
        label = labels[np.uint32(vertex)]
        while label < NONE:
            label = labels[np.uint32(-2 - label)]
        labels[np.uint32(vertex)] = label


@subroutine
def _runs(labels: np.ndarray, shape: tuple) -> np.ndarray:
    """The unbroken stretches of one cell along x, as rows of (first vertex, end, first sample)."""
    depth, height, width = shape
    runs, count = np.empty((depth * height * width + 1, 3), np.uint32), 0
    for row in range(depth * height):
        z, y = divmod(row, height)
        first = ((z + (depth > 1)) * (height + 2) + y + 1) * (width + 2) + 1
        own, start = labels[first:], 0
        for x in range(1, width + 1):
            if x == width or own[x] != own[x - 1]:
                runs[count, 0], runs[count, 1], runs[count, 2] = (
                    first + start,
                    first + x,
                    row * width + start,
                )
                count, start = count + (own[x - 1] != NONE), x
    return runs[:count]


@subroutine
def _measure_cells(
    graph: ExtremumGraph, labels: np.ndarray, shape: tuple, sizes: np.ndarray, features: np.ndarray
) -> None:
    """Adds up each cell's size, and the samples in its core as its radius."""
    values, sign, runs = graph.values, np.float32(graph.sign), _runs(labels, shape)
    rims = np.empty(features.size)
    for k in range(features.size):
        rims[k] = -np.inf
    for first, end, sample in runs:
        # Flow lines fall towards the extremum, so a cell is highest where it ends.
        cell = labels[first]
        rims[cell] = max(rims[cell], sign * values[first], sign * values[end - 1])
        features[cell].extent += 0 if sizes.size else end - first
        for k in range(sample, sample + end - first if sizes.size else sample):
            features[cell].extent += sizes[k]
    for first, end, _ in runs:
        cell, own, inside = labels[first], values[first:end], np.int32(0)
        lowest = sign * values[features[cell].vertex]
        limit = lowest + _CORE * (rims[cell] - lowest)
        for k in range(own.size):
            inside += np.int32(sign * own[k] <= limit)
        features[cell].radius += inside


@subroutine
def _locate(values: np.ndarray, shape: tuple, feature: Any) -> None:
    """The extremum of the quadratic through a feature's neighbours, and the way to the boundary."""
    strides, vertex = ((shape[1] + 2) * (shape[2] + 2), shape[2] + 2, 1), feature.vertex
    axes = range(0 if shape[0] > 1 else 1, 3)
    centre, offsets = np.float64(values[vertex]), feature.position
    for _ in range(_FIT_STEPS):  # By Gauss and Seidel's iteration, within the neighbours' reach.
        for axis in axes:
            along = strides[axis]
            before, after = np.float64(values[vertex - along]), np.float64(values[vertex + along])
            slope = (after - before) / 2
            for other in axes:
                up, down = vertex + strides[other], vertex - strides[other]
                twist = np.float64(values[up + along]) - values[up - along]
                twist += np.float64(values[down - along]) - values[down + along]
                slope += twist / 4 * offsets[other] if other != axis and twist == twist else 0
            step = slope / (2 * centre - before - after)
            offsets[axis] = min(max(step, -1), 1) if step == step else 0
    feature.clearance = feature.radius + _MAX_CLEARANCE
    for axis in axes:
        at = vertex // strides[axis] % (shape[axis] + 2)
        offsets[axis] += at - 1
        for heading, room in (-1, at), (1, shape[axis] + 1 - at):
            for far in range(1, min(room, int(feature.clearance)) + 1):
                if np.isnan(values[vertex + heading * far * strides[axis]]):
                    feature.clearance = far - 1
                    break


@subroutine
def _features(
    graphs: tuple,
    shape: tuple,
    kinds: np.ndarray,
    threshold: float,
    median: float,
    sizes: np.ndarray,
) -> tuple:
    labels = np.empty((2, graphs[0].values.size), np.int32)
    features = np.empty(graphs[0].family.extrema.size + graphs[1].family.extrema.size, FEATURE)
    count = 0
    for kind in kinds:
        graph, first = graphs[kind], count
        depths, spills = depths_of(graph)
        for basin in range(depths.size):
            if depths[basin] == np.inf:  # A closed domain has no boundary to measure from.
                level = graph.sign * graph.values[graph.family.extrema[basin]]
                depths[basin] = (1 - 2 * kind) * median - level if median == median else np.inf
        kept, cells = _cells_of_basins(depths, spills, threshold, first)
        for basin in kept:
            feature, vertex, count = features[count], graph.family.extrema[basin], count + 1
            feature.kind, feature.vertex, feature.depth = kind, vertex, depths[basin]
            feature.value = (1 - 2 * kind) * graph.sign * graph.values[vertex]
            feature.persistence = graph.family.persistence[basin]
            feature.extent = feature.radius = 0
            feature.successor = feature.next_host = feature.last_host = NONE
            feature.position[0] = feature.position[1] = feature.position[2] = 0
        _label(graph, cells, labels[kind])
        _measure_cells(graph, labels[kind], shape, sizes, features[:count])
        for k in range(first, count):
            inside = features[k].radius / np.pi
            features[k].radius = (0.75 * inside) ** (1 / 3) if shape[0] > 1 else inside**0.5
            _locate(graph.values, shape, features[k])
    found = np.empty(count, FEATURE)  # So that the room for all the extrema is not held on to.
    for k in range(count):
        found[k] = features[k]
    return found, labels


@kernel
def features_of(
    field: np.ndarray,
    periodic: np.ndarray,
    kinds: np.ndarray,
    threshold: float,
    median: float,
    sizes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A FEATURE for each extremum of at least that depth, and (kind, framed vertex) their cells.

    periodic: along z, y and x. median: the field's, if its domain is closed, and else NaN.
    sizes: each sample's area or volume; if that is empty, samples are counted.
    """
    if field.ndim == 2:
        gradient = gradient_of(framed(field))
        join_seams(gradient, (periodic[1], periodic[2]))
        saddles = saddles_of(gradient)
        graphs = flat_graphs(gradient, saddles, pairs_of(gradient, saddles))
        return _features(
            graphs, (np.int64(1), field.shape[0], field.shape[1]), kinds, threshold, median, sizes
        )
    else:
        mirror = np.ones(3, np.int64)
        lows, highs = (
            volume_gradient(field, periodic, np.int64(1), mirror),
            volume_gradient(field, periodic, np.int64(-1), mirror),
        )
        return _features(
            (volume_graph(lows), volume_graph(highs)), field.shape, kinds, threshold, median, sizes
        )
