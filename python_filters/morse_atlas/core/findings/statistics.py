"""Statistics of tracks: densities, histograms, the mean life cycle, and a composite."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from morse_atlas.core.analysis.settings import SideSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.tracks import Tracks, counted
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.rereading import other_array
from morse_atlas.core.findings import lives
from morse_atlas.core.findings.maps import DensityMaps, observed_times
from morse_atlas.core.findings.places import geometry_of
from morse_atlas.core.findings.run_groups import RunGroups
from morse_atlas.core.findings.settings import RunTestSettings, StatisticsSettings
from morse_atlas.core.reporting import log
from morse_atlas.core.results import Result
from morse_atlas.core.tables import Columns, rows_with, take_rows
from morse_atlas.core.units import Units

_KINDS = {"maxima": "maximum", "minima": "minimum"}
_CYCLES = "Persistence", "Radius"


@dataclass(frozen=True, eq=False, repr=False)
class TrackStatistics(Result):
    """What the tracks of one kind do, taken together.

    density, births, deaths: numbers per area (or volume) and time, shaped as the field, with NaN
        in its holes. Without times, `density` is per member and the other two are None.
    composite: the mean field around the features, from -3 to 3 radii along each axis, or on a
        globe to the east and north. It is None if the fields were not at hand.
    lifetimes, speeds, radii: histograms. A row counts the Tracks in a bin From one value To the
        next. Of the lifetimes, CutTracks are only lower bounds.
    life_cycle: the mean Persistence and Radius at each Age, from 0 at birth to 1 at death, with
        their quartiles. It is of the uncut tracks, or if there are none, of all.
    tests: the PValue of each Measure, adjusted for all the others, if two sides were compared.
        The other tables then have columns for side A and side B too.
    images: all the arrays by name. `presence` is the mean number of features per area at one time.
        A globe also has composite_north and composite_south, and a comparison the `difference` of
        the sides' densities, and where it is `significant`.
    count, left_out: how many tracks are of this `kind`, and of the other.
    level, caveat: of the test. The level is None if there was none, and the caveat then says why.
    """

    step = "track_statistics"
    dimensions: ClassVar[Mapping[str, str]] = {
        f"{name}{part}": dimension
        for name, dimension in zip(_CYCLES, ("field", "length"), strict=True)
        for part in ("", "Lower", "Upper", "A", "B")
    }

    kind: str
    count: int
    left_out: int
    geometry: Geometry
    images: dict[str, np.ndarray]
    lifetimes: Columns = field(default_factory=dict)
    speeds: Columns = field(default_factory=dict)
    radii: Columns = field(default_factory=dict)
    life_cycle: Columns = field(default_factory=dict)
    tests: Columns = field(default_factory=dict)
    sides: tuple[str, ...] = ()
    level: float | None = None
    caveat: str = ""
    doubt: str = ""

    @property
    def density(self) -> np.ndarray:
        return self.images["density"]

    @property
    def births(self) -> np.ndarray | None:
        return self.images.get("births")

    @property
    def deaths(self) -> np.ndarray | None:
        return self.images.get("deaths")

    @property
    def composite(self) -> np.ndarray | None:
        return self.images.get("composite")

    @property
    def p_value(self) -> float | None:
        """Of the hypothesis that the sides differ in nothing; None if there was no test."""
        return float(self.tests["PValue"].min()) if self.tests else None

    @property
    def tables(self) -> dict[str, Columns]:
        return {name: getattr(self, name) for name in (*lives.HISTOGRAMS, "life_cycle", "tests")}

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return self.images

    @property
    def units(self) -> dict[str, str]:
        units, size = Units.of(self.provenance), "²³"[len(self.geometry.shape) - 2]
        density = f"1/(length{size} time)" if self.lifetimes else f"1/length{size}"
        dimensions = dict.fromkeys(("density", "births", "deaths", "difference"), density)
        found = units.by_column(self.images, dimensions | {"presence": f"1/length{size}"})
        found |= units.by_column(self.tables, lives.HISTOGRAMS)
        if unit := self.provenance.of(self.step).get("composite_units"):
            found |= {name: unit for name in self.images if name.startswith("composite")}
        return super().units | found

    @property
    def summary(self) -> str:
        other = next(kind for kind in _KINDS.values() if kind != self.kind)
        text = f"Statistics of {counted(self.count, self.kind)}"
        text += f", without the {counted(self.left_out, other)}." if self.left_out else "."
        if not self.sides:
            return text
        if self.level is None:
            return f"{text} There is no test, as {self.caveat}."
        names = self.tests["Measure"][self.tests["PValue"] <= self.level + 1e-12]
        verdict = f"differ in {', '.join(names)}" if len(names) else "do not differ significantly"
        test = f"p = {self.p_value:.2g}; level {self.level:.2g} for all measures together"
        caveat = f", {self.caveat}" * bool(self.caveat)
        return f"{text} {' and '.join(self.sides)} {verdict} ({test}){caveat}."


def statistics_of(
    tracks: Tracks, settings: StatisticsSettings, choice: SideSettings, test: RunTestSettings
) -> TrackStatistics:
    geometry, kind = geometry_of(tracks), _kind(tracks, settings.kind)
    own = tracks.select(tracks.features["Kind"] == kind)
    groups = RunGroups.of(tracks.columns, choice) if choice.by else None
    tally = _Tally(own, groups)
    maps = DensityMaps(own, geometry, settings.bandwidth)
    images = tally.densities(maps) | tally.composites(settings)
    parts: dict[str, Any] = tally.histograms() | {"life_cycle": tally.life_cycle()}
    used = settings.as_dict() | {"kind": kind, "bandwidth": maps.bandwidth} | tally.used
    if groups:
        outcome, p_values = groups.test(tally.measures, tally.durations, test)
        parts |= {"sides": groups.sides.names, "level": outcome.level, "caveat": outcome.caveat}
        used |= choice.as_dict() | test.as_dict() | outcome.used | {"level": outcome.level}
        if outcome.level is not None:
            least = np.array([values.min() for values in p_values.values()])
            parts["tests"] = {"Measure": np.array([*p_values]), "PValue": least}
            is_significant = p_values["density"][maps.probes[1]] <= outcome.level + 1e-12
            images["significant"] = is_significant & np.isfinite(images["density"])
    found = TrackStatistics(
        kind,
        count := len(own.features["Feature"]),
        len(tracks.features["Feature"]) - count,
        geometry,
        images,
        **parts,
        doubt=tracks.doubt,
        provenance=tracks.provenance.after(TrackStatistics.step, used),
        made_from=tracks,
    )
    log.info(found.summary)
    return found


def _kind(tracks: Tracks, wanted: str) -> str:
    kinds, persistence = tracks.points["Kind"], tracks.points["Persistence"]
    if wanted == "auto":
        kind = max(np.unique(kinds), key=lambda kind: persistence[kinds == kind].sum())
        if (kinds != kind).any():
            log.info(f"The {kind[:-2]}a are the more persistent. For the other tracks, set kind.")
        return str(kind)
    if _KINDS[wanted] not in kinds:
        raise AtlasError(f"There are no tracks of {wanted}. Choose the other kind.")
    return _KINDS[wanted]


class _Tally:
    """Takes each statistic of all tracks, and keeps it as `measures` of each unit of a test.

    The members that are on no side, or all if there is no test, are one more unit.
    """

    def __init__(self, tracks: Tracks, groups: RunGroups | None) -> None:
        self.tracks, self.groups, self.count = tracks, groups, len(groups or ()) + 1
        self.measures: Columns = {}
        self.used: dict[str, Any] = {}
        ids, points = tracks.columns["MemberId"], tracks.points
        self.of_member = groups.of_member if groups else np.zeros(len(ids), int)
        self.heads = np.flatnonzero(np.diff(points["Feature"], prepend=-1))
        members = rows_with(ids, points["MemberId"])
        self.of_point, firsts = self.of_member[members], members[self.heads]
        self.of_track = self.of_member[firsts]
        self.sides = (
            {"A": groups.signs[firsts] > 0, "B": groups.signs[firsts] < 0} if groups else {}
        )
        self.spans = observed_times(tracks.columns)
        self.is_timed = bool(self.spans.any())
        self.durations = np.bincount(self.of_member, self.spans + (not self.is_timed), self.count)

    def densities(self, maps: DensityMaps) -> Columns:
        totals: Columns = {}
        probed: dict[str, list[np.ndarray]] = {}
        rates = lives.ratio(np.ones(self.count), self.durations)
        contrast = np.append(np.subtract(*self.groups.sides.weights()), 0) if self.groups else None
        for unit, counts in enumerate(maps.counts(self.of_member, self.count, self.is_timed)):
            parts = {name: values / self.durations.sum() for name, values in counts.items()}
            if contrast is not None:
                parts["difference"] = counts["density"] * np.nan_to_num(contrast * rates)[unit]
                for name, values in counts.items():
                    probed.setdefault(name, []).append(values.flat[maps.probes[0]] * rates[unit])
            totals = {name: totals.get(name, 0) + values for name, values in parts.items()}
        self.measures["number"] = np.c_[np.bincount(self.of_track, minlength=self.count) * rates]
        self.measures |= {name: np.array(values)[:, np.newaxis] for name, values in probed.items()}
        return totals | ({"presence": maps.presence()} if self.is_timed else {})

    def histograms(self) -> dict[str, Columns]:
        features, found = self.tracks.features, {}
        values = {"radii": features["MeanRadius"]}
        if self.is_timed:
            values |= {"lifetimes": features["Lifetime"], "speeds": features["MeanSpeed"]}
        for name, own in values.items():
            subsets, step = {f"Tracks{side}": mask for side, mask in self.sides.items()}, 0.0
            if name == "lifetimes":
                subsets = {"CutTracks": lives.is_cut(self.tracks)} | subsets
                step = float(np.median(self.spans[self.spans > 0]))
            found[name] = lives.histogram(own, edges := lives.bin_edges(own, step), subsets)
            below = np.where(np.isnan(own[:, np.newaxis]), np.nan, own[:, np.newaxis] < edges[1:-1])
            self.measures[name] = lives.group_means(np.c_[own, below], self.of_track, self.count)
        return found

    def life_cycle(self) -> Columns:
        if not self.is_timed:
            return {}
        cycles = {name: lives.life_cycles(self.tracks, name) for name in _CYCLES}
        if not (is_used := np.isfinite(cycles["Radius"][:, 0])).any():
            return {}
        is_whole = is_used & ~lives.is_cut(self.tracks)
        is_used, self.used["whole_lives"] = (is_whole, True) if is_whole.any() else (is_used, False)
        found = {"Age": lives.AGES, "Tracks": np.full(len(lives.AGES), is_used.sum())}
        for name, values in cycles.items():
            lower, upper = np.quantile(values[is_used], [0.25, 0.75], axis=0)
            found |= {name: values[is_used].mean(0), f"{name}Lower": lower, f"{name}Upper": upper}
            for side, mask in self.sides.items():
                found[name + side] = lives.group_means(values, (mask & is_used) * 1, 2)[1]
        both = np.hstack([*cycles.values()])[is_used]
        self.measures["life cycle"] = lives.group_means(both, self.of_track[is_used], self.count)
        return found

    def composites(self, settings: StatisticsSettings) -> Columns:
        from morse_atlas.core.findings.composites import composite_sums

        if (fields := self.tracks.made_from) is None:
            absent = "The tracks' fields are not at hand, so there is no composite."
            if settings.composite:
                raise AtlasError(f"{absent} Track them again.")
            log.warning(absent)
            return {}
        fields = other_array(fields, settings.composite) if settings.composite else fields
        read = fields.provenance.of("fields")
        self.used["composite_name"] = settings.composite or read.get("field_name", "")
        self.used["composite_units"] = read.get("field_units", "")
        points, rows = self.tracks.points, np.arange(len(self.of_point))
        if settings.composite_steps == "strongest":
            rows = np.lexsort((-points["Persistence"], points["Feature"]))[self.heads]
        # Rotation has opposite signs in the two hemispheres, which would cancel.
        is_south = (points["Y"][rows] < 0) & self.tracks.world.is_spherical
        halves = 2 * self.of_point[rows] + is_south
        sums = composite_sums(fields, take_rows(points, rows), halves, 2 * self.count)
        sums = sums.reshape(2, self.count, 2, *sums.shape[2:])
        self.measures["composite"] = lives.ratio(*sums)[:, np.newaxis]
        found = {"composite": lives.ratio(*sums.sum(axis=(1, 2)))}
        if 0 < is_south.sum() < len(rows):
            found["composite_north"], found["composite_south"] = lives.ratio(*sums.sum(axis=1))
        return found
