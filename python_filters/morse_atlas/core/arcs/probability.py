"""Probability images: how often an arc passes each pixel when the field is slightly perturbed.

A binary image is not a continuous function of its field, but its mean over small perturbations
is (Bendich, Bubenik and Wagner, "Stabilizing the unstable output of persistent homology
computations"). Each draw also has a threshold of its own, so that features fade in.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter

from morse_atlas.core.arcs.gradient import framed, gradient_of, saddles_of
from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.arcs.persistence import pairs_of
from morse_atlas.core.arcs.resampling import resampled
from morse_atlas.core.arcs.tracing import arc_edges
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.kernels import kernel

DRAWS = 16
NOISE = 0.01
NOISE_LENGTH = 1.0  # In samples of the working grid.
THRESHOLDS = 0.03 + 0.03 * 10 ** ((np.arange(DRAWS) + 0.5) / DRAWS)
LEAST_SAMPLES = 3000


def working_shape(shape: tuple[int, int]) -> tuple[int, int]:
    """One sample for each pixel, or several if the image is small."""
    factor = int(np.ceil(np.sqrt(LEAST_SAMPLES / (shape[0] * shape[1]))))
    return max(factor * shape[0], 2), max(factor * shape[1], 2)


@lru_cache(4)
def _noise(rows: int, columns: int) -> np.ndarray:
    """The same for every member, so that equal regions give equal pixels. Its rows repeat."""
    white = np.random.RandomState(0).standard_normal((DRAWS, min(rows, 256), columns))
    smooth = gaussian_filter(white, (0, NOISE_LENGTH, NOISE_LENGTH), mode="wrap")
    return (NOISE / smooth.std() * smooth).astype(np.float32)


@kernel
def _count_draws(
    field: np.ndarray, noise: np.ndarray, thresholds: np.ndarray, counts: np.ndarray
) -> int:
    height, width = field.shape
    _, rows, columns = counts.shape
    relief = np.nanmax(field) - np.nanmin(field)
    pixel_of = np.zeros((height + 2) * (width + 2), np.int32)
    for y in range(height):
        for x in range(width):
            pixel_of[(y + 1) * (width + 2) + x + 1] = (
                y * rows // height * columns + x * columns // width
            )
    latest = np.full((2, rows * columns), -1, np.int8)
    flat, noisy, cells = counts.reshape(2, -1), np.empty_like(field), 0
    for draw, threshold in enumerate(thresholds):
        if not relief >= threshold:
            break
        for y in range(height):
            added = noise[draw, y % noise.shape[1]]
            for x in range(width):
                noisy[y, x] = field[y, x] + added[x]
        gradient = gradient_of(framed(noisy))
        saddles = saddles_of(gradient)
        pairs = pairs_of(gradient, saddles)
        for family in range(2):
            edges = arc_edges(gradient, saddles, pairs, threshold, family == 1)
            for k in range(len(edges)):
                for vertex in (np.int64(edges[k, 0]), edges[k, 0] + gradient.steps[edges[k, 1]]):
                    pixel = pixel_of[vertex]
                    flat[family, pixel] += latest[family, pixel] != draw
                    latest[family, pixel] = draw
        for lifetime in pairs.ascending.lifetime:
            cells += threshold <= lifetime < np.inf
    return 1 + (cells + thresholds.size // 2) // thresholds.size


def draw_probabilities(
    fields: np.ndarray, geometries: Sequence[Geometry], shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    counts, cells = np.zeros((len(fields), 2, *shape), np.uint8), np.zeros(len(fields), np.int32)
    working = working_shape(shape)
    for k, (field, geometry) in enumerate(zip(fields, geometries, strict=True)):
        stride = max(int(np.sqrt(field.size / 8192)), 1)
        values = field[::stride, ::stride]
        values = values[np.isfinite(values)]
        if values.size:
            least, low, high, most = np.quantile(values, [0, 0.005, 0.995, 1]).astype(float)
            scale = max(high - low, (most - least) / 8) or 1.0
            grid = resampled(field, low, scale, geometry.y, geometry.x, *working)
            cells[k] = _count_draws(grid, _noise(*working), THRESHOLDS, counts[k])
    return np.rint(counts * np.float32(CERTAIN / DRAWS)).astype(np.uint8), cells
