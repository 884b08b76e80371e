"""When to stop: once the points have settled, or before a clear loop is erased."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.clouds.complexes import persistence, rips_complex
from morse_atlas.core.clouds.gaps import BRIDGED, valley_at
from morse_atlas.core.clouds.iteration import Ascent
from morse_atlas.core.clouds.sampling import even_rows
from morse_atlas.core.reporting import progress

_CLEAR = 2.0  # In sigmas, like the next one.
_SETTLED = 1e-3
_RETAINED = 0.75
_CHECKPOINTS = (0, 4, 15, 50, 100, 150)
_WATCHED_POINTS = 200


@dataclass(frozen=True)
class Stop:
    ascent: Ascent
    iterations: int
    points: np.ndarray
    saved_a_loop: bool = False


class LoopWatch:
    """Remembers the clear loops, and tells when one of them fades or is torn open."""

    def __init__(self, sample: np.ndarray, sigma: float) -> None:
        self._sample, self._sigma = sample, sigma
        self._clear = np.empty(0)
        self._latest_birth = np.inf

    @property
    def has_seen_a_loop(self) -> bool:
        return len(self._clear) > 0

    def all_kept_in(self, points: np.ndarray) -> bool:
        """Whether these points still show every clear loop. If so, their own are noted."""
        births, lengths = self._closed_loops(points)
        seen = len(self._clear)
        if len(lengths) < seen or np.any(lengths[:seen] < _RETAINED * self._clear):
            return False
        lengths[:seen] = np.maximum(lengths[:seen], self._clear)
        self._clear = lengths[lengths >= _CLEAR]
        if self.has_seen_a_loop:
            self._latest_birth = births[lengths >= _CLEAR].max(initial=BRIDGED)
        return True

    def _closed_loops(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Births and lengths, in sigmas, of the long loops that span no gap; longest first."""
        if len(points) > _WATCHED_POINTS:
            points = points[even_rows(points, _WATCHED_POINTS)]
        rips = rips_complex(points)
        pairs = persistence(rips, 1)[1]
        births, lengths = pairs[:, 0] / self._sigma, np.diff(pairs)[:, 0] / self._sigma
        closed = (lengths >= _RETAINED * _CLEAR) & (births <= self._latest_birth)
        for bar in np.flatnonzero(closed):
            closed[bar] = not valley_at(pairs[bar, 0], rips, self._sample, self._sigma).is_gap
        return births[closed], lengths[closed]


def stop_in_time(ascent: Ascent, watch: LoopWatch, limit: int) -> Stop:
    """Follow the ascent to its end, or to the last checkpoint that kept every clear loop."""
    safe, previous = Stop(ascent, 0, ascent.start), np.full_like(ascent.start, np.inf)
    for iteration, points in enumerate(ascent):
        progress("De-noising", iteration, limit)
        last = iteration == limit or np.abs(points - previous).max() < _SETTLED * ascent.sigma
        previous = points
        if not (last or iteration in _CHECKPOINTS):
            continue
        if (watch.has_seen_a_loop or not last) and not watch.all_kept_in(points):
            return Stop(ascent, safe.iterations, safe.points, saved_a_loop=True)
        safe = Stop(ascent, iteration, points)
        if last:
            break
    return safe
