"""The period of a series of latent vectors, if it has one.

A least-squares periodogram proposes it, and the series must then repeat significantly at that lag.
"""

from statistics import NormalDist
from typing import Any

import numpy as np
from scipy import fft

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.holes import holes_as_nan
from morse_atlas.core.time.harmonics import MAX_HARMONICS, HarmonicFit
from morse_atlas.core.time.lags import mean_square_at, pairs_at, usual_step
from morse_atlas.core.vectors.axes import main_scores

LEVEL = 0.01
_MIN_STEPS = 8
_MIN_CYCLES = 1.5
_PEAKS = 3  # Slow drift may have higher ones than a true cycle.
_MIN_FUNDAMENTAL = 0.1  # Of a peak's power. Its side lobes have under 0.05.
_MAX_CORRELATION = 0.9999


def period_of(vectors: np.ndarray, times: np.ndarray, level: float = LEVEL) -> float:
    """Return the period, or NaN, of (step, latent) vectors at distinct, ascending times."""
    # The phase may be lost over a gap that is longer than all the steps together.
    breaks = np.flatnonzero(np.diff(times) > len(times) * usual_step(times)) + 1
    rows = max(np.split(np.arange(len(times)), breaks), key=len)
    if len(rows) < _MIN_STEPS or not (scores := main_scores(vectors[rows])).any():
        return np.nan
    fit = HarmonicFit(scores, times[rows])
    frequencies, power = fit.periodogram()
    detrended, longest = fit.detrended(), (fit.span + fit.step) / _MIN_CYCLES
    peaks = np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:])) + 1
    peaks = peaks[frequencies[peaks + 1] * longest >= 1]
    for peak in peaks[np.argsort(-power[peaks])[:_PEAKS]]:
        found = fit.refined(1 / frequencies[peak])
        # A peak is a harmonic if a multiple of it has power too, and repeats much more closely.
        multiples = found * np.arange(2, MAX_HARMONICS + 1)
        has_power = np.interp(1 / multiples, frequencies, power) > _MIN_FUNDAMENTAL * power[peak]
        for multiple in multiples[has_power & (multiples <= longest)]:
            far, near = (mean_square_at(detrended, fit.times, lag) for lag in (multiple, found))
            found = fit.refined(multiple) if 2 * far < near else found
        if found <= longest and _p_value(fit, found) < level:
            return _shortest(fit, found, level)
    return np.nan


def _shortest(fit: HarmonicFit, period: float, level: float) -> float:
    """Return the shortest part of a period that repeats as closely as the sampling lets it.

    A period of 7.5 steps repeats exactly only after 15, as its own repeat falls between two steps.
    """
    detrended = fit.detrended()
    one_step = mean_square_at(detrended, fit.times, fit.step)
    for part in period / np.arange(min(period / fit.step // 2, MAX_HARMONICS), 1, -1):
        allowed = one_step * 2 * abs(part / fit.step - round(part / fit.step))
        if mean_square_at(detrended, fit.times, part) < allowed and _p_value(fit, part) < level:
            return float(part)
    return period


def _p_value(fit: HarmonicFit, period: float) -> float:
    """Test the correlation between steps a period apart, by Fisher's z, allowing for all lags."""
    # A trend takes a cycle more to tell: a single jump, less a line, looks like two cycles.
    has_trend = fit.span >= (_MIN_CYCLES + 1) * period
    scores, times = fit.detrended(period, 1) if has_trend else fit.vectors, fit.times
    earlier, later = (scores[rows] for rows in pairs_at(times, period))
    if len(earlier) < _MIN_STEPS // 2:
        return 1
    sizes = [np.square(side - side.mean(axis=0)).sum(axis=1) for side in (earlier, later)]
    shuffled = np.mean(sum(sizes)) + np.square(later.mean(axis=0) - earlier.mean(axis=0)).sum()
    # A repeat must be closer than its own steps shuffled, or the calm before and after an event
    # would pass for one; and closer than the steps within a period, or drift would.
    within = np.array([mean_square_at(scores, times, period * k / 6) for k in (1, 3, 5)])
    usual = min(shuffled, within[within >= 0].mean()) if (within >= 0).any() else shuffled
    # A second cycle may spoil the first repeat, but not the mean of several.
    repeats = np.array([mean_square_at(scores, times, period * k) for k in range(1, MAX_HARMONICS)])
    closest = min(repeats[0], np.nanmean(repeats)) if has_trend else repeats[0]
    if (
        closest >= usual
        or min(map(np.mean, sizes)) <= (1 - _MAX_CORRELATION) * scores.var(axis=0).sum()
    ):
        return 1
    # Pairs are worth fewer independent ones if the series is smooth, or moves only in bursts.
    memory, dimension = _memory(scores)
    bursts = np.mean(sizes[0] * sizes[1]) / (sizes[0].mean() * sizes[1].mean())
    freedom = len(earlier) / max(memory, bursts / dimension)
    score = np.arctanh(min(1 - closest / usual, _MAX_CORRELATION)) * max(freedom - 2, 0) ** 0.5
    return max(len(times) / (memory * dimension), _PEAKS) * NormalDist().cdf(-score)


def _memory(scores: np.ndarray) -> tuple[float, float]:
    """Return Bartlett's factor for a correlation's variance, and the effective number of axes.

    Each axis counts up to its first negative covariance: a repeat is no part of the null.
    """
    power = np.abs(fft.rfft(scores, 2 * len(scores), axis=0)) ** 2
    covariances = fft.irfft(power, axis=0)[: len(scores)]
    shares = (covariances / covariances[0].sum()) ** 2 * np.logical_and.accumulate(covariances > 0)
    return float(2 * shares.sum() - shares[0].sum()), float(1 / shares[0].sum())


def period(latents: Any, times: Any = None) -> float:
    """Return after how long (step, latent) vectors repeat themselves, or NaN if they do not.

    The result is in the units of `times`, which may be uneven or have gaps, or else in steps.
    The series must cover at least one and a half periods. Masked steps are left out.

    >>> import morse_atlas as ma
    >>> times = np.delete(np.arange(0, 30, 0.5), [7, 8, 30])
    >>> round(ma.period(np.column_stack([np.cos(times), np.sin(times)]), times), 1)
    6.3
    """
    latents = holes_as_nan(np.asanyarray(latents))
    times = np.arange(len(latents)) if times is None else holes_as_nan(np.asanyarray(times))
    if times.shape != latents.shape[:1] or times.dtype.kind not in "iuf":
        raise AtlasError(f"times must be {len(latents)} numbers, one for each step.")
    if len(latents) < _MIN_STEPS:
        return np.nan
    latents = latents.reshape(len(latents), -1)
    usable = np.flatnonzero(np.isfinite(times) & np.isfinite(latents).all(axis=1))
    times, firsts = np.unique(times[usable].astype(np.float64), return_index=True)
    if len(times) < len(usable):
        raise AtlasError("Some times occur twice. Give the steps of one series.")
    return period_of(latents[usable[firsts]], times) if len(times) > 1 else np.nan
