"""Time series: their decorrelation lag, their smoothing before de-noising, and their winding.

Latent vectors jump whenever an arc appears or reconnects. In many dimensions such a jump is almost
as long as the loop is wide, so a cycle leaves no long bar. Averaging over a few steps fills the
jumps in, and separates two stretches of an aperiodic series that merely touch.
"""

from dataclasses import replace

import numpy as np
from scipy.signal import fftconvolve

from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.frames import LOW_DIMENSION, frame_for
from morse_atlas.core.clouds.settings import DenoiseSettings
from morse_atlas.core.parameters import AUTO

_DECORRELATED = 0.25  # The autocorrelation below which two steps count as independent.
_WIDTH_RATIO = 1.25  # Between the smoothing widths that are tried.
_STEADY = 0.85  # Both the least number of turns, and the least phase locking to an even pace.


def smoothed(data: Data, settings: DenoiseSettings) -> tuple[Data, float]:
    """The data after smoothing, and the standard deviation used, in time steps."""
    as_given = settings.smoothing == 0 or (settings.smoothing == AUTO and settings.sigma != AUTO)
    if data.times is None or as_given:
        return data, 0.0
    order = data.time_order
    series = data.points[order]
    width = _width(series, settings) if settings.smoothing == AUTO else settings.smoothing
    return replace(data, points=_blurred(series, width)[np.argsort(order)]), width


def _width(series: np.ndarray, settings: DenoiseSettings) -> float:
    """The least smoothing that leaves a path of few axes, up to the decorrelation lag."""
    series = frame_for(series, replace(settings, axes=0)).enter(series)
    settings = replace(settings, axes=AUTO, sigma=AUTO, scale_columns=False)
    lag, width, path = decorrelation_lag(series), 0.0, series
    while lag > max(width, 1) and frame_for(path, settings).dimension > LOW_DIMENSION:
        width = min(max(_WIDTH_RATIO * width, 1), lag)
        path = _blurred(series, width)
    return width


def decorrelation_lag(series: np.ndarray) -> int:
    """The lag, in steps, at which the autocorrelation has decayed; 1 for independent points."""
    lag, limit = 1, 2 * (1 - _DECORRELATED) * series.var(axis=0).mean()
    while lag < len(series) // 4 and np.mean((series[lag:] - series[:-lag]) ** 2) < limit:
        lag += 1 + lag // 10
    return lag


def is_path(data: Data) -> bool:
    """Whether the points are a series in which successive rows are correlated."""
    return data.times is not None and decorrelation_lag(data.points[data.time_order]) > 1


def _blurred(series: np.ndarray, width: float) -> np.ndarray:
    if width == 0:
        return series
    reach = min(int(4 * width) + 1, len(series))
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    # Mirrored through its end points, a series keeps them, so a single turn still closes.
    padded = np.pad(series - series[0], ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    return series[0] + fftconvolve(padded, weights[:, None] / weights.sum(), "valid", axes=0)


def independent_rows(series: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One random row from each block of the series that is as long as its decorrelation lag."""
    lag = decorrelation_lag(series)
    starts = np.arange(len(series) // lag) * lag
    return starts + random.integers(lag, size=len(starts))


def goes_round(angles: np.ndarray, times: np.ndarray) -> bool:
    """Whether a series with these angles, in turns, goes round a loop or only crosses itself.

    It goes round if it winds around it twice, or turns steadily all the time.
    """
    turns = np.unwrap(angles, period=1)
    steady = np.interp(times, times[[0, -1]], turns[[0, -1]])
    locking = np.abs(np.exp(2j * np.pi * (turns - steady)).mean())
    return bool(np.ptp(turns) >= 2 or min(abs(turns[-1] - turns[0]), locking) >= _STEADY)
