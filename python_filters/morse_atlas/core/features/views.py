"""What figures and ParaView show of tracks: one series, and its paths."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.steps import every_series
from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.surfaces import Surface
from morse_atlas.core.members import PLACE, MemberTable
from morse_atlas.core.tables import Columns, take_rows


def paths_in(points: Columns) -> list[np.ndarray]:
    """Return the rows of each line to draw. A track is cut where it crosses a seam."""
    is_new = (np.diff(points["Feature"], prepend=-1) != 0) | (points.get("CrossesSeam", 0) != 0)
    return np.split(np.arange(len(is_new)), np.flatnonzero(is_new))[1:]


def drawn_triangles(surface: Surface) -> np.ndarray:
    """Return a mesh's triangles. On longitudes and latitudes, none crosses the seam."""
    if not surface.in_degrees:
        return surface.triangles
    return np.asarray(
        surface.triangles[np.ptp(surface.lon_lat[surface.triangles, 0], axis=1) < 180]
    )


@dataclass(frozen=True, eq=False)
class SeriesView:
    """One series' members in order of time, with their points and events, and a name for titles."""

    tracks: Tracks
    members: MemberTable
    points: Columns
    events: Columns
    name: str

    @classmethod
    def of(cls, tracks: Tracks, number: int = 0, feature: int = -1) -> "SeriesView":
        """Return the series of a feature, or else that of this number."""
        columns, ids = tracks.columns, tracks.columns["MemberId"]
        series = every_series(columns)
        if len(own := tracks.points["MemberId"][tracks.points["Feature"] == feature]):
            number = next(k for k, rows in enumerate(series) if own[0] in ids[rows])
        if number >= len(series):
            raise AtlasError(f"There is no series {number}. They run from 0 to {len(series) - 1}.")
        members = columns.take(series[number])
        tables = (
            take_rows(t, np.isin(t["MemberId"], members["MemberId"]))
            for t in (tracks.points, tracks.events)
        )
        places = [f"{name} {members[name][0]}" for name in columns.named(*PLACE)[:2]]
        name = (
            f", of {', '.join(places) or f'member {ids[series[number][0]]}'} (1 of {len(series):,})"
        )
        return cls(tracks, members, next(tables), next(tables), name * (len(series) > 1))

    def __len__(self) -> int:
        return len(self.members["MemberId"])

    def tails(self, step: int) -> Columns:
        """Return the points up to a step, of the features that are alive in it."""
        if (times := self.points.get("Time")) is None:
            return self.points
        now, features = self.members["Time"][step], self.points["Feature"]
        return take_rows(self.points, (times <= now) & np.isin(features, features[times >= now]))

    def field(self, step: int) -> tuple[np.ndarray, Geometry] | None:
        """Return a step's field and where it lies, or None if the fields are not at hand."""
        if self.tracks.made_from is None:
            return None
        return self.tracks.field(self.members["MemberId"][step])
