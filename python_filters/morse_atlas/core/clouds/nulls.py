"""Null models: hole-free data of the same size and variance as some points."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammainc

from morse_atlas.core.clouds.defaults import local_dimension
from morse_atlas.core.clouds.frames import principal_axes
from morse_atlas.core.clouds.series import decorrelation_lag

_THICKNESSES = (0.45, 0.35, 0.25, 0.15, 0.01)  # Of a disc, relative to the data's other axes.


@dataclass(frozen=True)
class NullModel:
    """A uniform distribution on a ball in the leading axes, and a Gaussian in the others.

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

    def with_ball(self, axes: int, thickness: float) -> "NullModel":
        """With a round ball, the other axes scaled by `thickness`, and the same total variance.

        A far outlier would stretch an ellipsoid to a line, which has no long bars to compare with.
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


def null_models(
    points: np.ndarray, in_time_order: bool, random: np.random.Generator
) -> list[NullModel]:
    """A disc, from three dimensions on a ball, and a Gaussian. A bar has to beat each of them.

    De-noising makes its longest false loops in a disc and its longest false voids in a ball.
    Untreated points have theirs in the tails of a Gaussian.
    """
    variances, axes = principal_axes(points)
    scores = (points - points.mean(axis=0)) @ axes.T
    spectra = _aperiodic_spectra(scores) if in_time_order else None
    gaussian = NullModel(len(points), variances, spectra)
    balls = [gaussian.with_ball(axes, 1) for axes in (2, 3) if axes <= len(variances)]
    # The disc gets the data's local dimension. A flattened path would cross itself, so it does not.
    if len(variances) > 2 and not (in_time_order and decorrelation_lag(scores) > 1):
        discs = [gaussian.with_ball(2, thickness) for thickness in _THICKNESSES]
        wanted = local_dimension(random.permutation(points))
        balls[0] = min(discs, key=lambda disc: abs(local_dimension(disc.draw(random)) - wanted))
    return [*balls, gaussian]


def _standardized(points: np.ndarray) -> np.ndarray:
    return (points - points.mean(axis=0)) / points.std(axis=0)


def _into_ball(normal: np.ndarray) -> np.ndarray:
    """Move standard normal points along their radii, so that they fill the unit ball evenly."""
    dimension = normal.shape[1]
    radii = np.linalg.norm(normal, axis=1, keepdims=True)
    return normal / radii * gammainc(dimension / 2, radii**2 / 2) ** (1 / dimension)


def _aperiodic_spectra(series: np.ndarray) -> np.ndarray:
    """Power spectra with the series' autocorrelation, made monotone and cut off at its first zero.

    Phase-randomized surrogates would not do: with any phases, a periodic series stays periodic.
    """
    lags = range(1, len(series))
    changes = np.array([np.mean((series[lag:] - series[:-lag]) ** 2, axis=0) for lag in lags])
    correlations = np.minimum.accumulate(1 - changes / (2 * series.var(axis=0))).clip(min=0)
    one, zero = np.ones((1, series.shape[1])), np.zeros((1, series.shape[1]))
    circular = np.concatenate([one, correlations, zero, correlations[::-1]])
    return np.fft.rfft(circular, axis=0).real.clip(min=0)
