"""The perturbations over which probability images are averaged: a noise and a threshold each."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.arcs.resampling import SMOOTHING, resampled
from morse_atlas.core.arcs.settings import ArcSettings

NOISES = 12
NOISE = 0.005  # Its standard deviation. This and the thresholds are shares of the range.
NOISE_LENGTH = 1.5  # In samples of the working grid.
BAND = 0.01, 0.1
MIDDLE_THRESHOLD = float(np.sqrt(BAND[0] * BAND[1]))  # A feature of this persistence is half drawn.

# By the dimension.
_MIN_SAMPLES = {2: 3000, 3: 24000}
_NOISE_SAMPLES = {2: 64**2, 3: 32**3}


class Draws(NamedTuple):
    """The noises, the thresholds for each and their band, and the smoothing before it all."""

    noises: int
    each: int
    band: tuple[float, float]
    smoothing: float

    @property
    def thresholds(self) -> np.ndarray:
        """(noise, threshold). They rise geometrically, and take turns among the noises."""
        rising = np.geomspace(*self.band, 2 * self.noises * self.each + 1)[1::2]
        return rising.reshape(self.each, self.noises).T.copy()

    @property
    def levels(self) -> np.ndarray:
        """A pixel's level, from a bit for each threshold at which an arc passes it."""
        count = self.noises * self.each
        bits = np.arange(1 << count)[:, np.newaxis] >> np.arange(count) & 1
        return np.rint(bits.sum(axis=1) * CERTAIN / count).astype(np.uint8)


# A pattern's statistics are averaged over the image anyway, so it needs few noises.
DRAWS = {"places": Draws(12, 1, BAND, SMOOTHING), "patterns": Draws(2, 4, (0.01, 0.7), 0.5)}


def draws_for(settings: ArcSettings) -> Draws:
    return DRAWS["patterns" if settings.drawn_for == "patterns" else "places"]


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
    white = np.random.RandomState(0).standard_normal((NOISES, *coarse))
    smooth = gaussian_filter(white, (0, *[NOISE_LENGTH] * count), mode="wrap")
    noise = np.asarray(NOISE / smooth.std() * smooth, np.float32)
    if factor == 1:
        return noise
    axes = [np.tile(np.arange(side, dtype=float), (NOISES, 1)) for side in coarse]
    wraps = np.ones((NOISES, count), bool)
    return resampled(noise, np.zeros(NOISES), np.ones(NOISES), axes, wraps, working)[0]


def pixel_numbers(working: tuple[int, ...], shape: tuple[int, ...]) -> np.ndarray:
    """Per vertex of the framed working grid, its pixel. The frame has those of the far side."""
    along = (np.arange(-1, n + 1) % n * m // n for n, m in zip(working, shape, strict=True))
    return np.ravel_multi_index(np.ix_(*along), shape).astype(np.uint32).ravel()
