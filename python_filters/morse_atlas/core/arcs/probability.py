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
from morse_atlas.core.arcs.persistence import count_cells, pairs_of
from morse_atlas.core.arcs.ranges import full_ranges
from morse_atlas.core.arcs.resampling import resample
from morse_atlas.core.arcs.seams import join_seams
from morse_atlas.core.arcs.tracing import arc_edges
from morse_atlas.core.kernels import kernel

DRAWS = 12
NOISE = 0.005  # Its standard deviation. This and the thresholds are shares of the range.
NOISE_LENGTH = 1.5  # In samples of the working grid.
BAND = 0.01, 0.1
THRESHOLDS = np.geomspace(*BAND, 2 * DRAWS + 1)[1::2].copy()
MIDDLE_THRESHOLD = float(np.sqrt(BAND[0] * BAND[1]))  # A feature of this persistence is half drawn.

_LEAST_SAMPLES = 3000
_NOISE_ROWS = 256


def working_fields(batch: Batch, shape: tuple[int, int]) -> np.ndarray:
    """The fields in units of their range, with a sample per pixel, or several in small images."""
    factor = int(np.ceil(np.sqrt(_LEAST_SAMPLES / (shape[0] * shape[1]))))
    grids = np.empty((len(batch.fields), *(max(factor * side, 2) for side in shape)), np.float32)
    y, x = (np.array([getattr(g, axis) for g in batch.geometries], float) for axis in "yx")
    resample(batch.fields, batch.low, batch.scale, (y, x), batch.periodic, grids)
    return grids


@lru_cache(4)
def _noise(rows: int, columns: int) -> np.ndarray:
    """The same for every member, so that equal regions give equal pixels. Its rows may repeat."""
    # The legacy generator's stream is the one that NumPy promises never to change.
    white = np.random.RandomState(0).standard_normal((DRAWS, min(rows, _NOISE_ROWS), columns))
    smooth = gaussian_filter(white, (0, NOISE_LENGTH, NOISE_LENGTH), mode="wrap")
    return np.asarray(NOISE / smooth.std() * smooth, np.float32)


@lru_cache(4)
def _pixel_numbers(working: tuple[int, int], shape: tuple[int, int]) -> np.ndarray:
    """Per vertex of the framed working grid, its pixel. The frame has those of the far side."""
    rows, columns = (np.arange(-1, n + 1) % n * m // n for n, m in zip(working, shape, strict=True))
    return np.add.outer(rows * shape[1], columns).astype(np.uint32).ravel()


@kernel
def _draw_batch(
    fields: np.ndarray,
    draws: np.ndarray,
    periodic: np.ndarray,
    noise: np.ndarray,
    pixel_of: np.ndarray,
    hits: np.ndarray,
) -> np.ndarray:
    """Sets a bit of `hits` (member, family, pixel) for each draw whose arcs pass. Counts cells."""
    count, height, width = fields.shape
    noisy, cells = np.empty((height, width), np.float32), np.zeros(count, np.int32)
    for member in range(count):
        for draw in range(draws[member]):
            for y in range(height):
                row, added, out = fields[member, y], noise[draw, y % _NOISE_ROWS], noisy[y]
                for x in range(width):
                    out[x] = row[x] + added[x]
            gradient = gradient_of(framed(noisy))
            join_seams(gradient, (periodic[member, 0], periodic[member, 1]))
            saddles = saddles_of(gradient)
            pairs = pairs_of(gradient, saddles)
            for family in range(2):
                edges = arc_edges(gradient, saddles, pairs, THRESHOLDS[draw], family == 1)
                passed = hits[member, family]
                for k in range(len(edges)):
                    passed[pixel_of[np.uint32(edges[k, 0])]] |= 1 << draw
                    passed[pixel_of[np.uint32(edges[k, 0] + gradient.steps[edges[k, 1]])]] |= (
                        1 << draw
                    )
            cells[member] += count_cells(pairs, MIDDLE_THRESHOLD)
    return cells


_LEVELS = np.rint([bits.bit_count() * CERTAIN / DRAWS for bits in range(1 << DRAWS)]).astype(
    np.uint8
)


def draw_probabilities(batch: Batch, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Pixels (member, family, y, x), and the numbers of cells at the middle threshold."""
    fields = working_fields(batch, shape)
    count, working = len(fields), fields.shape[1:]
    # Rings around the last cell and around holes stay at any threshold, but not on flat ground.
    relief = np.nan_to_num(full_ranges(fields))
    draws = np.searchsorted(THRESHOLDS, relief, "right")
    hits = np.zeros((count, 2, shape[0] * shape[1]), np.uint16)
    cells = _draw_batch(
        fields, draws, batch.periodic, _noise(*working), _pixel_numbers(working, shape), hits
    )
    cells = np.maximum(np.rint(cells / np.maximum(draws, 1)), 1).astype(np.int32)
    return _LEVELS.take(hits).reshape(count, 2, *shape), cells
