"""Arc images of a batch of grid fields, with no polylines in between."""

import numpy as np

from morse_atlas.core.arcs.gradient import framed, gradient_of, saddles_of
from morse_atlas.core.arcs.links import DX, DY
from morse_atlas.core.arcs.persistence import pairs_of
from morse_atlas.core.arcs.pixels import draw_segment
from morse_atlas.core.arcs.settings import SEPARATRIX_TYPES
from morse_atlas.core.arcs.tracing import arc_edges
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.kernels import kernel


def exact_floats(fields: np.ndarray) -> np.ndarray:
    """The narrowest native float array that keeps every difference between the values."""
    if fields.dtype.kind in "iu" and fields.itemsize == 8:
        # The subtraction may wrap around, which the unsigned view undoes.
        fields = (fields - fields.min(axis=(-2, -1), keepdims=True)).view(np.uint64)
        if fields.max() > 2**53:
            raise AtlasError("An integer field spans more than 2^53. Mask stray values as NaN.")
    exact = np.float32 if np.can_cast(fields.dtype, np.float32) else np.float64
    return np.require(fields, exact, ["C_CONTIGUOUS", "ALIGNED", "WRITEABLE"])


@kernel
def _draw_edges(image: np.ndarray, edges: np.ndarray, height: int, width: int) -> None:
    rows, columns = image.shape
    # On a lattice of 2 * width * columns steps, samples and pixel borders are both integers.
    xs, ys = (2 * np.arange(width + 2) - 1) * columns, (2 * np.arange(height + 2) - 1) * rows
    column_of, row_of = xs // (2 * width), ys // (2 * height)
    for k in range(len(edges)):
        y0 = np.int64(np.uint32(edges[k, 0]) // np.uint32(width + 2))
        x0 = edges[k, 0] - y0 * (width + 2)
        x1, y1 = x0 + DX[edges[k, 1]], y0 + DY[edges[k, 1]]
        if (column_of[x0] == column_of[x1]) & (row_of[y0] == row_of[y1]):
            image[row_of[y0], column_of[x0]] = 1
        else:
            draw_segment(image, xs[x0], ys[y0], xs[x1], ys[y1], 2 * width, 2 * height)


@kernel
def _draw_batch(
    fields: np.ndarray, thresholds: np.ndarray, families: np.ndarray, images: np.ndarray
) -> np.ndarray:
    count, height, width = fields.shape
    cells = np.ones((count, thresholds.size), np.int32)
    for member in range(count):
        gradient = gradient_of(framed(fields[member]))
        saddles = saddles_of(gradient)
        pairs = pairs_of(gradient, saddles)
        for k, threshold in enumerate(thresholds):
            for ascending in families:
                edges = arc_edges(gradient, saddles, pairs, threshold, ascending)
                _draw_edges(images[member, k], edges, height, width)
            for lifetime in pairs.ascending.lifetime:
                cells[member, k] += threshold <= lifetime < np.inf
    return cells


def draw_fields(
    fields: np.ndarray, thresholds: np.ndarray, shape: tuple[int, int], arcs: str
) -> tuple[np.ndarray, np.ndarray]:
    """Images (field, threshold, y, x), and the number of cells, or maxima, (field, threshold)."""
    images = np.zeros((len(fields), len(thresholds), *shape), np.uint8)
    families = np.array(SEPARATRIX_TYPES[arcs], bool)
    return images, _draw_batch(exact_floats(fields), thresholds, families, images)


def draw_binary(fields, thresholds, shape, arcs):
    drawn = [
        draw_fields(fields[k : k + 1], thresholds[k : k + 1], shape, arcs)
        for k in range(len(fields))
    ]
    return tuple(np.concatenate(part)[:, 0] for part in zip(*drawn, strict=True))


def lifetimes_of(field):
    gradient = gradient_of(framed(field))
    pairs = pairs_of(gradient, saddles_of(gradient))
    return np.r_[pairs.descending.lifetime, pairs.ascending.lifetime]
