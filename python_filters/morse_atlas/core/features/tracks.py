"""Features followed through time, as three tidy tables."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.features.chains import EVENTS, Chains, chains_of, events_of
from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.features.steps import Steps, steps_of
from morse_atlas.core.features.world import distances, sample_sizes
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.members import PLACE, MemberTable, Role
from morse_atlas.core.morse.persistence import NONE
from morse_atlas.core.reporting import log
from morse_atlas.core.results import Result
from morse_atlas.core.tables import Columns, beside
from morse_atlas.core.time.series import times_of

KIND_NAMES = np.array(["minimum", "maximum"])

_MIN_SMOOTH_SHARE = 0.5  # Between independent fields, about a quarter of the links seem so.


@dataclass(frozen=True, eq=False, repr=False)
class Tracks(Result):
    """Three tables, each a dictionary of arrays. Lengths on the sphere are in kilometres.

    points: a row for each feature and step: Feature, Kind, MemberId, Time, X, Y (and Z), Value,
        Persistence, and the Area (or Volume) of its Morse cell.
    features: a row for each feature: Birth, Death, Lifetime, Steps, PathLength, MeanSpeed and
        MaxPersistence.
    events: a row for each Event, which is appears, splits from, enters, vanishes, merges into or
        leaves. Other is the feature that it splits from or merges into, or -1.
    columns: the members, with how many Maxima and Minima each has, and its Threshold and
        LowerThreshold.
    """

    step = "tracks"

    points: Columns
    features: Columns
    events: Columns
    columns: MemberTable

    @property
    def summary(self) -> str:
        found = " and ".join(
            counted(np.count_nonzero(self.features["Kind"] == name), name)
            for name in KIND_NAMES[::-1]
            if self.provenance.of("tracks")["kind"] in ("both", name[:-2] + "a")
        )
        if "Birth" not in self.features:
            return f"Without times, there are {found} in all."
        return f"There are tracks of {found}. Events: {told(self.events) or 'none'}."

    def history(self, feature: int) -> str:
        """One feature's life, in a sentence."""
        events, parts = self.events, []
        for row in np.flatnonzero(events["Feature"] == feature):
            other = f" {events['Other'][row]}" * int(events["Other"][row] >= 0)
            when = events["Date"][row] if "Date" in events else f"{events['Time'][row]:.6g}"
            parts.append(f"{events['Event'][row]}{other} at {when}")
        for event, verb in ("merges into", "absorbs"), ("splits from", "sheds"):
            if count := np.count_nonzero((events["Other"] == feature) & (events["Event"] == event)):
                parts.append(f"{verb} {count} other{'s' * (count > 1)}")
        kind = self.features["Kind"][feature].title()
        return f"{kind} {feature} {', '.join(parts) or 'is there throughout'}."


def positions_of(table: Columns) -> np.ndarray:
    """The coordinates of points or events, (row, 3)."""
    return np.column_stack([table.get(axis, 0 * table["X"]) for axis in "XYZ"])


def counted(count: int, kind: str) -> str:
    return f"{count:,} {kind if count == 1 else kind[:-2] + 'a'}"


def told(events: Columns) -> str:
    """Some events in words, such as "2 maxima merge, 1 minimum leaves"."""
    parts = []
    for kind in KIND_NAMES[::-1]:
        for event in EVENTS:
            if count := np.count_nonzero((events["Kind"] == kind) & (events["Event"] == event)):
                verb = event.split()[0]
                plural = verb.removesuffix("es" if verb.endswith("shes") else "s")
                parts.append(f"{counted(count, kind)} {verb if count == 1 else plural}")
    return ", ".join(parts)


def track(collection: Collection, settings: TrackSettings) -> Tracks:
    steps = steps_of(collection, settings)
    members, times = steps.members.columns, times_of(steps.members.columns)
    chains = chains_of(steps, np.zeros(len(collection)) if times is None else times)
    kept = np.flatnonzero(chains.is_kept)
    rows = kept[np.argsort(chains.track[kept], kind="stable")]
    numbers = np.full(len(chains.step) + 1, NONE)
    numbers[rows] = np.cumsum(chains.predecessor[rows] == NONE) - 1
    places, extents, lengths, crosses = _in_the_world(steps, chains, rows)
    found, step = steps.features[rows], chains.step[rows]
    is_volume = collection.dimensions == 3
    axes = "XYZ" if is_volume or places[:, 2].any() else "XY"

    def table(picked: np.ndarray, own: Columns, *roles: Role) -> Columns:
        """picked: places among `rows`. The members' columns of these roles follow."""
        first = {"Feature": numbers[rows[picked]], "Kind": KIND_NAMES[found["kind"][picked]]}
        return beside(
            first | own, {name: members[name][step[picked]] for name in members.named(*roles)}
        )

    def when(at: np.ndarray) -> Columns:
        return {name: members[name][at] for name in ("MemberId", *members.named("time"))}

    def where(picked: np.ndarray) -> Columns:
        return dict(zip(axes, places[picked].T, strict=False))

    every = np.arange(len(rows))
    measured = {"Value": found["value"], "Persistence": found["persistence"]}
    measured["Volume" if is_volume else "Area"] = extents
    if crosses.any():
        measured["CrossesSeam"] = crosses
    points = table(every, when(step) | where(every) | measured, *PLACE)

    firsts = np.flatnonzero(chains.predecessor[rows] == NONE)
    lasts = np.flatnonzero(chains.successor[rows] == NONE)
    course = {"MemberId": members["MemberId"][step[firsts]]}
    if times is not None:
        lifetimes, paths = (
            times[step[lasts]] - times[step[firsts]],
            np.bincount(numbers[rows], lengths),
        )
        course = {"Birth": times[step[firsts]], "Death": times[step[lasts]], "Lifetime": lifetimes}
        course |= {"Steps": lasts - firsts + 1, "PathLength": paths}
        course["MeanSpeed"] = paths / np.where(lifetimes > 0, lifetimes, np.nan)
    course["MaxPersistence"] = np.maximum.reduceat(found["persistence"], firsts)
    features = table(firsts, course, *PLACE, "label")

    subjects, kinds, others, at = events_of(steps, chains).T
    every_row = np.zeros(len(chains.step), int)
    every_row[rows] = every
    named = {"Event": np.array(EVENTS)[kinds], "Other": numbers[others]}
    events = table(every_row[subjects], named | when(at) | where(every_row[subjects]), *PLACE)

    counts = [
        np.bincount(step[found["kind"] == kind], minlength=len(collection)) for kind in (1, 0)
    ]
    measures = dict(
        zip(
            ("Maxima", "Minima", "LowerThreshold", "Threshold"),
            (*counts, *steps.thresholds.T),
            strict=True,
        )
    )
    columns = members.with_measures(measures).take(np.argsort(members["MemberId"], kind="stable"))
    provenance = collection.provenance.after(
        "tracks", settings.as_dict() | {"is_spherical": collection.geometry(0).is_spherical}
    )
    tracks = Tracks(points, features, events, columns, provenance=provenance, made_from=collection)
    _report(tracks, steps, chains)
    return tracks


def _in_the_world(steps: Steps, chains: Chains, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """For features in the order of their tracks: where they lie, their cells' sizes, the
    distances to their successors, and whether they have just crossed a seam.
    """
    places, extents, lengths = (
        np.zeros((len(rows), 3)),
        steps.features["extent"][rows],
        np.zeros(len(rows)),
    )
    crosses = np.zeros(len(rows), np.uint8)
    positions, grids = (
        steps.features["position"][rows].astype(float),
        [*steps.by_geometry(chains.step[rows])],
    )
    for geometry, chosen in grids:
        places[chosen] = geometry.points(*positions[chosen, -len(geometry.shape) :].T)
        extents[chosen] *= 1 if (sizes := sample_sizes(geometry)).ndim else sizes
    for geometry, chosen in grids:
        chosen = chosen[chains.successor[rows[chosen]] != NONE]
        crossed = positions[chosen] + chains.moves[rows[chosen]] - positions[chosen + 1]
        turns = np.rint(crossed[:, -len(geometry.shape) :] / geometry.shape)
        lengths[chosen] = distances(places[chosen], places[chosen + 1], turns, geometry)
        crosses[chosen + 1] = turns.any(axis=1)
    return places, extents, lengths, crosses


def _report(tracks: Tracks, steps: Steps, chains: Chains) -> None:
    low, high = (f"{value:.3g}" for value in np.median(steps.thresholds, axis=0))
    typical = ", as the median over the members" * bool(np.ptp(steps.thresholds[:, 1]))
    followed = f", and is followed down to {low}" * (low != high)
    log.info(f"A feature must reach a persistence of {high}{followed}{typical}.")
    goes_on = np.diff(steps.series, append=NONE) == 0
    if not goes_on.any():
        log.info("No place has members at two times, so features are found but not followed.")
    is_strong = goes_on[chains.step] & (steps.features["depth"] >= steps.thresholds[chains.step, 1])
    if is_strong.any() and (share := np.mean(chains.is_sure[is_strong])) < _MIN_SMOOTH_SHARE:
        log.warning(
            f"Only {share:.0%} of the features move smoothly from one step to the next. The steps"
            " are too far apart to follow them, so do not trust these tracks. Save the data more"
            " often."
        )
    log.info(tracks.summary)
