"""Tables in which some columns are coordinates, and whose rows may fall into groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from morse_atlas.core.clouds.cloud import Cloud, Data
from morse_atlas.core.clouds.distance_matrices import as_points, distances_in
from morse_atlas.core.clouds.frames import principal_axes
from morse_atlas.core.clouds.sampling import sample_of
from morse_atlas.core.clouds.settings import PointSettings
from morse_atlas.core.coordinates import (
    check_numeric,
    coordinate_names,
    coordinates,
    report_columns,
    time_name,
)
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.tables import Columns, beside, column_named, is_text, take_rows

COORDINATES = "Coordinates"
SOURCE_ROW = "SourceRow"

_MAX_GROUPS = 100


@dataclass(frozen=True)
class PointTable:
    """names: the columns that hold the coordinates. file_name: where it was read from, if known."""

    columns: Columns
    names: Sequence[str]
    file_name: str = ""

    @classmethod
    def of(
        cls, columns: Columns, settings: PointSettings, positions: np.ndarray | None = None
    ) -> "PointTable":
        """Find the coordinates in a table, or in a data set's point arrays and `positions`."""
        if positions is not None and _were_moved(positions, columns.get(COORDINATES)):
            columns = columns | {COORDINATES: positions}
        names = list(settings.columns) or [n for n in ("Latent", COORDINATES) if n in columns][:1]
        if not names and positions is not None:
            columns, names = columns | {COORDINATES: positions}, [COORDINATES]
        check_numeric(columns, names)
        if square := _distance_columns(columns, names):
            others = {name: column for name, column in columns.items() if name not in square}
            points = as_points(coordinates(columns, square))
            columns, names = others | {COORDINATES: points}, [COORDINATES]
        if not names:
            aside = settings.group_by, settings.time_column
            names = coordinate_names({k: v for k, v in columns.items() if k not in aside})
        table = cls(columns, names)
        if len(columns) > 1 or names != [COORDINATES]:
            report_columns(columns, names, table._time_name(settings))
        return table

    @cached_property
    def points(self) -> np.ndarray:
        return coordinates(self.columns, self.names).astype(np.float64, copy=False)

    def groups(self, settings: PointSettings) -> Iterator[tuple[Any, Data]]:
        """Each value of the grouping column with its points; without one, None with all."""
        times = self.columns[name] if (name := self._time_name(settings)) else None
        if not settings.group_by:
            yield None, Data.of(self.points, times)
            return
        grouping = column_named(self.columns, settings.group_by, "to group by")
        values, numbers = np.unique(grouping, return_inverse=True)
        if len(values) > _MAX_GROUPS:
            raise AtlasError(
                f"{settings.group_by!r} has {len(values):,} different values, and the limit is"
                f" {_MAX_GROUPS} groups. Group by another column."
            )
        for number, value in enumerate(values.tolist()):
            rows = np.flatnonzero(numbers == number)
            yield value, Data.of(self.points[rows], None if times is None else times[rows], rows)

    def after(self, clouds: Sequence[Cloud]) -> "PointTable":
        """The rows that the clouds came from, with the clouds' coordinates."""
        rows = np.concatenate([cloud.rows for cloud in clouds])
        points = np.concatenate([cloud.points for cloud in clouds])
        columns = take_rows(self.columns, rows) | self.columns_of(points)
        return PointTable(beside({SOURCE_ROW: rows}, columns), self.names)

    def columns_of(self, points: np.ndarray) -> Columns:
        """Other points, in the columns that hold this table's coordinates."""
        columns, start = {}, 0
        for name in self.names:
            shape, width = self.columns[name].shape[1:], self.columns[name][0].size
            columns[name] = points[:, start : start + width].reshape(-1, *shape)
            start += width
        return columns

    def in_space(self, points: np.ndarray) -> np.ndarray:
        """Where to draw points: beyond three dimensions, on this table's first principal axes."""
        if points.shape[1] <= 3:
            return points
        sample = sample_of(self.points, np.random.default_rng(0))
        sample = sample[np.isfinite(sample).all(axis=1)]
        axes = principal_axes(sample)[1][:3] if len(sample) else ()
        return (points - sample.mean(axis=0)) @ np.transpose(axes) if len(axes) else points[:, :3]

    def _time_name(self, settings: PointSettings) -> str:
        """The default stands for any spelling of it. Another name must be in the table."""
        name = settings.time_column
        if name == PointSettings.time_column and name not in self.columns:
            taken = (*self.names, settings.group_by)
            return time_name({k: v for k, v in self.columns.items() if k not in taken})
        if name:
            column_named(self.columns, name, "of times")
        return name


def _distance_columns(columns: Columns, chosen: Sequence[str]) -> list[str]:
    """The columns that make up a distance matrix, if any do. One beside it may number the rows."""
    numeric = list(chosen) or [name for name in columns if not is_text(columns[name])]
    for names in filter(None, (numeric, numeric[1:], numeric[:-1])):
        is_square = sum(columns[name][0].size for name in names) == len(columns[names[0]])
        if is_square and distances_in(coordinates(columns, names)) is not None:
            return names
    return []


def _were_moved(positions: np.ndarray, array: np.ndarray | None) -> bool:
    """Whether a filter such as Transform moved points away from their array of coordinates."""
    if array is None or (width := array[0].size) > 3:
        return False
    padded = np.pad(array.reshape(-1, width), ((0, 0), (0, 3 - width)))
    return not np.array_equal(positions, padded, equal_nan=True)
