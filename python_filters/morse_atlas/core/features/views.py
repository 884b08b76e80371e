"""What figures and ParaView show of tracks: one series, its paths, and a step's Morse cells."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.cells import MAXIMUM, MINIMUM
from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.features.steps import features_in
from morse_atlas.core.features.thresholds import prepared
from morse_atlas.core.features.tracks import KIND_NAMES, Tracks
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.members import PLACE, MemberTable
from morse_atlas.core.parameters import settings_from
from morse_atlas.core.tables import Columns, rows_with_ids, take_rows
from morse_atlas.core.time.series import series_of


def paths_in(points: Columns) -> list[np.ndarray]:
    """The rows of each line to draw. A track is cut where it crosses a seam."""
    is_new = (np.diff(points["Feature"], prepend=-1) != 0) | (points.get("CrossesSeam", 0) != 0)
    return np.split(np.arange(len(is_new)), np.flatnonzero(is_new))[1:]


@dataclass(frozen=True, eq=False)
class SeriesView:
    """members: of one series, in order of time. points, events: theirs. name: for a title."""

    tracks: Tracks
    members: MemberTable
    points: Columns
    events: Columns
    name: str

    @classmethod
    def of(cls, tracks: Tracks, number: int = 0, feature: int = -1) -> "SeriesView":
        """The series of a feature, or else that of this number. A member may be one by itself."""
        columns, ids = tracks.columns, tracks.columns["MemberId"]
        series = series_of(columns)
        series += [*np.setdiff1d(np.arange(len(ids)), np.concatenate([[], *series]))[:, np.newaxis]]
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

    def field(self, step: int) -> tuple[np.ndarray, Geometry] | None:
        """With its holes as NaN, and where it lies; None if the fields are not at hand."""
        if (fields := self.tracks.made_from) is None:
            return None
        (row,) = rows_with_ids(fields.columns["MemberId"], self.members["MemberId"][[step]])
        return prepared(fields.field(row)[np.newaxis], self._settings)[0][0], fields.geometry(row)

    def cells(self, step: int, field: np.ndarray, geometry: Geometry) -> Columns:
        """For each kind, the Feature whose Morse cell each sample is in, or -1."""
        found, labels = features_in(
            field, geometry, self._settings.kind, self.members["LowerThreshold"][step]
        )
        places = geometry.points(*found["position"][:, -field.ndim :].astype(float).T)
        own = take_rows(self.points, self.points["MemberId"] == self.members["MemberId"][step])
        axes = [k for k, axis in enumerate("XYZ") if axis in own]
        known = zip(own["Kind"], *(own["XYZ"[k]] for k in axes), strict=True)
        numbers = dict(zip(known, own["Feature"], strict=True))
        keys = zip(KIND_NAMES[found["kind"]], *places.T[axes], strict=True)
        features = np.array([*(numbers.get(key, -1) for key in keys), -1], np.int32)
        inner, framed = (slice(1, -1),) * field.ndim, np.add(field.shape, 2)
        return {
            f"{KIND_NAMES[kind].title()}Cell": features[labels[kind].reshape(framed)[inner]]
            for kind, name in ((MAXIMUM, "maxima"), (MINIMUM, "minima"))
            if self._settings.kind in ("both", name)
        }

    @property
    def _settings(self) -> TrackSettings:
        return settings_from(TrackSettings, {**self.tracks.provenance.of("tracks")})
