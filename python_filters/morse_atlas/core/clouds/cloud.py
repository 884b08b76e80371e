"""Point clouds that remember where they came from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from morse_atlas.core.clouds.distance_matrices import as_points
from morse_atlas.core.clouds.settings import DenoiseSettings, DensitySettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import log

Treatment = DenoiseSettings | DensitySettings | None


@dataclass(frozen=True)
class Data:
    """Finite points, with their rows in the user's table and, for a series, their times."""

    points: np.ndarray
    rows: np.ndarray
    times: np.ndarray | None = None

    @classmethod
    def given(cls, points: Any, times: Any = None) -> "Data":
        """From a user's array of points, or of their distances."""
        # A program says that its array holds points. Only a file leaves that in doubt.
        return cls.of(as_points(_as_matrix(points), refuse_similarities=False), times)

    @classmethod
    def of(cls, points: Any, times: Any = None, rows: np.ndarray | None = None) -> "Data":
        """Check what a user gave, and leave out the rows that are not finite."""
        points = _as_matrix(points)
        rows = np.arange(len(points)) if rows is None else rows
        finite = np.isfinite(points).all(axis=1)
        if times is not None:
            times = _as_times(times, len(points))
        if not finite.any():
            raise AtlasError("Every row holds NaN or infinity. Choose other columns.")
        if finite.all():
            return cls(points, rows, times)
        log.warning(f"Left out {(~finite).sum():,} of {len(points):,} rows: NaN or infinity.")
        return cls(points[finite], rows[finite], None if times is None else times[finite])


@dataclass(frozen=True)
class Cloud:
    """What a treatment made of some data. A barcode needs both, to replay the treatment."""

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
        matrix = np.asarray(points, np.float64)
    except (TypeError, ValueError) as error:
        raise AtlasError(
            f"Points must be rows of real numbers ({error}). Pass the numeric columns only."
        ) from error
    if matrix.ndim not in (1, 2) or matrix.size == 0:
        raise AtlasError(f"Points must be a (point, coordinate) array; got shape {matrix.shape}.")
    return matrix.reshape(len(matrix), -1)


def _as_times(times: Any, count: int) -> np.ndarray | None:
    times = np.asarray(times)
    if times.shape != (count,):
        raise AtlasError(f"There must be one time for each of {count:,} points; got {times.shape}.")
    if times.dtype.kind in "OUS" or not np.isfinite(times).all():
        log.warning("Some times are not numbers, so the points count as independent.")
        return None
    distinct = len(np.unique(times))
    if 1 < distinct < count:
        log.warning(
            "Several rows share a time, so the points count as independent. To judge each series"
            " against aperiodic ones, group the rows, for example by Crop."
        )
    return times if distinct == count else None
