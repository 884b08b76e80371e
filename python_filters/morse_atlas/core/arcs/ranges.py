"""The range of a field's values, in full and without its rarest ones."""

import math

import numpy as np

from morse_atlas.core.kernels import inlined, kernel

_SAMPLES = 4096
_TAIL = 0.005
_TALLEST = 8  # In robust ranges. A small feature on flat ground sets the scale beyond this.
_ROUND_OFF = 64  # Units in the last place.


@inlined
def _lesser(value: float, other: float) -> float:
    """The other one, if the value is NaN or infinite. Unlike `min`, this is vectorized."""
    return value if (value < other) & (value > -np.inf) else other


@kernel
def extremes_of(fields: np.ndarray, in_pairs: bool) -> np.ndarray:
    """Each field's lowest and highest finite value; NaN if it has none.

    in_pairs: only what two adjacent samples reach, so that no single stray one counts.
    """
    count, height, width = fields.shape
    extremes = np.empty((count, 2))
    lows, highs = np.empty(width, fields.dtype), np.empty(width, fields.dtype)
    for member in range(count):
        for x in range(width):
            lows[x] = highs[x] = np.inf
        for y in range(height):
            row = fields[member, y]
            if in_pairs:
                _widen(lows, highs, row, row[1:])
                _widen(lows, highs, row, fields[member, y - 1 if y else 1])
            else:
                _widen(lows, highs, row, row)
        low = high = np.inf
        for x in range(width):
            low, high = _lesser(lows[x], low), _lesser(highs[x], high)
        extremes[member, 0] = low if low < np.inf else np.nan
        extremes[member, 1] = -high if high < np.inf else np.nan
    return extremes


@kernel
def _widen(lows: np.ndarray, negated_highs: np.ndarray, row: np.ndarray, other: np.ndarray) -> None:
    for x in range(other.size):
        a, b = row[x], other[x]
        if a == a:
            a, b = (a if a > b else b), (a if a < b else b)
        lows[x], negated_highs[x] = (
            _lesser(a, lows[x]),
            _lesser(-b if a == a else a, negated_highs[x]),
        )


def sorted_samples(fields: np.ndarray) -> np.ndarray:
    """Some thousand values of each field, rising, with holes as NaN at the end."""
    count, height, width = fields.shape
    stride = max(height * width // _SAMPLES, 1)
    while math.gcd(stride, width) > 1:  # Or whole columns would be missed.
        stride += 1
    samples = fields.reshape(count, -1)[:, ::stride].copy()
    samples[np.isinf(samples)] = np.nan
    samples.sort()
    return samples


def robust_ranges(fields: np.ndarray, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each field's 0.5% quantile, and the way from there to the 99.5% one. That is never 0."""
    last = np.maximum(np.count_nonzero(samples == samples, axis=1) - 1, 0)
    tail, rows = np.rint(_TAIL * last).astype(int), np.arange(len(fields))
    least, most = extremes_of(fields, True).T
    low, high = samples[rows, tail].astype(float), samples[rows, last - tail].astype(float)
    low = np.nan_to_num(np.where(np.isnan(low), least, low))
    round_off = _ROUND_OFF * np.finfo(fields.dtype).eps * np.abs(low) + np.finfo(float).tiny
    return low, np.fmax(np.fmax(high - low, (most - least) / _TALLEST), round_off)
