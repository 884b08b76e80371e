"""Binary volumes: the exact lines at a threshold, by the pixel rule of flat images."""

import numpy as np

from morse_atlas.core.arcs.pixels import pixel_entered
from morse_atlas.core.kernels import kernel, subroutine
from morse_atlas.core.morse.counts import count_features
from morse_atlas.core.morse.extremum_graphs import volume_graph
from morse_atlas.core.morse.volume_gradient import MOVES, volume_gradient
from morse_atlas.core.morse.volume_lines import line_edges, lowest_passes


@subroutine
def _draw_edges(image: np.ndarray, edges: np.ndarray, shape: tuple) -> None:
    """From both ends of each to its middle, which is on the seam if the edge crosses one."""
    sample, centre, voxel, times = (
        np.empty(3, np.int64),
        np.empty(3, np.int64),
        np.empty(3, np.int64),
        np.empty(3),
    )
    for k in range(len(edges)):
        move, vertex = MOVES[edges[k, 1]], np.int64(edges[k, 0])
        for axis in range(2, -1, -1):
            vertex, sample[axis] = divmod(vertex, shape[axis] + 2)
        for end in range(2 * ((move[0] | move[1] | move[2]) != 0)):
            sign, time = 1 - 2 * end, 0.0
            for axis in range(3):
                # On this lattice, samples and the voxels' borders are both integers.
                at = (sample[axis] - 1 + end * move[axis]) % shape[axis]
                centre[axis] = (2 * at + 1) * image.shape[axis]
                voxel[axis] = pixel_entered(
                    centre[axis], sign * move[axis], 2 * shape[axis], image.shape[axis]
                )
            while time < 1:
                image[voxel[0], voxel[1], voxel[2]] = 1
                for axis in range(3):
                    heading = sign * move[axis]
                    way = 2 * shape[axis] * (voxel[axis] + (heading > 0)) - centre[axis]
                    times[axis] = abs(way) / image.shape[axis] if heading else np.inf
                time = min(times[0], times[1], times[2])
                for axis in range(3):
                    voxel[axis] += sign * move[axis] * (times[axis] == time)


@kernel
def draw_volume_batch(
    fields: np.ndarray,
    thresholds: np.ndarray,
    periodic: np.ndarray,
    families: np.ndarray,
    images: np.ndarray,
    counts: np.ndarray,
) -> None:
    unmirrored = np.ones(3, np.int64)
    for member in range(len(fields)):
        field, threshold = fields[member], thresholds[member]
        low = volume_gradient(field, periodic[member], np.int64(1), unmirrored)
        high = volume_gradient(field, periodic[member], np.int64(-1), unmirrored)
        for ascending in families:
            gradient = high if ascending else low
            edges = line_edges(gradient, lowest_passes(gradient.family, threshold), threshold)
            _draw_edges(images[member], edges, field.shape)
        count_features(volume_graph(low), volume_graph(high), threshold, counts[member])
