"""Pairs of a series' steps that are a given time apart, and the lag curve made of them."""

import numpy as np

_MAX_LAGS = 1000


def usual_step(times: np.ndarray) -> float:
    """Return the spacing of ascending times, some of which may be missing."""
    gaps = np.diff(times)
    usual = np.quantile(gaps, 0.5, method="lower")
    if (
        np.allclose(gaps / gaps.min(), np.rint(gaps / gaps.min()), atol=0.01)
        and usual <= 4 * gaps.min()
    ):
        usual = gaps.min()
    return float(gaps[np.abs(gaps - usual) < usual / 2].mean())


def pairs_at(times: np.ndarray, lag: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of earlier and the later steps, to within half the later one's spacing."""
    gaps = np.diff(times, prepend=-np.inf, append=np.inf)
    later = np.searchsorted((times[1:] + times[:-1]) / 2, times + lag)
    is_near = np.abs(times[later] - times - lag) <= 0.501 * np.minimum(gaps[:-1], gaps[1:])[later]
    earlier = np.flatnonzero(is_near & (later > np.arange(len(times))))
    return earlier, later[earlier]


def mean_square_at(vectors: np.ndarray, times: np.ndarray, lag: float) -> float:
    """Return the mean squared distance of the steps that are `lag` apart, or NaN for none."""
    earlier, later = pairs_at(times, lag)
    return (
        float(np.square(vectors[later] - vectors[earlier]).sum() / len(later))
        if len(later)
        else np.nan
    )


def lag_curve(vectors: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return lags of up to two thirds of the series, and their root mean square distances."""
    step = usual_step(times)
    longest = min(2 * (times[-1] - times[0]) / step // 3 + 1, 2 * len(times))
    lags = step * np.unique(np.rint(np.linspace(1, longest, _MAX_LAGS)))
    squares = np.array([0, *(mean_square_at(vectors, times, lag) for lag in lags)])
    return np.append(0, lags)[squares >= 0], np.sqrt(squares[squares >= 0])
