"""Where in its cycle each member of a periodic series is, judged by its state."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.ndimage import uniform_filter1d

from morse_atlas.core.time.harmonics import HarmonicFit, harmonics

_PHASES = 240


def phases_of(series: Iterable[tuple[np.ndarray, np.ndarray, float]]) -> Iterator[np.ndarray]:
    """Yield for each series of (vectors, times, period) its steps' phases from 0 to 1.

    A phase is the nearest point of the series' mean cycle. That cycle starts where it is most like
    the start of an earlier series' cycle, so that alike states have alike phases in all of them.
    """
    earlier: list[np.ndarray] = []
    for vectors, times, period in series:
        fit = HarmonicFit(vectors - vectors.mean(axis=0, dtype=np.float64), times)
        count = fit.harmonic_count(period)
        coefficients = fit.fitted(period, count)[0][2:]
        cycle = harmonics(np.arange(_PHASES) / _PHASES, count) @ coefficients
        costs = np.square(cycle).sum(axis=1) - 2 * fit.detrended(period, count) @ cycle.T
        # An oscillation passes each state twice. The steps before and after tell which time it is.
        by_time = np.rint(fit.times / period * _PHASES).astype(int)[:, np.newaxis]
        costs = np.take_along_axis(costs, (by_time + np.arange(_PHASES)) % _PHASES, axis=1)
        turns = (by_time[:, 0] + uniform_filter1d(costs, 3, axis=0).argmin(axis=1)) / _PHASES
        fundamental = coefficients[0] - 1j * coefficients[1]
        fundamental /= np.linalg.norm(fundamental)
        likeness = [np.vdot(other, fundamental) for other in earlier]
        start = -np.angle(max(likeness, key=abs)) / (2 * np.pi) if earlier else turns[0]
        earlier.append(fundamental * np.exp(2j * np.pi * start))
        yield (turns - start) % 1
