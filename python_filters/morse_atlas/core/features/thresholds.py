"""The two thresholds of a series: one that a track must reach, and one that it may sink to."""

from collections.abc import Sequence

import numpy as np

from morse_atlas.core.arcs.draws import MIDDLE_THRESHOLD
from morse_atlas.core.features.detection import Thresholds
from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.fill_values import exact_floats, masked, without_fill_values
from morse_atlas.core.fields.ranges import extremes_of
from morse_atlas.core.parameters import AUTO, Auto

_IN_NOISE = 4.0, 8.0  # The two thresholds, in standard deviations of the noise.
_SAMPLED_STEPS = 15
_ROUND_OFF = 256  # Units in the last place.


def prepared(given: np.ndarray, mask_value: float | Auto) -> tuple[np.ndarray, ...]:
    """Return floats with every hole as NaN, and each field's fill value and its extremes."""
    if mask_value == AUTO:
        return without_fill_values(exact_floats(given, keeps_values=True))
    fields = exact_floats(masked(given, mask_value), keeps_values=True)
    return fields, np.full(len(fields), np.nan), extremes_of(fields)


def survey(
    members: Collection, lengths: np.ndarray, mask_value: float | Auto, settings: TrackSettings
) -> tuple[np.ndarray, bool]:
    """Return each series' median range, and whether values far from all others are data.

    They are if they differ from step to step, since a fill value is one number. Both are judged by
    some evenly spread steps. Flat ones have no say, and by default neither has a single hot pixel.
    """

    def measured(_: slice, given: np.ndarray) -> np.ndarray:
        fields, fills, extremes = prepared(given, mask_value)
        extremes = extremes_of(fields, in_pairs=True) if settings.is_automatic else extremes
        return np.array([np.ptp(extremes, axis=1), fills])

    starts = np.cumsum(lengths) - lengths
    spread = starts[:, np.newaxis] + np.outer(lengths - 1, np.linspace(0, 1, _SAMPLED_STEPS))
    rows, each = np.unique(np.rint(spread).astype(int), return_inverse=True)
    ranges, fills = np.hstack([part for _, part in members.take(rows).map(measured, "Measuring")])
    ranges = np.sort(np.where(ranges > 0, ranges, np.nan)[each].reshape(spread.shape), axis=1)
    medians = ranges[np.arange(len(ranges)), np.isfinite(ranges).sum(axis=1) // 2]
    fills = fills[np.isfinite(fills)]
    return np.nan_to_num(medians), len(np.unique(fills)) == len(fills) > 2


def thresholds_for(
    ranges: np.ndarray, fields: np.ndarray, extremes: np.ndarray, settings: TrackSettings
) -> np.ndarray:
    """Return the lower and the upper threshold of some fields, as (field, 2).

    ranges: that of each one's series. It is NaN for a field by itself, which has one threshold.
    """
    is_alone = np.isnan(ranges)
    ranges = np.nan_to_num(np.where(is_alone, np.ptp(extremes, axis=1), ranges))
    if settings.is_automatic:
        round_off = _ROUND_OFF * np.finfo(fields.dtype).eps * np.abs(extremes).max(axis=1)
        upper, share = np.fmax(MIDDLE_THRESHOLD * ranges, round_off), 1 / 4
    elif settings.relative_threshold != AUTO:
        upper, share = settings.relative_threshold * ranges, 1 / 2
    else:
        upper, share = np.full(len(ranges), settings.threshold), 1 / 2
    both = np.column_stack([upper * np.where(is_alone, 1, share), upper])
    return np.asarray(np.maximum(both, np.finfo(float).tiny))


def with_noise(both: Sequence[float], settings: TrackSettings) -> Thresholds:
    """Complete a field's thresholds. One that the user sets holds whatever the noise is."""
    (lower, upper), (weak, strong) = both, _IN_NOISE if settings.is_automatic else (0.0, 0.0)
    return Thresholds(lower, upper, weak if lower < upper else strong, strong)
