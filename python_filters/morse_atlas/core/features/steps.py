"""The features of all members, found in batches and measured."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.detection import FEATURE, MAXIMUM, MINIMUM, features_in
from morse_atlas.core.features.domains import Domain, domain_of
from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.features.thresholds import prepared, survey, thresholds_for, with_noise
from morse_atlas.core.fields.checksums import checksums_of
from morse_atlas.core.fields.collection import Collection, Stack, StandIn
from morse_atlas.core.fields.fill_values import with_holes
from morse_atlas.core.fields.rereading import other_array
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.provenance import fingerprint_of
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns, stacked
from morse_atlas.core.time.series import series_of

MAX_FEATURES = 10_000_000  # Of all steps together.
KINDS = {"minima": [MINIMUM], "maxima": [MAXIMUM], "both": [MAXIMUM, MINIMUM]}

_MAX_HELD_SAMPLES = 2**23


@dataclass(frozen=True, eq=False)
class Steps:
    """Members in order of series and time. A member that belongs to no series is one by itself.

    series: each one's number. thresholds: (step, 2), the lower and the upper one.
    features: of all steps, one after the other. counts: how many each step has.
    centres, peaks: (feature, 3), the centroids and the extrema in the data's coordinates.
    measures: of other arrays, in each feature's region.
    """

    members: Collection
    series: np.ndarray
    thresholds: np.ndarray
    counts: np.ndarray
    features: np.ndarray
    centres: np.ndarray
    peaks: np.ndarray
    measures: Columns
    field_units: dict[str, str]  # Those of the other arrays.
    keeps_outliers: bool
    fingerprint: str


class _Part(NamedTuple):
    """The features of some steps in a row that share a domain."""

    rows: slice
    domain: Domain
    by_step: Columns
    features: np.ndarray
    regions: list[tuple[np.ndarray, np.ndarray]]  # Each step's samples, and their shares.


class _Held(StandIn):
    def __init__(self, stack: Stack) -> None:
        super().__init__(stack)
        self._fields = stack.read(np.arange(stack.shape[0]))

    def read(self, indices: np.ndarray) -> np.ndarray:
        return np.asarray(self._fields[indices])


def _held(members: Collection) -> Collection:
    """Read small files at once. Each reading may have to unpack all the steps of its file."""
    if sum(math.prod(stack.shape) for stack in members.stacks) > _MAX_HELD_SAMPLES:
        return members
    return replace(members, stacks=[s if s.threadsafe else _Held(s) for s in members.stacks])


def _to_measure(members: Collection, name: str) -> Collection:
    try:
        return other_array(members, name)
    except AtlasError as error:
        raise AtlasError(str(error).replace("Set array to", "Set measure to")) from None


def every_series(members: Columns) -> list[np.ndarray]:
    """Return the rows of each series in order of time, and then each other member's by itself."""
    series = series_of(members)
    alone = np.setdiff1d(np.arange(len(members["MemberId"])), np.concatenate([[], *series]))
    return [*series, *alone[:, np.newaxis]]


def steps_of(collection: Collection, settings: TrackSettings, mask_value: float | Auto) -> Steps:
    each_series = every_series(collection.columns)
    members = collection.take(order := np.concatenate(each_series))
    others = {name: _to_measure(members, name) for name in settings.measure}
    held = _held(members)
    lengths = np.array([*map(len, each_series)])
    series, ranges = np.repeat(np.arange(len(lengths)), lengths), np.full(len(lengths), np.nan)
    keeps_outliers = False
    if (in_time := lengths > 1).any():
        sampled = survey(held, lengths[in_time], mask_value, settings)
        ranges[in_time], keeps_outliers = sampled
    mask_value = np.nan if keeps_outliers else mask_value
    kinds = np.array(KINDS[settings.kind])

    def parts_of(batch: slice, given: np.ndarray) -> Iterator[_Part]:
        fields, fills, extremes = prepared(given, mask_value)
        thresholds = thresholds_for(ranges[series[batch]], fields, extremes, settings)
        known = {"thresholds": thresholds, "fills": fills, "checksums": checksums_of(given)}
        for own, domain in _domains(members, batch):
            features, regions = [], []
            for field, both in zip(
                domain.closed(fields[own]), thresholds[own].tolist(), strict=True
            ):
                found = features_in(field, domain, kinds, with_noise(both, settings))
                features.append(found.features)
                regions += [(found.regions.copy(), found.shares.copy())] if others else []
            counts, joined = np.array([*map(len, features)]), _joined(features)
            # The last extremum dies only at the other end of the range.
            spans = np.ptp(extremes[own], axis=1).repeat(counts)
            np.minimum(joined["persistence"], spans, out=joined["persistence"])
            by_step = {name: column[own] for name, column in known.items()} | {"counts": counts}
            rows = slice(batch.start + own.start, batch.start + own.stop)
            yield _Part(rows, domain, by_step, joined, regions)

    by_step, features, places, measures, total = [], [], [], [], 0
    for _, parts in held.map(lambda *batch: [*parts_of(*batch)], "Finding features"):
        for part in parts:
            by_step.append(part.by_step)
            features.append(part.features)
            places.append(_places(part))
            measures.append(_measures(part, others))
            if (total := total + len(part.features)) > MAX_FEATURES:
                raise AtlasError(f"There are over {MAX_FEATURES:,} features. Raise the threshold.")
    each = stacked(by_step)
    _report_fills(each["fills"])
    return Steps(
        members,
        series,
        each["thresholds"],
        each["counts"],
        _joined(features),
        **stacked(places),
        measures=stacked(measures),
        field_units={name: other.stacks[0].units for name, other in others.items()},
        keeps_outliers=keeps_outliers,
        fingerprint=fingerprint_of(each["checksums"][np.argsort(order)]),
    )


def _joined(features: list[np.ndarray]) -> np.ndarray:
    # As bytes, because NumPy takes long to match the fields of records.
    return np.frombuffer(bytearray().join(part.view(np.uint8).data for part in features), FEATURE)


def _domains(members: Collection, batch: slice) -> Iterator[tuple[slice, Domain]]:
    """Cut a batch into runs of members that lie in one place."""
    keys = [
        (members.stacks[stack].geometry(index), corner.tobytes())
        for stack, index, corner, _ in members.windows[batch].tolist()
    ]
    starts = [k for k in range(len(keys)) if not k or keys[k] != keys[k - 1]]
    for start, stop in zip(starts, [*starts[1:], len(keys)], strict=True):
        yield slice(start, stop), domain_of(members.geometry(batch.start + start))


def _places(part: _Part) -> Columns:
    world, places = part.domain.world, part.features["place"]
    centres = world.from_space(places[:, :3])
    centres[:, 2] += places[:, 3]
    return {"centres": centres, "peaks": part.domain.coordinates(part.features["peak"])}


def _measures(part: _Part, others: dict[str, Collection]) -> Columns:
    """Return the mean, extremes and integral of other arrays. Their holes count as their mean."""
    if not others:
        return {}
    counts = part.features["count"]
    samples, sizes = map(np.concatenate, zip(*part.regions, strict=True))
    step = np.repeat(np.arange(len(part.regions)), [len(own) for own, _ in part.regions])
    starts, measures = np.cumsum(counts) - counts, {}
    for name, other in others.items():
        fields = part.domain.closed(with_holes(other.read(part.rows), AUTO))
        values = fields.reshape(len(fields), -1)[step, samples].astype(float)
        weights = np.add.reduceat(np.where(np.isnan(values), 0, sizes), starts)
        total = np.add.reduceat(np.nan_to_num(values) * sizes, starts)
        measures[f"{name}_mean"] = mean = total / np.where(weights, weights, np.nan)
        measures[f"{name}_min"] = np.fmin.reduceat(values, starts)
        measures[f"{name}_max"] = np.fmax.reduceat(values, starts)
        measures[f"{name}_integral"] = mean * part.features["size"]
    return measures


def _report_fills(fills: np.ndarray) -> None:
    if len(found := fills[np.isfinite(fills)]):
        log.warning(
            f"In {len(found):,} of {len(fills):,} members, a value such as {found[0]:.6g} lies far"
            " outside all others, and is left out as a fill value. To keep it, set mask_value to a"
            " value that does not occur."
        )
