"""The lag curve of a time series of latent vectors, and its period if it has one."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.axes import principal_components
from morse_atlas.core.maps.neighbours import sample_rows

_FEWEST_STEPS = 8
_FEWEST_PAIRS = 3
_AXES = 32
_AXES_SAMPLE = 1000
_LEVEL = 0.004
_POOLED_TURNS = (2, 3)
_LEAST_VARIANCE = 0.25  # Of the whole series', in the stretches that repeat.
_CLOSEST_CORRELATION = 0.9999
_LONGEST_GAP = 1000  # In steps.


@dataclass(frozen=True, eq=False)
class LagCurve:
    """How far apart the members of a series are, against the time between them.

    lags, step, period: in the units of time. The period is NaN if there is none.
    distances: the root mean square at each lag.
    """

    lags: np.ndarray
    distances: np.ndarray
    step: float
    period: float = np.nan


def usual_step(times: np.ndarray) -> float:
    """The spacing of ascending times, some of which may be missing."""
    gaps = np.diff(times)
    median = np.quantile(gaps, 0.5, method="lower")
    multiples = gaps / gaps.min()
    if median <= 4 * gaps.min() and np.allclose(multiples, np.rint(multiples), atol=0.01):
        return float(gaps.sum() / np.rint(multiples).sum())
    return float(gaps[np.abs(gaps - median) < median / 2].mean())


class _Pairs:
    """Means over all pairs of members that are 0, 1, 2... steps apart, by FFT."""

    def __init__(self, times: np.ndarray, step: float) -> None:
        steps = np.rint((times - times[0]) / step)
        # A very long gap is shortened, and no lag is looked at that would reach across it.
        gaps = np.diff(steps, prepend=0)
        longest = max(_LONGEST_GAP, 2 * len(times))
        self.steps = np.cumsum(np.minimum(gaps, longest + 1)).astype(np.int64)
        self.size = min(2 * int(self.steps[-1]) // 3 + 3, longest)
        self.length = 1 << int(self.steps[-1] + self.size).bit_length()
        self.present = self.spectrum(np.ones((len(times), 1)))
        self.counts = np.rint(self._sums(self.present, self.present))

    def spectrum(self, values: np.ndarray) -> np.ndarray:
        gridded = np.zeros((self.steps[-1] + 1, values.shape[1]))
        firsts = np.flatnonzero(np.diff(self.steps, prepend=-1))
        gridded[self.steps[firsts]] = np.add.reduceat(values, firsts)
        return np.fft.rfft(gridded, self.length, axis=0)

    def _sums(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        return np.fft.irfft(earlier.conj() * later, self.length, axis=0)[: self.size]

    def product(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """From two spectra, the mean of earlier times later, as (lag, column)."""
        return self._sums(earlier, later) / np.maximum(self.counts, 1)

    def ends(self, spectrum: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The means at the pairs' earlier and later ends."""
        return self.product(spectrum, self.present), self.product(self.present, spectrum)


def lag_curve(latents: np.ndarray, times: np.ndarray) -> LagCurve:
    """From (step, latent) vectors at distinct, ascending times."""
    step = usual_step(times)
    sample = latents[sample_rows(len(latents), _AXES_SAMPLE)].astype(np.float64)
    axes, _ = principal_components(sample, _AXES)
    scores = (latents - latents.mean(axis=0, dtype=np.float64)) @ axes
    pairs, squares = _Pairs(times, step), np.sum(scores**2, axis=1, keepdims=True)
    of_scores, of_squares = pairs.spectrum(scores), pairs.spectrum(squares)
    off_grid = (times - times[0]) / step
    early, late = pairs.ends(pairs.spectrum((off_grid - np.rint(off_grid))[:, np.newaxis]))
    lags = np.arange(pairs.size) + (late - early)[:, 0]

    covariances = pairs.product(of_scores, of_scores)
    early_squares, late_squares = pairs.ends(of_squares)
    both = (early_squares + late_squares)[:, 0]
    squared = np.maximum(both - 2 * covariances.sum(axis=1), 0)
    known = (pairs.counts[:, 0] >= min(_FEWEST_PAIRS, len(times) - 1)) | (np.arange(pairs.size) < 1)
    curve = LagCurve(step * lags[known], np.sqrt(squared[known]), step)
    if len(times) < _FEWEST_STEPS or not axes.size:
        return curve

    # Lin's concordance: 1 for an exact repeat, 0 if the pairs are no closer than shuffled ones.
    shuffled = both - 2 * np.sum(np.multiply(*pairs.ends(of_scores)), axis=1)
    least = 2 * _LEAST_VARIANCE * squares.mean()
    agreement = np.where(shuffled > least, 1 - squared / np.maximum(shuffled, least), 0)
    # Pairs are worth fewer independent ones if the series is smooth, or stirs only in bursts.
    memory, dimension = _memory(covariances[known])
    bursts = pairs.product(of_squares, of_squares) / np.maximum(
        early_squares * late_squares, 1e-12 * least**2
    )
    freedom = pairs.counts[:, 0] / np.maximum(memory, bursts[:, 0] / dimension)
    found = _period(lags[known], squared[known], agreement[known], freedom[known])
    return replace(curve, period=step * found)


def _memory(covariances: np.ndarray) -> tuple[float, float]:
    """Bartlett's factor for the variance of a correlation, and the effective number of axes.

    Each axis counts up to its first negative covariance: a repeat is no part of the null.
    """
    shares = (covariances / covariances[0].sum()) ** 2
    shares *= np.logical_and.accumulate(covariances > 0)
    return float(2 * shares.sum() - shares[0].sum()), float(1 / shares[0].sum())


def _period(
    lags: np.ndarray, squared: np.ndarray, agreement: np.ndarray, freedom: np.ndarray
) -> float:
    """The first significant dip of the lag curve that is about as deep as the deepest."""
    inner = np.arange(2, len(lags) - 1)
    dips = inner[(squared[inner] < squared[inner - 1]) & (squared[inner] <= squared[inner + 1])]
    starts, stops = np.searchsorted(lags, np.outer([0.75, 1.25], lags[dips]))
    dips = dips[
        [squared[k] <= squared[a:b].min() for k, a, b in zip(dips, starts, stops, strict=True)]
    ]
    if not len(dips):
        return np.nan
    bottoms = np.array([_bottom(lags, squared, dip) for dip in dips])
    scores = _scores(lags, agreement, freedom, dips, bottoms)
    is_significant = scores > NormalDist().inv_cdf(1 - _LEVEL / len(dips))
    if not is_significant.any():
        return np.nan
    # Arcs jump from pixel to pixel, so a dip is a V, whose tip may lie between two steps.
    tips = agreement[dips] + np.abs(agreement[dips - 1] - agreement[dips + 1]) / 2
    # A dip is a harmonic, such as a mirror image, if another is much deeper. One that the series
    # is too short to show a second time may be deep by chance, so it must be deeper still.
    is_deep = np.ones(len(dips), bool)
    for rivals, factor in (is_significant & (2 * lags[dips] <= lags[-1]), 1.4), (is_significant, 2):
        best = min(tips[rivals].max(initial=0), 1)
        is_deep &= (1 - tips <= factor * (1 - best) + 0.12) & (tips >= best / factor**2)
    first, *later = bottoms[is_deep].tolist()
    for bottom in later:  # The dips at its multiples sharpen it.
        if (turns := round(bottom / first)) > 1 and abs(bottom / first - turns) < 0.15:
            first += (bottom / turns - first) * 0.75
    return first


def _scores(
    lags: np.ndarray,
    agreement: np.ndarray,
    freedom: np.ndarray,
    dips: np.ndarray,
    bottoms: np.ndarray,
) -> np.ndarray:
    """For each dip, Fisher's z of the rise in agreement, pooled over its first multiples."""
    fisher = np.arctanh(np.clip(agreement, -_CLOSEST_CORRELATION, _CLOSEST_CORRELATION))
    rises = fisher - np.maximum(np.minimum.accumulate(fisher), 0)
    repeats = np.column_stack([lags[dips], *(turns * bottoms for turns in _POOLED_TURNS)])
    weights = np.interp(repeats, lags, np.maximum(freedom - 2, 0), right=0)
    pooled = np.sum(weights * np.interp(repeats, lags, rises), axis=1)
    return pooled / np.sqrt(np.maximum(weights.sum(axis=1), 1e-9))


def _bottom(lags: np.ndarray, squared: np.ndarray, dip: int) -> float:
    """Where a parabola through the lags around a dip is lowest."""
    reach = min(math.ceil(dip / 25), len(lags) - 1 - dip)
    around = slice(dip - reach, dip + reach + 1)
    bend, slope, _ = np.polyfit(lags[around] - lags[dip], squared[around], 2)
    return float(lags[dip] - (np.clip(slope / (2 * bend), -reach, reach) if bend > 0 else 0))


def period(latents: Any, times: Any = None) -> float:
    """After how long a series of (step, latent) vectors repeats itself; NaN if it does not.

    The result is in the units of `times`, which may be uneven or have gaps, or else in steps.
    The series must cover at least one and a half periods.

    >>> import morse_atlas as ma
    >>> times = np.delete(np.arange(0, 30, 0.5), [7, 8, 30])
    >>> round(ma.period(np.column_stack([np.cos(times), np.sin(times)]), times), 1)
    6.3
    """
    latents = np.asarray(latents)
    times = np.arange(len(latents)) if times is None else np.asarray(times)
    if times.shape != latents.shape[:1] or times.dtype.kind not in "iuf":
        raise AtlasError(f"times must be {len(latents)} numbers, one for each step.")
    if len(latents) < _FEWEST_STEPS:
        return np.nan
    latents = latents.reshape(len(latents), -1)
    usable = np.flatnonzero(np.isfinite(times) & np.isfinite(latents).all(axis=1))
    times, firsts = np.unique(times[usable].astype(np.float64), return_index=True)
    if len(times) < len(usable):
        raise AtlasError("Some times occur twice. Give the steps of one place.")
    return lag_curve(latents[usable[firsts]], times).period if len(times) > 1 else np.nan
