"""Point clouds before and after a treatment, which is de-noising or a density threshold."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from morse_atlas.core.clouds.distance_matrices import as_points
from morse_atlas.core.clouds.settings import DenoiseSettings, DensitySettings
from morse_atlas.core.clouds.time_steps import as_numbers, holds_several_series, is_one_series
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import log

Treatment = DenoiseSettings | DensitySettings | None


@dataclass(frozen=True)
class Data:
    """Finite points, with their rows in the user's table and, for one series, their times."""

    points: np.ndarray
    rows: np.ndarray
    times: np.ndarray | None = None
    has_several_series: bool = False

    @property
    def time_order(self) -> np.ndarray:
        """The positions of the points by time. Points of one time, or of none, keep their order."""
        return np.argsort(self.rows if self.times is None else self.times, kind="stable")

    @classmethod
    def given(cls, points: Any, times: Any = None) -> "Data":
        """From a user's array of points, or of their distances."""
        # Only a file can hold similarities by mistake. An array is passed as points on purpose.
        return cls.of(as_points(_as_matrix(points), refuse_similarities=False), times)

    @classmethod
    def of(cls, points: Any, times: Any = None, rows: np.ndarray | None = None) -> "Data":
        """Check what a user gave, and leave out the rows with a masked or missing value."""
        points = _as_matrix(points)
        rows = np.arange(len(points)) if rows is None else rows
        times = _as_times(times, len(points))
        finite = np.isfinite(points).all(axis=1) & np.isfinite(times)
        if not finite.any():
            raise AtlasError("Every row holds NaN, infinity or a masked value. Use other columns.")
        if left_out := np.sum(~finite):
            log.warning(f"Left out {left_out:,} of {len(points):,} rows: NaN, infinite or masked.")
            points, rows, times = points[finite], rows[finite], times[finite]
        if holds_several_series(points, times):
            return cls(points, rows, has_several_series=True)
        if is_one_series(points, times):
            return cls(points, rows, times)
        if (steps := len(np.unique(times))) > 1:
            log.info(f"The rows count as independent samples, taken at {steps:,} times.")
        return cls(points, rows)


@dataclass(frozen=True)
class Cloud:
    """Points after a treatment, with the data and settings that a barcode needs to replay it."""

    data: Data
    points: np.ndarray
    rows: np.ndarray
    treatment: Treatment = None
    chosen: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def untreated(cls, data: Data) -> "Cloud":
        return cls(data, data.points, data.rows)


def _as_matrix(points: Any) -> np.ndarray:
    try:
        if np.iscomplexobj(points):
            raise TypeError("they are complex")
        matrix = np.asarray(np.ma.asarray(points, np.float64).filled(np.nan))
    except (TypeError, ValueError) as error:
        raise AtlasError(
            f"Points must be rows of real numbers ({error}). Pass the numeric columns only."
        ) from error
    if matrix.ndim not in (1, 2) or matrix.size == 0:
        raise AtlasError(f"Points must be a (point, coordinate) array; got shape {matrix.shape}.")
    return matrix.reshape(len(matrix), -1)


def _as_times(times: Any, count: int) -> np.ndarray:
    """Without any known time, all rows get the same."""
    if times is None:
        return np.zeros(count)
    if (shape := np.shape(times)) != (count,):
        raise AtlasError(f"There must be one time for each of {count:,} points; got {shape}.")
    numbers = as_numbers(times)
    return numbers if np.isfinite(numbers).any() else np.zeros(count)
