"""Constant regions that meet the data at a cliff: walls of zeros, and undeclared fill values.

They are no part of the field, and become holes. A flat background or a saturated plateau, from
which the data rises gradually, is. Limits are shares of the field's range or of its area.
"""

import numpy as np
from scipy.ndimage import label

from morse_atlas.core.arcs.ranges import extremes_of, sorted_samples
from morse_atlas.core.kernels import kernel, subroutine

_LEAST_AREA = 0.02
_LEAST_PATCH = 0.005  # Smaller ones do not set the scale, and come and go with the resolution.
_NEAR = 0.02  # The values around a level from which its noise is estimated.
_MOST_TOLERANCE = 0.015  # A wall stays one under faint noise, or the image would jump.
_LEAST_HEIGHT = 0.05
_LEAST_STEEPNESS = 2.5  # The step at a cliff, over the steps of the data behind it.
_FAR = 2  # A value this many ranges away from all others is a fill value, however rare.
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
def _levels(samples: np.ndarray, extremes: np.ndarray) -> np.ndarray:
    """Per field, four candidates (level, tolerance): its extremes, zero and its commonest value.

    Those that the sample rules out are NaN.
    """
    levels = np.empty((len(samples), 4, 2))
    for member in range(len(samples)):
        rising = samples[member, : _rank(samples[member], np.inf)]
        lowest, highest = extremes[member, 0], extremes[member, 1]
        span, commonest, longest = highest - lowest, np.nan, int(_LEAST_AREA * rising.size) + 1
        for start in range(rising.size):
            while start + longest < rising.size and rising[start + longest] == rising[start]:
                commonest, longest = rising[start], longest + 1
        for k, guess in enumerate((lowest, highest, 0.0, commonest)):
            level = tolerance = np.nan
            start, stop = _rank(rising, guess - _NEAR * span), _rank(rising, guess + _NEAR * span)
            if stop - start > max(_LEAST_AREA * rising.size, 3):
                quarter = (stop - start) // 4
                level = rising[(start + stop) // 2]
                # Four deviations of Gaussian noise, from the nearer quartile.
                tolerance = 6 * min(
                    level - rising[start + quarter], rising[stop - 1 - quarter] - level
                )
                if tolerance > _MOST_TOLERANCE * span:
                    level = np.nan
            elif k < 2 and rising.size > stop - start:
                gap = rising[stop] - lowest if k == 0 else highest - rising[start - 1]
                if gap > span * _FAR / (_FAR + 1):
                    level, tolerance = guess, 0.0
            levels[member, k, 0], levels[member, k, 1] = level, tolerance
    return levels


@kernel
def _opened(is_near: np.ndarray) -> np.ndarray:
    """The opening by a square of 2 x 2, which drops the samples that are near only by chance."""
    height, width = is_near.shape
    region = np.zeros_like(is_near)
    for y in range(height - 1):
        for x in range(width - 1):
            if is_near[y, x] & is_near[y, x + 1] & is_near[y + 1, x] & is_near[y + 1, x + 1]:
                region[y, x] = region[y, x + 1] = region[y + 1, x] = region[y + 1, x + 1] = True
    return region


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
                if (
                    not (0 <= y + 4 * dy < height and 0 <= x + 4 * dx < width)
                    or region[y + dy, x + dx]
                ):
                    continue
                a, b, c = field[y, x], field[y + dy, x + dx], field[y + 2 * dy, x + 2 * dx]
                d, e = field[y + 3 * dy, x + 3 * dx], field[y + 4 * dy, x + 4 * dx]
                behind = (abs(d - c) + abs(e - d)) / 2
                if behind + abs(b) < np.inf:
                    edges, behinds = edges + max(abs(b - a), abs(c - b)), behinds + behind
                    count += 1
                    if abs(c - b) > _LEAST_STEEPNESS * behind and 0 < (b - a) / (c - a) < 0.9:
                        grown[y + dy, x + dx] = True
    return edges / max(count, 1), behinds / max(count, 1)


def _without(
    field: np.ndarray, sample: np.ndarray, level: float, tolerance: float
) -> np.ndarray | None:
    """The field with the region at this level as a hole, if it ends in a cliff."""
    is_near = (field >= level - tolerance) & (field <= level + tolerance)
    rest = np.where(is_near, np.nan, field)
    low, high = extremes_of(rest[np.newaxis], False)[0]
    if not high - low > 4 * tolerance:  # Two phases, of which neither is a wall.
        return None
    if max(low - level, level - high) > _FAR * (high - low):
        return rest
    others = sample[np.abs(sample - level) > tolerance]
    if not others.size or others[others.size * 3 // 4] - others[others.size // 4] <= 2 * tolerance:
        return None
    patches, _ = label(_opened(is_near))
    is_kept = np.bincount(patches.ravel()) >= _LEAST_PATCH * field.size
    is_kept[0] = False
    region = is_kept[patches]
    if np.count_nonzero(region) < _LEAST_AREA * np.count_nonzero(field == field):
        return None
    edge, behind = _border_steps(field, region, grown := region.copy())
    is_cliff = edge > max(_LEAST_STEEPNESS * behind, _LEAST_HEIGHT * (high - low))
    return np.where(grown, np.nan, field) if is_cliff else None


def without_cliffs(fields: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Float fields with such regions as NaN, their `sorted_samples`, and each one's first level.

    >>> ramp = np.add.outer(np.arange(8.0), np.arange(8.0))
    >>> without_cliffs(np.stack([np.maximum(ramp, 4), np.where(ramp < 4, -9999, ramp)]))[2].tolist()
    [nan, -9999.0]
    """
    given, samples, found = fields, sorted_samples(fields), np.full(len(fields), np.nan)
    members, candidates = np.arange(len(fields)), _levels(samples, extremes_of(fields, False))
    for _ in range(_MOST_REGIONS):
        changed = []
        for k in np.flatnonzero(np.isfinite(candidates[..., 0]).any(axis=1)):
            member, tried = members[k], candidates[k][np.isfinite(candidates[k, :, 0])]
            for level, tolerance in dict.fromkeys(map(tuple, tried.tolist())):
                if (
                    rest := _without(fields[member], samples[member], level, tolerance)
                ) is not None:
                    fields = given.copy() if fields is given else fields
                    fields[member] = rest
                    found[member] = level if np.isnan(found[member]) else found[member]
                    changed.append(member)
                    break
        if not changed:
            break
        members = np.array(changed)
        samples[members] = sorted_samples(fields[members])
        candidates = _levels(samples[members], extremes_of(fields[members], False))
    return fields, samples, found
