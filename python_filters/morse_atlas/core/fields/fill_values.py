"""Fields as floats with holes, and fill values that a file does not declare (1e20, -9999)."""

from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.ranges import extremes_of, samples_of
from morse_atlas.core.kernels import kernel
from morse_atlas.core.parameters import AUTO, Auto

_MIN_FILL_DISTANCE = 10  # In ranges of all the other values.
_LARGE_REGION = 0.05  # A share of the field.
_SAMPLES = 1024


def exact_floats(fields: np.ndarray, keeps_values: bool = False) -> np.ndarray:
    """The narrowest native float array that keeps every difference between the values.

    keeps_values: round 64-bit integers if need be, where they are otherwise shifted.
    """
    if fields.dtype.kind in "iu" and fields.itemsize == 8 and not keeps_values:
        # The subtraction may wrap around, which the unsigned view undoes.
        fields = (fields - fields.min(axis=tuple(range(1, fields.ndim)), keepdims=True)).view(
            np.uint64
        )
        if fields.max() > 2**53:
            raise AtlasError("An integer field spans more than 2^53. Mask stray values as NaN.")
    exact = np.float32 if np.can_cast(fields.dtype, np.float32) else np.float64
    return np.require(fields, exact, ["C_CONTIGUOUS", "ALIGNED", "WRITEABLE"])


def masked(fields: np.ndarray, value: Any) -> np.ndarray:
    """With NaN in the place of a value, which may also be an array of one for each field."""
    if np.all(np.isnan(value)):
        return fields
    with np.errstate(over="ignore"):
        is_hole = fields == value
        if fields.dtype.kind == "f":  # A fill value has often been stored in single precision.
            is_hole |= fields == np.float32(value)
    return np.where(is_hole, np.float32(np.nan), fields) if is_hole.any() else fields


@kernel
def _far_extremes(samples: np.ndarray, extremes: np.ndarray) -> np.ndarray:
    """Per field, the extreme that is far from the rest of its sample, or NaN."""
    far = np.empty(len(samples))
    for member in range(len(samples)):
        lowest, highest, low, high = extremes[member, 0], extremes[member, 1], np.inf, -np.inf
        for value in samples[member]:
            if lowest < value < highest:
                low, high = min(low, value), max(high, value)
        is_far = high > low and max(low - lowest, highest - high) > _MIN_FILL_DISTANCE * (
            high - low
        )
        far[member] = (lowest if low - lowest > highest - high else highest) if is_far else np.nan
    return far


def without_fill_values(given: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Float fields with fill values as NaN, and for each its first fill value and its extremes.

    >>> ramp = np.add.outer(np.arange(8.0), np.arange(8.0))
    >>> flat, filled = np.maximum(ramp, 4), np.where(ramp < 4, -9999, ramp)
    >>> without_fill_values(np.stack([flat, filled]))[1].tolist()
    [nan, -9999.0]
    """
    fields, fills, is_changed = given, np.full(len(given), np.nan), True
    while is_changed:
        extremes, is_changed = extremes_of(fields), False
        far = _far_extremes(samples_of(fields, _SAMPLES), extremes)
        for member in np.flatnonzero(np.isfinite(far)):  # The sample may have missed a few values.
            rest = np.where(fields[member] == far[member], np.nan, fields[member])
            low, high = extremes_of(rest[np.newaxis])[0]
            if max(low - far[member], far[member] - high) > _MIN_FILL_DISTANCE * (high - low):
                fields = given.copy() if fields is given else fields
                fields[member], is_changed = rest, True
                fills[member] = far[member] if np.isnan(fills[member]) else fills[member]
    return fields, fills, extremes


def with_holes(given: np.ndarray, mask_value: float | Auto) -> np.ndarray:
    """Fields as floats, with NaN for the mask value, or with auto for any fill value."""
    if mask_value == AUTO:
        return without_fill_values(exact_floats(given, keeps_values=True))[0]
    return exact_floats(masked(given, mask_value), keeps_values=True)


def constant_regions(fields: np.ndarray) -> np.ndarray:
    """Per field, a value that a large part of it has, or NaN."""
    rising = np.sort(samples_of(fields, _SAMPLES), axis=1)
    reach = int(_LARGE_REGION * rising.shape[1]) + 1
    is_repeated = rising[:, reach:] == rising[:, :-reach]
    found = rising[np.arange(len(fields)), is_repeated.argmax(axis=1)]
    return np.where(is_repeated.any(axis=1), found, np.nan)
