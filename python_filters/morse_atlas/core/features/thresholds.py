"""The two thresholds of a series: one that a track must reach, and one that it may sink to."""

import math

import numpy as np

from morse_atlas.core.arcs.draws import MIDDLE_THRESHOLD
from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.fields.fill_values import exact_floats, masked, without_fill_values
from morse_atlas.core.fields.ranges import extremes_of
from morse_atlas.core.parameters import AUTO

_NOISE_DEPTH = 5  # In standard deviations. White noise makes hardly any deeper extremum.
_LOWEST_SHARE = 0.25  # Of the upper threshold.
_ROUND_OFF = 256  # Units in the last place.
_ROWS, _ORDER = 16, 6  # Such differences leave next to nothing of a resolved field.


def prepared(given: np.ndarray, settings: TrackSettings) -> tuple[np.ndarray, np.ndarray]:
    """Fields as floats with every hole as NaN, and each one's lowest and highest value."""
    if settings.mask_value == AUTO:
        return without_fill_values(exact_floats(given, keeps_values=True))[::2]
    fields = exact_floats(masked(given, settings.mask_value), keeps_values=True)
    return fields, extremes_of(fields)


def noise_of(fields: np.ndarray) -> np.ndarray:
    """Each field's white noise as a standard deviation, by its median high-order difference."""
    rows = fields.reshape(len(fields), -1, fields.shape[-1])
    with np.errstate(invalid="ignore", over="ignore"):
        sizes = np.abs(np.diff(rows[:, :: max(rows.shape[1] // _ROWS, 1)], _ORDER)).reshape(
            len(fields), -1
        )
    sizes = np.sort(np.pad(sizes, [(0, 0), (0, 1)], constant_values=np.nan), axis=1)
    medians = sizes[np.arange(len(sizes)), np.isfinite(sizes).sum(axis=1) // 2]
    of_unit_noise = 0.6745 * math.comb(2 * _ORDER, _ORDER) ** 0.5
    return np.nan_to_num(medians) / of_unit_noise


def thresholds_for(scales: np.ndarray, settings: TrackSettings) -> tuple[np.ndarray, np.ndarray]:
    """The lower and the upper threshold for series, from their ranges, noises and round-off."""
    ranges, noises, round_off = scales
    noise_depths = _NOISE_DEPTH * noises
    if settings.threshold != AUTO:
        upper = np.full(len(ranges), settings.threshold)
    elif settings.relative_threshold != AUTO:
        upper = settings.relative_threshold * ranges
    else:
        upper = np.fmax(MIDDLE_THRESHOLD * ranges, 2 * noise_depths)
        upper = np.fmax(upper, _ROUND_OFF * round_off + np.finfo(float).tiny)
    return np.clip(noise_depths, _LOWEST_SHARE * upper, upper / 2), upper
