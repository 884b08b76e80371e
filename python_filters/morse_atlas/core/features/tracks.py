"""Features followed through time, as three tidy tables."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.chains import chains_of
from morse_atlas.core.features.doubts import doubt_about
from morse_atlas.core.features.events import EVENTS as EVENTS
from morse_atlas.core.features.labels import labels_of
from morse_atlas.core.features.settings import RegionSettings, SelectionSettings, TrackSettings
from morse_atlas.core.features.steps import KINDS, steps_of
from morse_atlas.core.features.tables import KIND_NAMES as KIND_NAMES
from morse_atlas.core.features.tables import tables_of
from morse_atlas.core.features.thresholds import prepared, with_noise
from morse_atlas.core.features.world import World
from morse_atlas.core.fields.anomalies import masked_once
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.rereading import on_meshes, other_array
from morse_atlas.core.members import MemberTable
from morse_atlas.core.parameters import AUTO, settings_from
from morse_atlas.core.reporting import log
from morse_atlas.core.results import Result
from morse_atlas.core.tables import Columns, rows_with_ids, take_rows
from morse_atlas.core.time.series import times_of
from morse_atlas.core.units import Units

_DIMENSIONS = {
    "x": "X PeakX",
    "y": "Y PeakY",
    "z": "Z PeakZ",
    "field": "Value Persistence MaxPersistence Threshold LowerThreshold",
    "length": "Radius MeanRadius PathLength Displacement",
    "length²": "Area CellArea",
    "length³": "Volume CellVolume",
    "clock": "Birth Death",
    "time": "Lifetime",
    "length/time": "MeanSpeed",
}
_EVERY_TRACK, _NO_REGIONS = SelectionSettings(), RegionSettings()


@dataclass(frozen=True, eq=False, repr=False)
class Tracks(Result):
    """Three tables, each a dictionary of arrays. Lengths on a globe are in kilometres.

    points: a row for each feature and step. X, Y and Z are its region's centroid, and Area (or
        Volume), Radius and Integral are the region's too. Value and Persistence are the extremum's.
    features: a row for each feature, with its Birth, Death, Lifetime, Steps, PathLength, MeanSpeed,
        MaxPersistence, MeanRadius and Displacement.
    events: a row for each Event, which is appears, splits from, enters, vanishes, merges into or
        leaves. Other is the feature that it splits from or merges into, or -1.
    columns: the members, with how many Maxima and Minima each has, and its Threshold and
        LowerThreshold.
    geometry: where the first member lies.
    doubt: why the tracks may not be trusted, if there is a reason.
    """

    step = "tracks"
    dimensions: ClassVar[dict[str, str]] = {
        name: dimension for dimension, names in _DIMENSIONS.items() for name in names.split()
    }

    points: Columns
    features: Columns
    events: Columns
    columns: MemberTable
    geometry: Geometry | None = None
    doubt: str = ""

    @property
    def summary(self) -> str:
        kinds = KIND_NAMES[KINDS[self.settings.kind]]
        found = " and ".join(
            counted(np.count_nonzero(self.features["Kind"] == k), k) for k in kinds
        )
        if "Birth" not in self.features:
            return f"Without times, there are {found} in all."
        return f"There are tracks of {found}. Events: {told(self.events) or 'none'}."

    @property
    def units(self) -> dict[str, str]:
        own, size = Units.of(self.provenance), "length²"
        units = super().units
        if "Volume" in self.points:  # On a globe, a volume's height keeps the unit of its z.
            size = "length² × unit of Z" if own.is_spherical else "length³"  # noqa: RUF001
            units |= dict.fromkeys(["Volume", "CellVolume"], own.spelled(size))
        units["Integral"] = own.spelled(f"field {size}")
        for name, unit in self.provenance.of(self.step).get("measured_units", {}).items():
            units |= {f"{name}_{measure}": unit for measure in ("mean", "min", "max")}
            units[f"{name}_integral"] = replace(own, field=unit).spelled(f"field {size}")
        return {name: unit for name, unit in units.items() if unit}

    @cached_property
    def settings(self) -> TrackSettings:
        """The settings with which the features were found."""
        return settings_from(TrackSettings, {**self.provenance.of(self.step)})

    @cached_property
    def world(self) -> World:
        """How its coordinates give true places and distances."""
        if self.geometry is None:
            return World(self.provenance.of(self.step)["is_spherical"])
        return World.of(self.geometry)

    def history(self, feature: int) -> str:
        """Tell one feature's life in a sentence."""
        events, parts = self.events, []
        for row in np.flatnonzero(events["Feature"] == feature):
            other = f" {events['Other'][row]}" * int(events["Other"][row] >= 0)
            when = events["Date"][row] if "Date" in events else f"{events['Time'][row]:.6g}"
            parts.append(f"{events['Event'][row]}{other} at {when}")
        for event, verb in ("merges into", "absorbs"), ("splits from", "sheds"):
            if count := np.count_nonzero((events["Other"] == feature) & (events["Event"] == event)):
                parts.append(f"{verb} {count} other{'s' * (count > 1)}")
        if not len(kinds := self.features["Kind"][self.features["Feature"] == feature]):
            raise AtlasError(f"There is no feature {feature} among these tracks.")
        return f"{kinds[0].title()} {feature} {', '.join(parts) or 'is there throughout'}."

    def select(self, chosen: Any) -> "Tracks":
        """Return some of the tracks, under the numbers that they have here.

        chosen: a flag for each row of `features`, or the numbers of the features.
        """
        chosen, numbers = np.asarray(chosen), self.features["Feature"]
        if chosen.dtype != bool and np.isin(chosen, numbers).all():
            chosen = np.isin(numbers, chosen)
        if chosen.dtype != bool or chosen.shape != numbers.shape:
            raise AtlasError(
                f"Select with True or False for each of the {len(numbers):,} features, or with some"
                " of their numbers."
            )
        used = {"count": int(chosen.sum()), "of": len(numbers)}
        return replace(_kept(self, chosen), provenance=self.provenance.after("selection", used))

    def field(self, member: int, array: str = "") -> tuple[np.ndarray, Geometry]:
        """Return a member's field or another array, with holes as NaN, and where it lies."""
        if self.made_from is None:
            raise AtlasError("The fields of these tracks are not at hand. Track them again.")
        own = self.made_from.take(
            rows_with_ids(self.made_from.columns["MemberId"], np.array([member]))
        )
        own, mask_value = masked_once(own, self.settings.mask_value)
        if self.provenance.of(self.step).get("keeps_outliers"):
            mask_value = np.nan
        if array:
            own, mask_value = other_array(own, array), AUTO
        return prepared(own.read(slice(1)), mask_value)[0][0], own.geometry(0)

    def labels(self, member: int, kind: Literal["both", "maxima", "minima"] = "both") -> Columns:
        """Return a member's label images: Region, and its Morse MaximumCell and MinimumCell."""
        field, geometry = self.field(member)
        (row,) = rows_with_ids(self.columns["MemberId"], np.array([member]))
        both = [float(self.columns[name][row]) for name in ("LowerThreshold", "Threshold")]
        kinds = [k for k in KINDS[TrackSettings(kind).kind] if k in KINDS[self.settings.kind]]
        points = take_rows(self.points, self.points["MemberId"] == member)
        return labels_of(field, geometry, with_noise(both, self.settings), kinds, points)

    def regions(
        self, member: int, kind: Literal["both", "maxima", "minima"] = "both"
    ) -> np.ndarray:
        """Return the Feature in whose region each sample of a member lies, or -1.

        It is shaped as the field. On a mesh, it has a value for each vertex.
        """
        image = self.labels(member, kind)["Region"]
        return image[0] if self.geometry and self.geometry.surface else image


def positions_of(table: Columns) -> np.ndarray:
    """Return the coordinates of points or events, as (row, 3)."""
    return np.column_stack([table.get(axis, 0 * table["X"]) for axis in "XYZ"])


def counted(count: int, kind: str) -> str:
    return f"{count:,} {kind if count == 1 else kind[:-2] + 'a'}"


def told(events: Columns) -> str:
    """Put some events in words, such as "2 maxima merge, 1 minimum leaves"."""
    parts = []
    for kind in KIND_NAMES[::-1]:
        of_kind = events["Event"][events["Kind"] == kind]
        for event in EVENTS:
            if count := np.count_nonzero(of_kind == event):
                verb = event.split()[0]
                plural = verb.removesuffix("es" if verb.endswith("shes") else "s")
                parts.append(f"{counted(count, kind)} {verb if count == 1 else plural}")
    return ", ".join(parts)


def track(
    collection: Collection,
    settings: TrackSettings,
    selection: SelectionSettings = _EVERY_TRACK,
    saving: RegionSettings = _NO_REGIONS,
) -> Tracks:
    collection, mask_value = masked_once(on_meshes(collection), settings.mask_value)
    steps = steps_of(collection, settings, mask_value)
    members, geometry = steps.members.columns, steps.members.geometry(0)
    times = times_of(members)
    chains = chains_of(steps, np.zeros(len(collection)) if times is None else times, settings)
    points, features, events = tables_of(steps, chains, times)
    lower, upper = steps.thresholds.T
    columns = members.with_measures(
        _counts(points, members) | {"LowerThreshold": lower, "Threshold": upper}
    )
    columns = columns.take(np.argsort(members["MemberId"], kind="stable"))
    is_spherical = {"is_spherical": geometry.is_spherical}
    found = {"on_meshes": bool(geometry.surface), "measured_units": steps.field_units}
    found["keeps_outliers"] = steps.keeps_outliers
    # A map's fingerprint is that of its resampled fields, so one of the vertices would differ.
    provenance = replace(
        collection.provenance, fingerprint=steps.fingerprint * (not geometry.surface)
    )
    provenance = provenance.after("fields", is_spherical)  # A map sees a sphere in degrees.
    provenance = provenance.after(
        "tracks", settings.as_dict() | saving.as_dict() | is_spherical | found
    )
    doubt = doubt_about(steps, chains)
    tracks = Tracks(
        points,
        features,
        events,
        columns,
        geometry,
        doubt,
        provenance=provenance,
        made_from=collection,
    )
    _report(tracks, settings, steps.series, chains.spans)
    if selection != _EVERY_TRACK:
        tracks = selected(tracks, selection)
    log.info(tracks.summary)
    return tracks


def selected(tracks: Tracks, selection: SelectionSettings) -> Tracks:
    """Keep the tracks that the settings ask for, under their numbers."""
    features, points = tracks.features, tracks.points
    is_kept = features["MaxPersistence"] >= selection.min_persistence
    for name, least in (
        ("Lifetime", selection.min_lifetime),
        ("Displacement", selection.min_displacement),
    ):
        if least and name not in features:
            raise AtlasError(
                f"Members without a time have no {name.lower()}. Leave its limit at 0."
            )
        is_kept &= features[name] >= least if least else True
    if any(selection.region):
        left, right, low, high = selection.region
        along, width = points["X"] - left, right - left
        if tracks.world.is_spherical:
            along, width = along % 360, width + 360 * (width < 0)
        if width <= 0 or high <= low:
            raise AtlasError("The region is empty. Give its lowest and highest x, then those of y.")
        is_inside = (along >= 0) & (along <= width) & (points["Y"] >= low) & (points["Y"] <= high)
        is_kept &= np.isin(features["Feature"], points["Feature"][is_inside])
    log.info(f"{is_kept.sum():,} of the {len(is_kept):,} tracks are kept.")
    provenance = tracks.provenance.after(tracks.step, selection.as_dict())
    return replace(_kept(tracks, is_kept), provenance=provenance)


def _kept(tracks: Tracks, is_kept: np.ndarray) -> Tracks:
    numbers = tracks.features["Feature"][is_kept]
    points, features, events = (
        take_rows(table, np.isin(table["Feature"], numbers))
        for table in (tracks.points, tracks.features, tracks.events)
    )
    columns = tracks.columns | _counts(points, tracks.columns)
    return replace(tracks, points=points, features=features, events=events, columns=columns)


def _counts(points: Columns, members: Columns) -> Columns:
    rows, count = rows_with_ids(members["MemberId"], points["MemberId"]), len(members["MemberId"])
    is_maximum = points["Kind"] == "maximum"
    kinds = {"Maxima": rows[is_maximum], "Minima": rows[~is_maximum]}
    return {name: np.bincount(own, minlength=count) for name, own in kinds.items()}


def _report(tracks: Tracks, settings: TrackSettings, series: np.ndarray, spans: np.ndarray) -> None:
    low, high = (np.median(tracks.columns[name]) for name in ("LowerThreshold", "Threshold"))
    typical = ", as the median over the members" * bool(np.ptp(tracks.columns["Threshold"]))
    followed = f", and is followed down to {low:.3g}" * bool(low < high)
    noise = " Both are higher where there is noise." if low < high else " It is higher in noise."
    noise *= settings.is_automatic
    log.info(f"A feature must reach a persistence of {high:.3g}{followed}{typical}.{noise}")
    if series[-1] + 1 == len(series):
        log.info("No place has members at two times, so features are found but not followed.")
    if gaps := spans[-1] - series[-1]:
        log.info(f"The times have {gaps:,} long gap{'s' * int(gaps > 1)}, which no track crosses.")
    if not len(tracks.features["Feature"]):
        thin = " In a volume of few layers, track each layer by leaving volumes out."
        log.info(
            "No extremum reaches that, except on slopes towards the boundary."
            + thin * ("Volume" in tracks.points)
        )
    if tracks.doubt:
        log.warning(tracks.doubt)
