"""Coordinate frames: centred, and perhaps standardized and projected on principal axes."""

from dataclasses import dataclass, replace

import numpy as np

from morse_atlas.core.clouds.cloud import Treatment
from morse_atlas.core.clouds.sampling import sample_of
from morse_atlas.core.clouds.settings import DenoiseSettings
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.vectors.axes import above_noise, principal_components

LOW_DIMENSION = 3  # The fewest axes that can hold a void.

_KEPT_VARIANCE = 0.9


@dataclass(frozen=True)
class Frame:
    """`enter` takes points to the frame's coordinates, and `leave` takes them back."""

    centre: np.ndarray
    scales: np.ndarray
    axes: np.ndarray | None = None

    @property
    def dimension(self) -> int:
        return len(self.centre if self.axes is None else self.axes)

    def enter(self, points: np.ndarray) -> np.ndarray:
        scaled = points - self.centre
        scaled /= self.scales
        return scaled if self.axes is None else scaled @ self.axes.T

    def leave(self, coordinates: np.ndarray) -> np.ndarray:
        scaled = coordinates if self.axes is None else coordinates @ self.axes
        return scaled * self.scales + self.centre


def frame_for(points: np.ndarray, treatment: Treatment, variance: float = _KEPT_VARIANCE) -> Frame:
    """The frame in which a treatment works. Automatic axes keep this share of the signal."""
    # Measured from one of the points, a constant column is exactly 0 whatever its offset.
    offsets = points - points[0]
    frame = Frame(points[0] + offsets.mean(axis=0), np.ones(points.shape[1]))
    if not isinstance(treatment, DenoiseSettings):
        return frame
    if treatment.scale_columns:
        deviations = offsets.std(axis=0)
        frame = replace(frame, scales=np.where(deviations > 0, deviations, 1))
    if treatment.axes == 0 or (treatment.axes == AUTO and treatment.sigma != AUTO):
        return frame
    sample = frame.enter(sample_of(points, np.random.default_rng(treatment.seed)))
    variances, axes = principal_axes(sample)
    if (count := treatment.axes) == AUTO:
        # Up to three equal variances may be those of a circle or a sphere, and a loop needs two.
        signal = variances[: max(above_noise(variances, max(sample.shape), LOW_DIMENSION), 2)]
        needed = int(np.searchsorted(np.cumsum(signal), variance * signal.sum())) + 1
        count = min(max(needed, LOW_DIMENSION), len(signal))
    return replace(frame, axes=axes[:count]) if count < points.shape[1] and len(axes) else frame


def without_noise_floor(points: np.ndarray, treatment: Treatment) -> Frame:
    """The treatment's frame, but with every axis that holds more than white noise."""
    settings = treatment if isinstance(treatment, DenoiseSettings) else DenoiseSettings()
    return frame_for(points, replace(settings, sigma=AUTO), variance=1)


def principal_axes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nonzero principal variances, largest first, and their axes as rows."""
    axes, squares = principal_components(points, points.shape[1])
    return squares / len(points), axes.T
