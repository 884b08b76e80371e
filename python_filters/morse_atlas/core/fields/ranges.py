"""The range of a field's values, in full and without its rarest ones."""

import math

import numpy as np

from morse_atlas.core.kernels import kernel, subroutine

_SAMPLES = 4096
_TAIL = 0.005
_MAX_RANGE_RATIO = 8  # In robust ranges. A small feature on flat ground sets the scale beyond this.
_ROUND_OFF = 256  # Units in the last place.


@subroutine
def _widen(lows: np.ndarray, highs: np.ndarray, row: np.ndarray, other: np.ndarray) -> None:
    """Widen the limits to the values that a sample of the row and that of the other reach."""
    for x in range(other.size):
        a, b = row[x], other[x]
        hole = (a - a) + (b - b)  # NaN, which loses every comparison, unless both are finite.
        upper, lower = (a if a > b else b) + hole, (a if a < b else b) + hole
        # Adding zero keeps the compiler from masking the stores, which is slow.
        lows[x] = (upper if upper < lows[x] else lows[x]) + np.float32(0)
        highs[x] = (lower if lower > highs[x] else highs[x]) + np.float32(0)


@kernel
def _extremes(fields: np.ndarray, in_pairs: bool) -> np.ndarray:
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


def extremes_of(fields: np.ndarray, in_pairs: bool = False) -> np.ndarray:
    """Return each field's lowest and highest finite value; NaN if it has none.

    in_pairs: only what two adjacent samples reach, so that no single stray one counts.
    """
    return np.asarray(_extremes(fields.reshape(len(fields), -1, fields.shape[-1]), in_pairs))


def samples_of(fields: np.ndarray, least: int) -> np.ndarray:
    """Return about so many evenly spread values of each field."""
    stride = max(fields[0].size // least, 1)
    while math.gcd(stride, fields.shape[-1]) > 1:  # Or whole columns would be missed.
        stride += 1
    return np.array(fields.reshape(len(fields), -1)[:, ::stride], order="C")


@kernel
def _quantiles(samples: np.ndarray) -> np.ndarray:
    """Return each row's finite values that have a share of _TAIL below them and above them."""
    found, kept = np.empty((2, len(samples))), np.empty(samples.shape[1] + 1)
    for member in range(len(samples)):
        count = 0
        for value in samples[member]:
            count += abs(value) < np.inf
        tail = int(np.rint(_TAIL * max(count - 1, 0)))
        for end in range(2):  # The tails are short, so they are kept in order by insertion.
            sign = 1 - 2 * end
            for k in range(tail + 1):
                kept[k] = np.inf
            for value in samples[member]:
                if -np.inf < sign * value < kept[tail]:
                    place = tail
                    while place and kept[place - 1] > sign * value:
                        kept[place], place = kept[place - 1], place - 1
                    kept[place] = sign * value
            found[end, member] = sign * kept[tail] if count else np.nan
    return found


def robust_ranges(fields: np.ndarray, extremes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each field's 0.5% quantile, and the way to its 99.5% one, which is never 0.

    extremes: as `extremes_of` gives them.
    """
    low, high = _quantiles(samples_of(fields, _SAMPLES))
    # The extremes count only where they lie far out.
    if not np.all(np.ptp(extremes, axis=1) / _MAX_RANGE_RATIO <= high - low):
        extremes = extremes_of(fields, True)
    least, most = extremes.T
    low = np.nan_to_num(np.where(np.isnan(low), least, low))
    round_off = _ROUND_OFF * np.finfo(fields.dtype).eps * np.abs(low) + np.finfo(float).tiny
    return low, np.fmax(np.fmax(high - low, (most - least) / _MAX_RANGE_RATIO), round_off)


def full_ranges(fields: np.ndarray) -> np.ndarray:
    """Return the span of each field's finite values, or NaN if it has none."""
    return np.asarray(np.ptp(extremes_of(fields), axis=1))
