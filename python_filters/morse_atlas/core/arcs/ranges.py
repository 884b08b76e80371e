"""The range of a field's values, in full and without its rarest ones."""

import math

import numpy as np

from morse_atlas.core.arcs.sorting import stable_order
from morse_atlas.core.kernels import kernel, subroutine

_SAMPLES = 4096
_TAIL = 0.005
_TALLEST = 8  # In robust ranges. A small feature on flat ground sets the scale beyond this.
_ROUND_OFF = 256  # Units in the last place.


@subroutine
def _widen(lows: np.ndarray, highs: np.ndarray, row: np.ndarray, other: np.ndarray) -> None:
    """To the values that a sample of the row and that of the other both reach."""
    for x in range(other.size):
        a, b = row[x], other[x]
        hole = (a - a) + (b - b)  # NaN, which loses every comparison, unless both are finite.
        upper, lower = (a if a > b else b) + hole, (a if a < b else b) + hole
        # Adding zero keeps the compiler from masking the stores, which is slow.
        lows[x] = (upper if upper < lows[x] else lows[x]) + np.float32(0)
        highs[x] = (lower if lower > highs[x] else highs[x]) + np.float32(0)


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
            lows[x], highs[x] = np.inf, -np.inf
        for y in range(height):
            row = fields[member, y]
            _widen(lows, highs, row, row[1:] if in_pairs else row)
            if in_pairs and y:
                _widen(lows, highs, row, fields[member, y - 1])
        low, high = np.inf, -np.inf
        for x in range(width):
            low, high = min(lows[x], low), max(highs[x], high)
        extremes[member, 0] = low if low < np.inf else np.nan
        extremes[member, 1] = high if high > -np.inf else np.nan
    return extremes


@kernel
def _sorted_samples(fields: np.ndarray, stride: int) -> np.ndarray:
    count, size = fields.shape
    samples, values = np.empty((count, -(-size // stride))), np.empty(-(-size // stride))
    for member in range(count):
        found = 0
        for k in range(values.size):
            values[found], samples[member, k] = fields[member, k * stride], np.nan
            found += abs(values[found]) < np.inf
        order = stable_order(values[:found])
        for k in range(found):
            samples[member, k] = values[order[k]]
    return samples


def sorted_samples(fields: np.ndarray) -> np.ndarray:
    """Some thousand values of each field, rising, with holes as NaN at the end."""
    count, height, width = fields.shape
    stride = max(height * width // _SAMPLES, 1)
    while math.gcd(stride, width) > 1:  # Or whole columns would be missed.
        stride += 1
    return np.asarray(_sorted_samples(fields.reshape(count, -1), stride))


def robust_ranges(fields: np.ndarray, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each field's 0.5% quantile, and the way from there to the 99.5% one. That is never 0."""
    last = np.maximum(np.count_nonzero(samples == samples, axis=1) - 1, 0)
    tail, rows = np.rint(_TAIL * last).astype(int), np.arange(len(fields))
    least, most = extremes_of(fields, True).T
    low, high = samples[rows, tail], samples[rows, last - tail]
    low = np.nan_to_num(np.where(np.isnan(low), least, low))
    round_off = _ROUND_OFF * np.finfo(fields.dtype).eps * np.abs(low) + np.finfo(float).tiny
    return low, np.fmax(np.fmax(high - low, (most - least) / _TALLEST), round_off)


def full_ranges(fields: np.ndarray) -> np.ndarray:
    """From each field's lowest finite value to its highest; NaN if it has none."""
    return np.asarray(np.ptp(extremes_of(fields, False), axis=1))
