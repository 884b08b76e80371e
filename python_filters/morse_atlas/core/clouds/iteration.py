"""Kloke and Carlsson's iteration.

For data D and a subset S of it, with G(P) the mean of Gaussians centred on the points P:

    F = G(D) - omega * G(S)
    S <- S + step * grad F(S) / M,    M = the longest grad F at the start
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from morse_atlas.core.clouds.complexes import persistence, rips_complex
from morse_atlas.core.clouds.defaults import MAX_SUBSET, RESOLUTION
from morse_atlas.core.clouds.gaussians import Arithmetic, Gaussians
from morse_atlas.core.clouds.sampling import farthest_rows
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import progress

# The curvature of F is at most density / sigma². Rates up to twice its inverse are stable.
_RELATIVE_RATE = 1.5
_ROUNDING = {False: 1e-5, True: 1e-11}  # Of a gradient, in density per sigma; by `double`.
_CHECKPOINTS = (0, 4, 15, 50)
_MIN_LENGTH_RATIO = 0.75  # Of a loop's bar, to the longest that it has been.


class Ascent:
    """Gradient ascent of the subset on F. An automatic step is as long as is stable."""

    def __init__(
        self,
        data: Gaussians,
        start: np.ndarray,
        omega: float,
        step: float | Auto,
        arithmetic: Arithmetic,
    ) -> None:
        self._data, self._arithmetic = data, arithmetic
        self.start, self.sigma, self.omega = start, data.sigma, omega
        density, self._first_gradient = self._gradient(start)
        peak, longest = density.max(), np.linalg.norm(self._first_gradient, axis=1).max()
        self.step = float(_RELATIVE_RATE * longest * data.sigma**2 / peak) if step == AUTO else step
        # Dividing by a gradient that is only rounding would send the points anywhere.
        self.at_rest = longest <= _ROUNDING[arithmetic.double] * peak / data.sigma
        self._rate = 0 if self.at_rest else self.step / longest

    def __iter__(self) -> Iterator[np.ndarray]:
        """The subset after 0, 1, 2... iterations."""
        points, gradient = self.start, self._first_gradient
        yield points
        while True:
            points = points + self._rate * gradient
            yield points
            _, gradient = self._gradient(points)

    def run(self, limit: int, stop_early: bool) -> tuple[int, np.ndarray]:
        """How many iterations were taken, and the subset after them.

        An early stop is at the last checkpoint that keeps every loop longer than the resolution.
        """
        kept, longest = (0, self.start), np.empty(0)
        for iteration, points in enumerate(islice(self, limit + 1)):
            progress("De-noising", iteration, limit)
            if stop_early and iteration in (*_CHECKPOINTS, limit):
                rips = rips_complex(points[farthest_rows(points, MAX_SUBSET)])
                lengths = np.append(np.diff(persistence(rips, 1)[1]), np.zeros_like(longest))
                if np.any(lengths[: len(longest)] < _MIN_LENGTH_RATIO * longest):
                    return kept
                lengths[: len(longest)] = np.maximum(lengths[: len(longest)], longest)
                kept, longest = (iteration, points), lengths[lengths >= RESOLUTION * self.sigma]
        return limit, points

    def _gradient(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        density, attraction = self._data.at(points)
        _, repulsion = Gaussians(points, self.sigma, self._arithmetic).at(points)
        return density, attraction - self.omega * repulsion
