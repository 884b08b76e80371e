"""Kloke and Carlsson's iteration.

For data D and a subset S of it, with G(P) the mean of Gaussians centred on the points P:

    F = G(D) - omega * G(S)
    S <- S + step * grad F(S) / M,    M = the longest grad F at the start
"""

from collections.abc import Iterator

import numpy as np

from morse_atlas.core.clouds.gaussians import Arithmetic, Gaussians
from morse_atlas.core.parameters import AUTO, Auto

# The curvature of F is at most density / sigma². Rates up to twice its inverse are stable.
_RELATIVE_RATE = 1.5
_ROUNDING = {False: 1e-5, True: 1e-11}  # Of a gradient, in density per sigma; by `double`.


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

    def _gradient(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        density, attraction = self._data.at(points)
        _, repulsion = Gaussians(points, self.sigma, self._arithmetic).at(points)
        return density, attraction - self.omega * repulsion
