"""Hole-free data of the same size and spread as some points."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammainc

from morse_atlas.core.clouds.choices import local_dimension
from morse_atlas.core.clouds.frames import principal_axes
from morse_atlas.core.clouds.series import memory_of

# By the axes of the ball. A disc is always flattened: the 3-ball stands for the thicker solids.
_THICKNESSES = {2: (0.45, 0.35, 0.25, 0.15, 0.01), 3: (1.0, 0.7, 0.4, 0.2, 0.01)}


@dataclass(frozen=True)
class HoleFree:
    """One kind of hole-free data: a filled ball in the leading axes, Gaussian in the others.

    spectra: for a time series, the power spectrum along each axis; (frequency, axis).
    """

    count: int
    variances: np.ndarray
    spectra: np.ndarray | None
    ball_axes: int = 0

    def draw(self, random: np.random.Generator) -> np.ndarray:
        points = self._standard_normal(random)
        if self.ball_axes:
            points[:, : self.ball_axes] = _into_ball(points[:, : self.ball_axes])
        return _standardized(points) * np.sqrt(self.variances)

    def with_ball(self, axes: int, thickness: float) -> "HoleFree":
        """With a round ball, and the other axes narrowed to `thickness`; the spread is kept.

        Were the ball not round, a far outlier or two far clusters would stretch it to a needle,
        which any hole beats.
        """
        rest = self.variances[axes:] * thickness**2
        ball = np.full(axes, (self.variances.sum() - rest.sum()) / axes)
        return replace(self, variances=np.concatenate([ball, rest]), ball_axes=axes)

    def _standard_normal(self, random: np.random.Generator) -> np.ndarray:
        if self.spectra is None:
            return random.normal(size=(self.count, len(self.variances)))
        # Drawn at twice the length and cut, so that the end does not wrap round to the start.
        white = random.normal(size=(2 * self.count, len(self.variances)))
        series = np.fft.irfft(np.fft.rfft(white, axis=0) * np.sqrt(self.spectra), axis=0)
        return _standardized(series[: self.count])


def hole_free_kinds(
    points: np.ndarray, in_time_order: bool, random: np.random.Generator
) -> list[HoleFree]:
    """The kinds that a bar has to beat, since none of them is always the hardest.

    De-noising draws its longest false loops in a disc and its false voids in a ball, while raw
    points have theirs in the tails of a Gaussian.
    """
    variances, axes = principal_axes(points)
    scores = (points - points.mean(axis=0)) @ axes.T
    spectra = _aperiodic_spectra(scores) if in_time_order else None
    gaussian = HoleFree(len(points), variances, spectra)
    balls = [axes for axes in _THICKNESSES if axes <= len(variances)]
    if in_time_order and memory_of(scores) > 1:
        # A path is thin by its smoothness. Flattening it too would make it cross itself.
        return [*(gaussian.with_ball(axes, 1) for axes in balls), gaussian]
    dimension = local_dimension(random.permutation(points))
    return [*(_matching_ball(gaussian, axes, dimension, random) for axes in balls), gaussian]


def _matching_ball(
    gaussian: HoleFree, ball_axes: int, dimension: float, random: np.random.Generator
) -> HoleFree:
    """A ball as thick as the data are locally: a bent sheet frays like a disc, not like a solid."""
    kinds = [gaussian.with_ball(ball_axes, thickness) for thickness in _THICKNESSES[ball_axes]]
    if ball_axes == len(gaussian.variances):
        return kinds[0]
    dimensions = [local_dimension(random.permutation(kind.draw(random))) for kind in kinds]
    return kinds[np.abs(np.subtract(dimensions, dimension)).argmin()]


def _standardized(points: np.ndarray) -> np.ndarray:
    return (points - points.mean(axis=0)) / points.std(axis=0)


def _into_ball(normal: np.ndarray) -> np.ndarray:
    """Move standard normal points along their radii, so that they fill the unit ball evenly."""
    dimension = normal.shape[1]
    radii = np.linalg.norm(normal, axis=1, keepdims=True)
    return normal / radii * gammainc(dimension / 2, radii**2 / 2) ** (1 / dimension)


def _aperiodic_spectra(series: np.ndarray) -> np.ndarray:
    """Spectra of series that forget their past as fast as these do, but never recall it.

    The series' own spectra would not do: with any phases, a periodic series stays periodic.
    """
    lags = range(1, len(series))
    changes = np.array([np.mean((series[lag:] - series[:-lag]) ** 2, axis=0) for lag in lags])
    correlations = np.minimum.accumulate(1 - changes / (2 * series.var(axis=0))).clip(min=0)
    one, zero = np.ones((1, series.shape[1])), np.zeros((1, series.shape[1]))
    circular = np.concatenate([one, correlations, zero, correlations[::-1]])
    return np.fft.rfft(circular, axis=0).real.clip(min=0)
