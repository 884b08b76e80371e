"""Probability images: how often an arc passes each pixel when the field is slightly perturbed.

A binary image is not a continuous function of its field, but its mean over small perturbations
is (Bendich, Bubenik and Wagner, "Stabilizing the unstable output of persistent homology
computations"). Each draw also has a threshold of its own, so that features fade in.
"""

from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter

from morse_atlas.core.arcs.batches import Batch
from morse_atlas.core.arcs.counts import COUNTS, count_extrema, count_features
from morse_atlas.core.arcs.extremum_graphs import flat_graphs
from morse_atlas.core.arcs.gradient import framed, gradient_of, saddles_of
from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.arcs.persistence import pairs_of
from morse_atlas.core.arcs.ranges import full_ranges
from morse_atlas.core.arcs.resampling import resample
from morse_atlas.core.arcs.seams import join_seams
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.tracing import arc_edges, steepest_line
from morse_atlas.core.kernels import kernel, subroutine

DRAWS = 12
NOISE = 0.005  # Its standard deviation. This and the thresholds are shares of the range.
NOISE_LENGTH = 1.5  # In samples of the working grid.
BAND = 0.01, 0.1
THRESHOLDS = np.geomspace(*BAND, 2 * DRAWS + 1)[1::2].copy()
MIDDLE_THRESHOLD = float(np.sqrt(BAND[0] * BAND[1]))  # A feature of this persistence is half drawn.

MAX_IMAGE_PIXELS = 2**22  # Of one image. Its noise takes 48 bytes for each.

_LEAST_SAMPLES = 3000
_NOISE_SAMPLES = 64 * 64
_LEVELS = np.array([round(b.bit_count() * CERTAIN / DRAWS) for b in range(1 << DRAWS)], np.uint8)


def _working_shape(shape: tuple[int, int]) -> tuple[int, int]:
    """A sample for each pixel, or several in a small image."""
    factor = int(np.ceil(np.sqrt(_LEAST_SAMPLES / (shape[0] * shape[1]))))
    return max(factor * shape[0], 2), max(factor * shape[1], 2)


def working_fields(batch: Batch, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The fields in units of their range, on the grid on which arcs are found, and its holes."""
    grids = np.empty((len(batch.fields), *_working_shape(shape)), np.float32)
    y, x = (np.array([getattr(g, axis) for g in batch.geometries], float) for axis in "yx")
    return grids, resample(batch.fields, batch.low, batch.scale, (y, x), batch.periodic, grids)


@lru_cache(2)
def noise_for(shape: tuple[int, int]) -> np.ndarray:
    """(draw, y, x). It is the same for every member, so that equal regions give equal pixels."""
    working = _working_shape(shape)
    # It lies over the domain, and grows no finer in a large image.
    factor = max(int(np.sqrt(working[0] * working[1] / _NOISE_SAMPLES)), 1)
    coarse = [max(side // factor, 2) for side in working]
    # The legacy generator's stream is the one that NumPy promises never to change.
    white = np.random.RandomState(0).standard_normal((DRAWS, *coarse))
    smooth = gaussian_filter(white, (0, NOISE_LENGTH, NOISE_LENGTH), mode="wrap")
    noise = np.asarray(NOISE / smooth.std() * smooth, np.float32)
    if factor == 1:
        return noise
    axes = tuple(np.tile(np.arange(side, dtype=float), (DRAWS, 1)) for side in coarse)
    fine = np.empty((DRAWS, *working), np.float32)
    resample(noise, np.zeros(DRAWS), np.ones(DRAWS), axes, np.ones((DRAWS, 2), bool), fine)
    return fine


def _pixel_numbers(working: tuple[int, ...], shape: tuple[int, int]) -> np.ndarray:
    """Per vertex of the framed working grid, its pixel. The frame has those of the far side."""
    rows, columns = (np.arange(-1, n + 1) % n * m // n for n, m in zip(working, shape, strict=True))
    return np.asarray(np.add.outer(rows * shape[1], columns), np.uint32).ravel()


@subroutine
def _mark(
    passed: np.ndarray, edges: np.ndarray, steps: np.ndarray, pixel_of: np.ndarray, bit: int
) -> None:
    for k in range(len(edges)):
        passed[pixel_of[np.uint32(edges[k, 0])]] |= bit
        passed[pixel_of[np.uint32(edges[k, 0] + steps[edges[k, 1]])]] |= bit


@kernel
def _draw_batch(
    fields: np.ndarray,
    draws: np.ndarray,
    periodic: np.ndarray,
    noise: np.ndarray,
    pixel_of: np.ndarray,
    boundary_arcs: bool,
    pixels: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fills `pixels` (member, family, pixel), and `counts` from the middle draw."""
    count, height, width = fields.shape
    noisy = np.empty((height, width), np.float32)
    passed = np.zeros(pixels.shape[1:], np.uint16)  # A bit for each draw.
    for member in range(count):
        for draw in range(draws[member]):
            for y in range(height):
                for x in range(width):
                    noisy[y, x] = fields[member, y, x] + noise[draw, y, x]
            gradient = gradient_of(framed(noisy))
            join_seams(gradient, (periodic[member, 0], periodic[member, 1]))
            saddles = saddles_of(gradient)
            pairs = pairs_of(gradient, saddles)
            threshold = THRESHOLDS[draw]
            # A slope has no saddle, so the line between its two extrema stands for it.
            is_slope = (
                count_extrema(pairs.ascending, threshold)
                + count_extrema(pairs.descending, threshold)
                == 2
            )
            for family in range(2):
                edges = arc_edges(gradient, saddles, pairs, threshold, family == 1, boundary_arcs)
                _mark(passed[family], edges, gradient.steps, pixel_of, 1 << draw)
                if is_slope and boundary_arcs:
                    _mark(
                        passed[family],
                        steepest_line(gradient, family == 1),
                        gradient.steps,
                        pixel_of,
                        1 << draw,
                    )
            if draw == DRAWS // 2:
                minima, maxima = flat_graphs(gradient, saddles, pairs)
                count_features(minima, maxima, MIDDLE_THRESHOLD, counts[member])
        for family in range(2):
            for k in range(passed.shape[1]):
                pixels[member, family, k], passed[family, k] = _LEVELS[passed[family, k]], 0


def draw_probabilities(batch: Batch, settings: ArcSettings) -> tuple[np.ndarray, np.ndarray]:
    """Pixels (member, family, y, x), and the COUNTS at the middle threshold."""
    shape = settings.image_shape
    fields, is_hole = working_fields(batch, shape)
    # Rings around the last cell and around holes stay at any threshold, but not on flat ground.
    draws = np.searchsorted(THRESHOLDS, np.nan_to_num(full_ranges(fields)), "right")
    pixels = np.empty((len(fields), 2, shape[0] * shape[1]), np.uint8)
    pixel_of = _pixel_numbers(fields.shape[1:], shape)
    counts = np.tile(
        np.int32([name in ("Cells", "NoFeatures") for name in COUNTS]), (len(fields), 1)
    )
    _draw_batch(
        fields,
        draws,
        batch.periodic,
        noise_for(shape),
        pixel_of,
        settings.boundary_arcs,
        pixels,
        counts,
    )
    pixels = pixels.reshape(-1, 2, *shape)
    if is_hole.any():
        by_pixel = is_hole.reshape(
            len(fields), 1, shape[0], fields.shape[1] // shape[0], shape[1], -1
        )
        pixels *= ~by_pixel.all(axis=(3, 5))
    return pixels, counts
