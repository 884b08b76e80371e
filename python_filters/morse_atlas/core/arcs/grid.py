"""Binary images of a batch of grid fields, with no polylines in between."""

import numpy as np

from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.arcs.pixels import draw_segment, pixel_entered
from morse_atlas.core.arcs.settings import SEPARATRIX_TYPES, ArcSettings
from morse_atlas.core.arcs.volume_grid import draw_volume_batch
from morse_atlas.core.kernels import kernel, subroutine
from morse_atlas.core.morse.counts import COUNTS, count_features
from morse_atlas.core.morse.extremum_graphs import flat_graphs
from morse_atlas.core.morse.gradient import framed, gradient_of, saddles_of
from morse_atlas.core.morse.links import DX, DY
from morse_atlas.core.morse.persistence import pairs_of
from morse_atlas.core.morse.seams import join_seams
from morse_atlas.core.morse.tracing import arc_edges


@subroutine
def _pixels_entered(samples: int, pixels: int) -> np.ndarray:
    """Along one framed axis, the pixel that an edge from each sample starts in, by its heading.

    Entry 3 * sample + 1 + heading. The frame has the pixels of the far side.
    """
    entered = np.empty(3 * (samples + 2), np.int32)
    for k in range(entered.size):
        centre = (2 * ((k // 3 - 1) % samples) + 1) * pixels
        entered[k] = pixel_entered(centre, k % 3 - 1, 2 * samples, pixels)
    return entered


@subroutine
def _draw_ends(
    image: np.ndarray, edges: np.ndarray, row_of: np.ndarray, column_of: np.ndarray
) -> np.ndarray:
    """Lights the pixels at the edges' ends. Returns the edges that may pass other pixels too."""
    stride, longer, count = np.uint32(column_of.size // 3), np.empty(len(edges), np.uint32), 0
    for k in range(len(edges)):
        y, way = np.int64(np.uint32(edges[k, 0]) // stride), np.uint32(edges[k, 1])
        x, dx, dy = edges[k, 0] - y * stride, DX[way], DY[way]
        r0, r1 = row_of[np.uint64(3 * y + 1 + dy)], row_of[np.uint64(3 * y + 1 + 2 * dy)]
        c0, c1 = column_of[np.uint64(3 * x + 1 + dx)], column_of[np.uint64(3 * x + 1 + 2 * dx)]
        image[np.uint32(r0), np.uint32(c0)] = image[np.uint32(r1), np.uint32(c1)] = 1
        longer[np.uint64(count)] = k
        count += abs(r1 - r0) + abs(c1 - c0) > 1
    return longer[:count]


@subroutine
def _draw_edge(image: np.ndarray, vertex: int, way: int, height: int, width: int) -> None:
    """From both ends to the middle, which is on the seam if the edge crosses one."""
    (rows, columns), dx, dy = image.shape, DX[way], DY[way]
    for end in range(2):
        # On a lattice of 2 * width * columns steps, samples and pixel borders are both integers.
        x = 2 * ((vertex % (width + 2) - 1 + end * dx) % width) + 1
        y = 2 * ((vertex // (width + 2) - 1 + end * dy) % height) + 1
        middle_x, middle_y = x + (1 - 2 * end) * dx, y + (1 - 2 * end) * dy
        draw_segment(
            image, x * columns, y * rows, middle_x * columns, middle_y * rows, 2 * width, 2 * height
        )


@kernel
def _draw_batch(
    fields: np.ndarray,
    thresholds: np.ndarray,
    periodic: np.ndarray,
    families: np.ndarray,
    images: np.ndarray,
    counts: np.ndarray,
) -> None:
    (count, height, width), (_, rows, columns) = fields.shape, images.shape
    row_of, column_of = _pixels_entered(height, rows), _pixels_entered(width, columns)
    for member in range(count):
        gradient = gradient_of(framed(fields[member]))
        join_seams(gradient, (periodic[member, 0], periodic[member, 1]))
        saddles = saddles_of(gradient)
        pairs = pairs_of(gradient, saddles)
        for ascending in families:
            edges = arc_edges(
                gradient, saddles, pairs, thresholds[member], ascending, np.bool_(False)
            )
            image = images[member]
            for k in _draw_ends(image, edges, row_of, column_of):
                _draw_edge(image, edges[k, 0], edges[k, 1], height, width)
        minima, maxima = flat_graphs(gradient, saddles, pairs)
        count_features(minima, maxima, thresholds[member], counts[member])


def draw_binary(
    fields: np.ndarray, thresholds: np.ndarray, periodic: np.ndarray, settings: ArcSettings
) -> tuple[np.ndarray, np.ndarray]:
    """Pixels and COUNTS, of `exact_floats` that each have a threshold and a flag for each axis."""
    images = np.zeros((len(fields), *settings.image_shape), np.uint8)
    families = np.array(SEPARATRIX_TYPES[settings.arcs], bool)
    counts = np.empty((len(fields), len(COUNTS)), np.int32)
    draw = _draw_batch if len(settings.image_shape) == 2 else draw_volume_batch
    draw(fields, thresholds, periodic, families, images, counts)
    images *= CERTAIN
    return images[:, np.newaxis], counts
