"""The perturbations over which probability images are averaged: a noise and a threshold each."""

import math
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter

from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.arcs.resampling import resampled

DRAWS = 12
NOISE = 0.005  # Its standard deviation. This and the thresholds are shares of the range.
NOISE_LENGTH = 1.5  # In samples of the working grid.
BAND = 0.01, 0.1
THRESHOLDS = np.geomspace(*BAND, 2 * DRAWS + 1)[1::2].copy()
MIDDLE_THRESHOLD = float(np.sqrt(BAND[0] * BAND[1]))  # A feature of this persistence is half drawn.
# A pixel's level, from a bit for each draw in which an arc passes it.
LEVELS = np.array([round(b.bit_count() * CERTAIN / DRAWS) for b in range(1 << DRAWS)], np.uint8)

# By the dimension.
_MIN_SAMPLES = {2: 3000, 3: 24000}
_NOISE_SAMPLES = {2: 64**2, 3: 32**3}


def working_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The grid on which arcs are found: a sample for each pixel, or several in a small image."""
    factor = math.ceil((_MIN_SAMPLES[len(shape)] / math.prod(shape)) ** (1 / len(shape)))
    return tuple(max(factor * side, len(shape)) for side in shape)


@lru_cache(2)
def noise_for(shape: tuple[int, ...]) -> np.ndarray:
    """(draw, *space). It is the same for every member, so that equal regions give equal pixels."""
    working, count = working_shape(shape), len(shape)
    # It lies over the domain, and grows no finer in a large image.
    factor = max(int((math.prod(working) / _NOISE_SAMPLES[count]) ** (1 / count) + 1e-9), 1)
    coarse = [max(side // factor, 2) for side in working]
    # The legacy generator's stream is the one that NumPy promises never to change.
    white = np.random.RandomState(0).standard_normal((DRAWS, *coarse))
    smooth = gaussian_filter(white, (0, *[NOISE_LENGTH] * count), mode="wrap")
    noise = np.asarray(NOISE / smooth.std() * smooth, np.float32)
    if factor == 1:
        return noise
    axes = [np.tile(np.arange(side, dtype=float), (DRAWS, 1)) for side in coarse]
    wraps = np.ones((DRAWS, count), bool)
    return resampled(noise, np.zeros(DRAWS), np.ones(DRAWS), axes, wraps, working)[0]


def pixel_numbers(working: tuple[int, ...], shape: tuple[int, ...]) -> np.ndarray:
    """Per vertex of the framed working grid, its pixel. The frame has those of the far side."""
    along = (np.arange(-1, n + 1) % n * m // n for n, m in zip(working, shape, strict=True))
    return np.ravel_multi_index(np.ix_(*along), shape).astype(np.uint32).ravel()
