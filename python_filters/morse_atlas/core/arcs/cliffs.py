"""Constant regions that meet the data at a cliff: walls of zeros, and undeclared fill values.

They are no part of the field, and become holes. A flat background or a saturated plateau, from
which the data rises gradually, is. Limits are shares of the field's range or of its area.
"""

import numpy as np
from scipy.ndimage import label

from morse_atlas.core.arcs.ranges import extremes_of, sorted_samples
from morse_atlas.core.kernels import kernel, subroutine

_FAR = 2  # A value this many ranges away from all others is a fill value, however rare.
_APART = 0.25  # From this far on, no sample has the value by chance.
_LEAST_AREA = 0.02
_LEAST_PATCH = 0.005  # Smaller ones do not set the scale, and come and go with the resolution.
_LEAST_HEIGHT = 0.05
_LEAST_STEEPNESS = 2.5  # The step at a cliff, over the steps of the data behind it.
_NEAR = 0.02  # The values around a level from which its noise is estimated.
_MOST_TOLERANCE = 0.015  # A wall stays one under faint white noise, or its image would jump.
_FEWEST_VALUES = 16
_MOST_REGIONS = 3


@subroutine
def _rank(rising: np.ndarray, value: float) -> int:
    """How many are below the value."""
    low, high = 0, rising.size
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rising[middle] < value else (low, middle)
    return low


@kernel
def _candidates(samples: np.ndarray, extremes: np.ndarray) -> np.ndarray:
    """Per field, four of (tolerance, level): near its extremes, zero and its commonest value.

    The level is NaN where the field's sample rules it out, which is the usual case.
    """
    found = np.empty((len(samples), 4, 2))
    for member in range(len(samples)):
        rising = samples[member, : _rank(samples[member], np.inf)]
        lowest, highest = extremes[member, 0], extremes[member, 1]
        span, commonest, longest = highest - lowest, np.nan, int(_LEAST_AREA * rising.size) + 1
        for start in range(rising.size):
            while start + longest < rising.size and rising[start + longest] == rising[start]:
                commonest, longest = rising[start], longest + 1
        for k, guess in enumerate((lowest, highest, 0.0, commonest)):
            tolerance, level = 0.0, np.nan
            start, stop = _rank(rising, guess - _NEAR * span), _rank(rising, guess + _NEAR * span)
            if stop - start > max(_LEAST_AREA * rising.size, 3):
                quarter, median = (stop - start) // 4, rising[(start + stop) // 2]
                # Four deviations of Gaussian noise, from the nearer quartile.
                tolerance = 6 * min(
                    median - rising[start + quarter], rising[stop - 1 - quarter] - median
                )
                level = median if tolerance <= _MOST_TOLERANCE * span else np.nan
            elif k < 2 and rising.size > stop - start:
                gap = rising[stop] - lowest if k == 0 else highest - rising[start - 1]
                level = guess if gap > span * _FAR / (_FAR + 1) else np.nan
            found[member, k, 0], found[member, k, 1] = tolerance, level
    return found


def _patches(is_near: np.ndarray) -> np.ndarray:
    """Without the samples that are near a level only by chance: thin lines and small patches."""
    blocks = is_near[1:] & is_near[:-1]
    blocks = np.pad(blocks[:, 1:] & blocks[:, :-1], 1)
    blocks = blocks[1:] | blocks[:-1]
    numbers, _ = label(blocks[:, 1:] | blocks[:, :-1])
    is_kept = np.bincount(numbers.ravel()) >= _LEAST_PATCH * is_near.size
    is_kept[0] = False
    return np.asarray(is_kept.take(numbers))


@kernel
def _border_steps(field: np.ndarray, region: np.ndarray, grown: np.ndarray) -> tuple[float, float]:
    """The mean step out of the region, and the mean step of the data behind that.

    Averaging splits a cliff into two steps. The sample between them is marked in `grown`.
    """
    height, width = field.shape
    edges, behinds, count = 0.0, 0.0, 0
    for y in range(height):
        for x in range(width):
            if not region[y, x]:
                continue
            for dy, dx in (0, 1), (0, -1), (1, 0), (-1, 0):
                is_inside = 0 <= y + 4 * dy < height and 0 <= x + 4 * dx < width
                if not is_inside or region[y + dy, x + dx]:
                    continue
                a, b, c = field[y, x], field[y + dy, x + dx], field[y + 2 * dy, x + 2 * dx]
                d, e = field[y + 3 * dy, x + 3 * dx], field[y + 4 * dy, x + 4 * dx]
                edge, behind = max(abs(b - a), abs(c - b)), (abs(d - c) + abs(e - d)) / 2
                if not behind + abs(b) < np.inf:
                    continue
                if region[y + 3 * dy, x + 3 * dx]:  # A speck, with no data behind it.
                    behind = edge
                edges, behinds, count = edges + edge, behinds + behind, count + 1
                if abs(c - b) > _LEAST_STEEPNESS * behind and 0 < (b - a) / (c - a) < 0.9:
                    grown[y + dy, x + dx] = True
    return edges / max(count, 1), behinds / max(count, 1)


def _without(
    field: np.ndarray, sample: np.ndarray, tolerance: float, level: float
) -> np.ndarray | None:
    """The field with the region at this level as a hole, if that ends in a cliff."""
    is_near = (field >= level - tolerance) & (field <= level + tolerance)
    if tolerance and np.abs(np.diff(field[is_near])).mean() < tolerance / 8:
        return None  # Smooth, and so weak data and not noise.
    rest = np.where(is_near, np.nan, field)
    low, high = extremes_of(rest[np.newaxis], False)[0]
    if not high - low > 4 * tolerance:
        return None
    gap = max(low - level, level - high) / (high - low)
    if not tolerance and gap > _FAR:
        return rest
    others = sample[np.abs(sample - level) > tolerance]
    if np.count_nonzero(np.diff(others)) < _FEWEST_VALUES:
        return None  # Terraces or labels.
    if others[others.size * 3 // 4] - others[others.size // 4] <= 2 * tolerance:
        return None  # Two phases, of which neither is a wall.
    region = is_near if gap > _APART else _patches(is_near)
    if np.count_nonzero(region) < _LEAST_AREA * np.count_nonzero(field == field):
        return None
    edge, behind = _border_steps(field, region, grown := region.copy())
    is_cliff = edge > max(_LEAST_STEEPNESS * behind, _LEAST_HEIGHT * (high - low))
    return np.where(grown, np.nan, field) if is_cliff else None


def without_cliffs(given: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Float fields with such regions as NaN, their `sorted_samples`, and each one's first level.

    >>> ramp = np.add.outer(np.arange(8.0), np.arange(8.0))
    >>> flat, filled = np.maximum(ramp, 4), np.where(ramp < 4, -9999, ramp)
    >>> without_cliffs(np.stack([flat, filled]))[2].tolist()
    [nan, -9999.0]
    """
    fields, samples, levels = given, sorted_samples(given), np.full(len(given), np.nan)
    members, candidates = np.arange(len(given)), _candidates(samples, extremes_of(given, False))
    for _ in range(_MOST_REGIONS):
        changed = []
        for k in np.flatnonzero(np.isfinite(candidates[..., 1]).any(axis=1)):
            member, possible = members[k], candidates[k, np.isfinite(candidates[k, :, 1])]
            # Exact levels come first: beside a fill value, all the data looks constant.
            for tolerance, level in sorted({*map(tuple, possible.tolist())}):
                rest = _without(fields[member], samples[member], tolerance, level)
                if rest is not None:
                    fields = given.copy() if fields is given else fields
                    fields[member] = rest
                    levels[member] = level if np.isnan(levels[member]) else levels[member]
                    changed.append(member)
                    break
        if not changed:
            break
        members = np.array(changed)
        samples[members] = sorted_samples(fields[members])
        candidates = _candidates(samples[members], extremes_of(fields[members], False))
    return fields, samples, levels
