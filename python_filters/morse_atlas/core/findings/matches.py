"""The features that the runs of an ensemble share, with their mean paths and spreads."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

import numpy as np

from morse_atlas.core.analysis.matching import matching_of
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.tracks import Tracks, positions_of
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.findings.places import axis_periods, compass, geometry_of
from morse_atlas.core.findings.settings import MatchSettings
from morse_atlas.core.members import WITHIN_A_RUN, MemberTable
from morse_atlas.core.reporting import log
from morse_atlas.core.results import Result
from morse_atlas.core.tables import Columns, beside, rows_with, take_rows
from morse_atlas.core.time.series import numbers_of, rows_by, runs_of, times_of


@dataclass(frozen=True, eq=False, repr=False)
class Matches(Result):
    """Tracks of different runs that are one feature. The most widely shared come first.

    Spreads are standard deviations over the runs, and on a globe kilometres to the east and north.

    matches: a row for each Match: its Kind, and the number of Runs and their Share that have it;
        its mean place, Birth, Death and MaxPersistence, each with its spread.
    features: a row for each track: its Feature, its Match, and the columns that name its run.
    points: a row for each match and time: the Runs that have it then, and the mean and the spread
        of its place, Value and Persistence.
    paths: each Feature's places, with its Match and its RunIndex in `runs`.
    runs: the runs' names. backdrop: the mean of their last fields, if those were at hand.
    doubt: the tracks' warning.
    """

    step = "matches"
    dimensions: ClassVar[Mapping[str, str]] = {
        **dict(zip("XYZ", "xyz", strict=True)),
        **dict.fromkeys(["SpreadX", "SpreadY", "SpreadZ", "Radius"], "length"),
        **dict.fromkeys(["Birth", "Death"], "clock"),
        **dict.fromkeys(["SpreadBirth", "SpreadDeath"], "time"),
        **dict.fromkeys(["Value", "Persistence", "MaxPersistence"], "field"),
        **dict.fromkeys(["SpreadValue", "SpreadPersistence", "SpreadMaxPersistence"], "field"),
    }

    matches: Columns
    features: Columns
    points: Columns
    paths: Columns
    runs: np.ndarray
    geometry: Geometry
    backdrop: np.ndarray | None = None
    doubt: str = ""

    @property
    def summary(self) -> str:
        runs, count = self.matches["Runs"], len(self.runs)
        every, alone = np.count_nonzero(runs == count), np.count_nonzero(runs == 1)
        return (
            f"Of {len(runs):,} distinct feature{'s' * (len(runs) > 1)}, {every:,}"
            f" {'is' if every == 1 else 'are'} in all {count:,} runs,"
            f" {len(runs) - every - alone:,} in some, and {alone:,} in only one."
        )


def match_tracks(tracks: Tracks, settings: MatchSettings) -> Matches:
    from morse_atlas.core.findings.linkage import Paths, average_linkage

    members, points, runs = tracks.columns, tracks.points, runs_of(tracks.columns)
    if not runs.any():
        raise AtlasError(
            "The tracks are of one run, so there is nothing to match. Give several runs, as with"
            " the pattern run_{run}/t_{time}.vti."
        )
    geometry, world = geometry_of(tracks), tracks.world
    at = rows_with(members["MemberId"], points["MemberId"])
    cells, clock = _corresponding(members, runs, settings.elapsed_time)
    steps = cells[at] + (cells.max() + 1) * (points["Kind"] == "maximum")
    is_head = np.diff(points["Feature"], prepend=-1) != 0
    heads, own = np.flatnonzero(is_head), np.cumsum(is_head) - 1
    places = world.to_space(positions_of(points))
    discs = np.column_stack([places, points["Radius"]])
    paths = Paths.of(own, steps, runs[at], discs, axis_periods(world))
    numbers = _ranked(average_linkage(paths, settings.reach), paths.runs, tracks.features)

    _, firsts, moments = np.unique(
        numbers[own] * (steps.max() + 1) + steps, return_index=True, return_inverse=True
    )
    means = {"Match": numbers[own[firsts]], "Kind": points["Kind"][firsts]}
    means |= take_rows(clock, at[firsts]) | _shares(np.bincount(moments), runs)
    means |= _mean_places(tracks, places, firsts, moments)
    for name in "Value", "Persistence":
        means |= _mean_and_spread(name, points[name], moments)
    means["Radius"] = _mean_and_spread("Radius", points["Radius"], moments)["Radius"]
    within = {name: members[name][at[firsts]] for name in members.named(*WITHIN_A_RUN)}

    times = clock["Time"][at] if clock else None
    matches = _matches(means, numbers[own], runs, at, times, points["Persistence"])
    matches = beside(matches, take_rows(within, rows_with(means["Match"], matches["Match"])))
    names, run_names = _run_names(members, runs)
    features = {"Feature": points["Feature"][heads], "Match": numbers}
    features = beside(features, {name: members[name][at[heads]] for name in names})
    drawn = {"Feature": points["Feature"], "Match": numbers[own], "RunIndex": runs[at]}
    drawn |= {axis: points[axis] for axis in "XYZ" if axis in points}
    found = Matches(
        matches,
        features,
        beside(means, within),
        drawn,
        run_names,
        geometry,
        _backdrop(tracks, geometry, runs, cells),
        tracks.doubt,
        provenance=tracks.provenance.after(Matches.step, settings.as_dict()),
        made_from=tracks,
    )
    log.info(found.summary)
    return found


def _corresponding(
    members: MemberTable, runs: np.ndarray, is_elapsed: bool
) -> tuple[np.ndarray, Columns]:
    """Number the members alike that are at one time and level, with time counting fastest.

    The second result is the Time that each is matched at, with its Date if it has one.
    """
    times = times_of(members)
    if times is not None and is_elapsed:
        starts = np.array([np.nanmin(times[rows]) for rows in rows_by(runs)])
        members = members.without("Date") | {"Time": (times := times - starts[runs])}
    axes = matching_of(members, runs).axes
    parts = numbers_of((axes[name] for name in axes if name != "Time"), len(runs))
    if "Time" not in axes:
        if times is not None and numbers_of([runs, times], len(runs)).max() > runs.max():
            raise AtlasError(
                "Some runs have no time in common with the others. To count time from each run's"
                " first step, set elapsed_time."
            )
        return parts, {}
    clock = {"Time": axes["Time"]}
    if times is not None and "Date" in members:
        clock["Date"] = members["Date"][rows_with(times, axes["Time"])]
    return numbers_of([parts, axes["Time"]], len(runs)), clock


def _ranked(clusters: np.ndarray, runs: np.ndarray, features: Columns) -> np.ndarray:
    """Number the tracks' clusters from 0, by their number of runs and then their persistence."""
    clusters = np.unique(clusters, return_inverse=True)[1]
    counts = np.bincount(np.unique(clusters * (runs.max() + 1) + runs) // (runs.max() + 1))
    strengths = np.bincount(clusters, features["MaxPersistence"]) / np.bincount(clusters)
    return np.asarray(np.argsort(np.lexsort((-strengths, -counts)))[clusters])


def _shares(counts: np.ndarray, runs: np.ndarray) -> Columns:
    return {"Runs": counts, "Share": counts / (runs.max() + 1)}


def _covariance(a: np.ndarray, b: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return it for each group of deviations from a mean. That of a single value is NaN."""
    counts = np.bincount(groups)
    return np.asarray(np.bincount(groups, a * b) / np.where(counts > 1, counts - 1, np.nan))


def _mean_and_spread(name: str, values: np.ndarray, groups: np.ndarray) -> Columns:
    means = np.bincount(groups, values) / np.bincount(groups)
    deviations = values - means[groups]
    return {name: means, f"Spread{name}": np.sqrt(_covariance(deviations, deviations, groups))}


def _mean_places(
    tracks: Tracks, places: np.ndarray, firsts: np.ndarray, groups: np.ndarray
) -> Columns:
    """Return each group's mean place, and the spreads and correlations around it."""
    world, axes = tracks.world, [axis for axis in "XYZ" if axis in tracks.points]
    offsets = world.offsets(places[firsts][groups], places)
    shifts = np.column_stack([np.bincount(groups, x) / np.bincount(groups) for x in offsets.T])
    means, offsets = places[firsts] + shifts, offsets - shifts[groups]
    if world.is_spherical:
        offsets = np.einsum("pij,pj->pi", compass(means)[groups], offsets)
    found = dict(zip(axes, world.from_space(means).T, strict=False))
    along = dict(zip(axes, offsets.T, strict=False))
    spreads = {axis: np.sqrt(_covariance(along[axis], along[axis], groups)) for axis in axes}
    found |= {f"Spread{axis}": spreads[axis] for axis in axes}
    for a, b in combinations(axes, 2):
        scale = np.where(product := spreads[a] * spreads[b], product, np.inf)
        found[f"Correlation{a}{b}"] = _covariance(along[a], along[b], groups) / scale
    return found


def _matches(
    means: Columns,
    numbers: np.ndarray,
    runs: np.ndarray,
    at: np.ndarray,
    times: np.ndarray | None,
    persistence: np.ndarray,
) -> Columns:
    """Return a row for each match. `numbers` are the points' matches, and `at` their members."""
    order = np.argsort(keys := numbers * (runs.max() + 1) + runs[at], kind="stable")
    heads = np.flatnonzero(np.diff(keys[order], prepend=-1))
    of_run = numbers[order[heads]]
    # A match's place is where it lies in the middle of the time that most runs have it.
    most = np.maximum.reduceat(means["Runs"], np.flatnonzero(np.diff(means["Match"], prepend=-1)))
    fullest = np.flatnonzero(means["Runs"] == most[means["Match"]])
    counts = np.bincount(means["Match"][fullest])
    middles = take_rows(means, fullest[np.cumsum(counts) - 1 - counts // 2])
    found = {name: middles[name] for name in ("Match", "Kind")} | _shares(np.bincount(of_run), runs)
    axes = [axis for axis in "XYZ" if axis in means]
    found |= {axis: middles[axis] for axis in axes}
    freedom = np.bincount(means["Match"], means["Runs"] - 1)
    for name in (f"Spread{axis}" for axis in axes):
        squares = np.bincount(means["Match"], np.nan_to_num(means[name] ** 2) * (means["Runs"] - 1))
        found[name] = np.sqrt(squares / np.where(freedom, freedom, np.nan))
    if times is not None:
        found |= _mean_and_spread("Birth", np.minimum.reduceat(times[order], heads), of_run)
        found |= _mean_and_spread("Death", np.maximum.reduceat(times[order], heads), of_run)
    strongest = np.maximum.reduceat(persistence[order], heads)
    return found | _mean_and_spread("MaxPersistence", strongest, of_run)


def _run_names(members: MemberTable, runs: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return the columns that tell the runs apart, and each run's values of them as one text."""
    firsts = np.unique(runs, return_index=True)[1]
    names = [n for n in members.named("run") if len(np.unique(members[n])) > 1] or ["MemberId"]
    values = zip(*(members[name][firsts].astype(str) for name in names), strict=True)
    return names, np.array([*map(" · ".join, values)])


def _backdrop(
    tracks: Tracks, geometry: Geometry, runs: np.ndarray, cells: np.ndarray
) -> np.ndarray | None:
    if tracks.made_from is None:
        return None
    total, count = np.zeros(geometry.shape), 0
    for rows in rows_by(runs):
        field = tracks.field(tracks.columns["MemberId"][rows[cells[rows].argmax()]])[0]
        if field.shape == geometry.shape:
            total, count = total + field, count + 1
    return np.float32(1 / count) * total.astype(np.float32) if count else None
