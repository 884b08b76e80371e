"""Constant regions that meet the data at a cliff: walls of zeros, and undeclared fill values.

They are no part of the field, and become holes. A flat background or a saturated plateau, from
which the data rises gradually, is, and so is still gas before a shock.
Limits are shares of the field's range or of its area.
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
_MOST_FOOT = 0.6  # The first step out of a region, over the second.
_STATE_WIDTH = 0.01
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


def _crossings(region: np.ndarray) -> np.ndarray:
    """Rows of five flat indices: a sample of the region, and the next four straight out of it."""
    (height, width), found = region.shape, []
    for dy, dx in (0, 1), (0, -1), (1, 0), (-1, 0):
        y, x = np.divmod(np.flatnonzero(region & ~np.roll(region, (-dy, -dx), (0, 1))), width)
        fits = (y + 4 * dy >= 0) & (y + 4 * dy < height) & (x + 4 * dx >= 0) & (x + 4 * dx < width)
        found.append(np.add.outer((y * width + x)[fits], (dy * width + dx) * np.arange(5)))
    return np.concatenate(found)


def _is_front(profiles: np.ndarray, span: float) -> bool:
    """Whether steep profiles are a shock's, which has a foot or leads to another constant state."""
    first, second = np.abs(np.diff(profiles[:, :3])).mean(axis=0)
    _, counts = np.unique(np.rint(profiles[:, -1] / (_STATE_WIDTH * span)), return_counts=True)
    return bool(first < _MOST_FOOT * second or np.sort(counts)[-2:].sum() > len(profiles) / 2)


def _up_to_cliff(
    field: np.ndarray, region: np.ndarray, span: float, is_apart: bool
) -> np.ndarray | None:
    """The region, if it ends in a cliff, with the samples that averaging has put halfway up."""
    rows = _crossings(region)
    rows = rows[np.isfinite(field.take(rows)).all(axis=1)]
    if not len(rows):
        return None
    profiles = field.take(rows).astype(float)
    steps = np.abs(rises := np.diff(profiles))
    edge = steps[:, :2].max(axis=1)
    behind = np.where(region.take(rows[:, 3]), edge, steps[:, 2:].mean(axis=1))  # Or a speck.
    if edge.mean() <= max(_LEAST_STEEPNESS * behind.mean(), _LEAST_HEIGHT * span):
        return None
    if not is_apart and _is_front(profiles, span):
        return None
    is_split = (steps[:, 1] > _LEAST_STEEPNESS * behind) & (rises[:, 0] * rises[:, 1] > 0)
    grown = region.copy()
    grown.put(rows[is_split & (steps[:, 0] < 9 * steps[:, 1]), 1], True)
    return grown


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
    wall = _up_to_cliff(field, region, high - low, gap > _APART)
    return None if wall is None else np.where(wall, np.nan, field)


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
