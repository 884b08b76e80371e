"""Probability images: how often an arc passes each pixel when the field is slightly perturbed.

A binary image is not a continuous function of its field, but its mean over small perturbations
is (Bendich, Bubenik and Wagner, "Stabilizing the unstable output of persistent homology
computations"). Each draw also has a threshold of its own, so that features fade in.
"""

from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter

from morse_atlas.core.arcs.batches import Batch
from morse_atlas.core.arcs.gradient import framed, gradient_of, saddles_of
from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.arcs.persistence import pairs_of
from morse_atlas.core.arcs.resampling import resampled
from morse_atlas.core.arcs.tracing import arc_edges
from morse_atlas.core.kernels import kernel

DRAWS = 12
NOISE = 0.005  # Its standard deviation. This and the thresholds are shares of the range.
NOISE_LENGTH = 1.5  # In samples of the working grid.
BAND = 0.01, 0.1
THRESHOLDS = np.geomspace(*BAND, 2 * DRAWS + 1)[1::2].copy()
MIDDLE_THRESHOLD = float(np.sqrt(BAND[0] * BAND[1]))  # A feature of this persistence is half drawn.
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
            cells += MIDDLE_THRESHOLD <= lifetime < np.inf
    return 1 + (cells + thresholds.size // 2) // thresholds.size


def working_fields(batch: Batch, shape: tuple[int, int]) -> list[np.ndarray]:
    return [
        resampled(
            field,
            low,
            scale,
            (np.array(g.y, float), np.array(g.x, float)),
            working_shape(shape),
            g.periodic,
        )
        for field, low, scale, g in zip(
            batch.fields, batch.low, batch.scale, batch.geometries, strict=True
        )
    ]


def draw_probabilities(batch: Batch, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    count = len(batch.fields)
    counts, cells = np.zeros((count, 2, *shape), np.uint8), np.zeros(count, np.int32)
    for k, grid in enumerate(working_fields(batch, shape)):
        cells[k] = _count_draws(grid, _noise(*grid.shape), THRESHOLDS, counts[k])
    return np.rint(counts * np.float32(CERTAIN / DRAWS)).astype(np.uint8), cells
