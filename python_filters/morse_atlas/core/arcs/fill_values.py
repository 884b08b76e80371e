"""Fill values that a file does not declare, such as 1e20 or -9999."""

from typing import Any

import numpy as np

from morse_atlas.core.arcs.ranges import extremes_of, sorted_samples
from morse_atlas.core.kernels import kernel

_FAR = 10  # In ranges of all the other values.
_LARGE_REGION = 0.05  # A share of the field.


def masked(fields: np.ndarray, value: Any) -> np.ndarray:
    """With NaN in the place of a value, which may also be an array of one for each field."""
    with np.errstate(over="ignore"):
        is_hole = fields == value
        if fields.dtype.kind == "f":  # A fill value has often been stored in single precision.
            is_hole |= fields == np.float32(value)
    return np.where(is_hole, np.float32(np.nan), fields) if is_hole.any() else fields


@kernel
def _surveyed(samples: np.ndarray, extremes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per field, the extreme that is far from the rest of its sorted sample, and the value of a
    large constant region. Each is NaN if there is none.
    """
    far, constant = np.empty(len(samples)), np.empty(len(samples))
    for member in range(len(samples)):
        rising, lowest, highest = samples[member], extremes[member, 0], extremes[member, 1]
        far[member] = constant[member] = np.nan
        low, high, reach = np.inf, -np.inf, int(_LARGE_REGION * rising.size) + 1
        for k in range(rising.size):
            if lowest < rising[k] < highest:
                low, high = min(low, rising[k]), rising[k]
            if k >= reach and rising[k] == rising[k - reach]:
                constant[member] = rising[k]
        if high > low and max(low - lowest, highest - high) > _FAR * (high - low):
            far[member] = lowest if low - lowest > highest - high else highest
    return far, constant


def without_fill_values(given: np.ndarray) -> tuple[np.ndarray, ...]:
    """Float fields with fill values as NaN, their `sorted_samples`, and for each field its first
    fill value and the value of a large constant region that stays.

    >>> ramp = np.add.outer(np.arange(8.0), np.arange(8.0))
    >>> flat, filled = np.maximum(ramp, 4), np.where(ramp < 4, -9999, ramp)
    >>> without_fill_values(np.stack([flat, filled]))[2].tolist()
    [nan, -9999.0]
    """
    fields, fills = given, np.full(len(given), np.nan)
    while True:
        samples = sorted_samples(fields)
        far, constants = _surveyed(samples, extremes_of(fields, False))
        is_changed = False
        for member in np.flatnonzero(np.isfinite(far)):  # The sample may have missed a few values.
            rest = np.where(fields[member] == far[member], np.nan, fields[member])[np.newaxis]
            low, high = extremes_of(rest, False)[0]
            if high > low and max(low - far[member], far[member] - high) > _FAR * (high - low):
                fields = given.copy() if fields is given else fields
                fields[member], is_changed = rest, True
                fills[member] = far[member] if np.isnan(fills[member]) else fills[member]
        if not is_changed:
            return fields, samples, fills, constants
