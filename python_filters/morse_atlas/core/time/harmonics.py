"""Least-squares fits of cycles to a series of vectors whose times may be uneven."""

import numpy as np
from scipy import fft
from scipy.ndimage import median_filter

from morse_atlas.core.time.lags import usual_step

MAX_HARMONICS = 6
OVERSAMPLING = 4  # Of the periodogram, in time and in frequency.


def harmonics(turns: np.ndarray, count: int) -> np.ndarray:
    """Return as (step, 2 * count) the cosines and sines of a cycle's first harmonics."""
    return np.exp(2j * np.pi * np.outer(turns, np.arange(1, count + 1))).view(np.float64)


class HarmonicFit:
    """(step, axis) vectors at ascending times. Each step is weighted by the spacing around it."""

    def __init__(self, vectors: np.ndarray, times: np.ndarray) -> None:
        self.vectors, self.times = vectors, times - times[0]
        self.step, self.span = usual_step(times), float(self.times[-1])
        self.weights = median_filter(np.gradient(self.times), 5) / self.step
        self._line = np.c_[np.ones(len(times)), self.times / self.span - 0.5]

    def harmonic_count(self, period: float) -> int:
        """Return how many harmonics the sampling resolves."""
        return int(min(max(period / self.step / 3, 1), MAX_HARMONICS))

    def fitted(self, period: float, count: int) -> tuple[np.ndarray, float]:
        """Fit a constant, a trend and harmonics. Return these and the variance explained."""
        terms = np.hstack([self._line, harmonics(self.times / period, count)])
        weighted = terms.T * self.weights
        moments = weighted @ self.vectors
        gram = weighted @ terms + 1e-9 * self.weights.sum() * np.eye(len(weighted))
        coefficients = np.linalg.solve(gram, moments)
        return coefficients, float(np.vdot(coefficients, moments))

    def detrended(self, period: float = np.inf, count: int = 0) -> np.ndarray:
        """Return the vectors less the line that is fitted beside so many harmonics."""
        return self.vectors - self._line @ self.fitted(period, count)[0][:2]

    def periodogram(self) -> tuple[np.ndarray, np.ndarray]:
        """Return rising frequencies, up to one cycle in two usual steps, and their power."""
        step = max(self.step, self.span / (OVERSAMPLING * len(self.times)))
        cells = np.rint(self.times / step * OVERSAMPLING).astype(int)
        length = fft.next_fast_len(OVERSAMPLING * cells[-1], real=True)
        gridded, firsts = (
            np.zeros((self.vectors.shape[1], length), np.float32),
            np.unique(cells, True)[1],
        )
        gridded[:, cells[firsts]] = np.add.reduceat(
            self.detrended().T * self.weights, firsts, axis=1
        )
        numbers = np.arange(1, length // (2 * OVERSAMPLING) + OVERSAMPLING)
        power = np.square(np.abs(fft.rfft(gridded)[:, numbers])).sum(axis=0)
        return numbers * OVERSAMPLING / (length * step), power

    def refined(self, period: float) -> float:
        """Find the period near this one whose harmonics fit best, by successive parabolas."""
        count, best, width = self.harmonic_count(period), 1 / period, 1 / (OVERSAMPLING * self.span)
        for _ in range(3):
            low, middle, high = (self.fitted(1 / (best + k * width), count)[1] for k in (-1, 0, 1))
            bend = max(2 * middle - low - high, abs(high - low) / 2, float(np.finfo(float).tiny))
            best, width = best + width * (high - low) / (2 * bend), width / 2
        return float(1 / best)
