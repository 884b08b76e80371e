"""Anomalies: fields less their mean, or less the mean of their month or phase."""

import math
from dataclasses import replace

import numpy as np

from morse_atlas.core.errors import AtlasError, size_text
from morse_atlas.core.fields.collection import MAX_SAMPLES, Collection, Stack, StandIn
from morse_atlas.core.fields.fill_values import with_holes
from morse_atlas.core.fields.means import Means
from morse_atlas.core.members import MemberTable
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import log
from morse_atlas.core.time.lags import usual_step
from morse_atlas.core.time.periods import period_of
from morse_atlas.core.time.series import series_of

_MAX_PHASES = 128
_SKETCH_SAMPLES = 1024


class _Anomalies(StandIn):
    """places: per field, its part and its phase, which may lie between two of the means."""

    def __init__(
        self, stack: Stack, means: Means, places: np.ndarray, mask_value: float | Auto
    ) -> None:
        super().__init__(stack)
        self.path, self.linked, self.threadsafe = stack.path, stack.linked, stack.threadsafe
        self.source, self._means, self._places, self._mask_value = stack, means, places, mask_value

    def read(self, indices: np.ndarray) -> np.ndarray:
        fields = with_holes(self.source.read(indices), self._mask_value)
        anomalies = np.empty_like(fields)
        for anomaly, field, (part, phase) in zip(
            anomalies, fields, self._places[indices], strict=True
        ):
            own = self._means.fields[int(part)]
            (first, _), *others = _neighbours(phase, len(own))
            mean = own[first]
            for other, weight in others:
                mean = mean + weight * (own[other] - own[first])
            np.subtract(field, mean, out=anomaly, casting="same_kind")
        return anomalies


def _neighbours(phase: float, count: int) -> list[tuple[int, float]]:
    """The one or two means that a phase lies between, each with its weight."""
    below, share = math.floor(phase), float(phase % 1)
    return [(below % count, 1 - share), ((below + 1) % count, share)][: 1 + (share > 0)]


def anomalies_of(
    collection: Collection, means: Means | str, mask_value: float | Auto
) -> Collection:
    """means: stored ones; or "mean" or "cycle", to find them from the collection."""
    whole, _ = collection.uncropped()
    whole = replace(whole, columns=whole.columns.without(*whole.columns.named("crop")))
    shape = whole.sizes[0] if isinstance(means, str) else means.fields.shape[2:]
    if len(
        other := whole.sizes[
            (whole.sizes.shape[1] != len(shape)) or (whole.sizes != shape).any(axis=1)
        ]
    ):
        raise AtlasError(
            f"Mean fields of {size_text(shape)} cannot be subtracted from one of"
            f" {size_text(other.ravel()[: whole.dimensions])}. Bring the fields to one grid."
        )
    if isinstance(means, str):
        means, places = _means_of(whole, means, mask_value)
    else:
        places = _places_among(means, whole, mask_value)
    stacks = [*collection.stacks]
    for own, number in enumerate(np.unique(collection.windows["stack"])):
        rows = slice(*np.searchsorted(whole.windows["stack"], [own, own + 1]))
        (by_index := np.zeros((stacks[number].shape[0], 2)))[whole.windows["index"][rows]] = places[
            rows
        ]
        stacks[number] = _Anomalies(stacks[number], means, by_index, mask_value)
    used = {
        "subtract": "mean" if means.kind == "mean" else "cycle",
        "subtracted": means.fingerprint,
    }
    provenance = collection.provenance.after("fields", used | {"mask_value": mask_value})
    return replace(collection, stacks=stacks, provenance=provenance, subtracted=means)


def masked_once(
    collection: Collection, mask_value: float | Auto
) -> tuple[Collection, float | Auto]:
    """Return the fields, and the mask value that is still to be applied to what they read.

    A mask value means the values as they are stored. So anomalies get it before the subtraction,
    and none after it: NaN masks nothing.
    """
    if collection.subtracted is None:
        return collection, mask_value
    used = collection.provenance.of("fields")
    if mask_value not in (AUTO, used["mask_value"]) and not math.isnan(mask_value):
        stacks = [s.source if isinstance(s, _Anomalies) else s for s in collection.stacks]
        means = collection.subtracted if used.get("subtract_from") else used["subtract"]
        collection = anomalies_of(replace(collection, stacks=stacks), means, mask_value)
    return collection, math.nan


def _part_names(columns: MemberTable) -> np.ndarray:
    names = [
        np.char.add(f"{n} ", columns[n].astype(str)) for n in columns.named("level", "channel")
    ]
    return np.array([*map(", ".join, zip(*names, strict=True))] or [""] * len(columns["MemberId"]))


def _months(columns: MemberTable) -> np.ndarray:
    if "Date" not in columns or not all(columns["Date"]):
        raise AtlasError("Monthly means are subtracted, and some members have no date.")
    return np.array([int(date[1:].split("-")[1]) - 1 for date in columns["Date"].tolist()])


def _means_of(whole: Collection, wanted: str, mask_value: float | Auto) -> tuple[Means, np.ndarray]:
    columns = whole.columns
    parts, numbers, sizes = np.unique(_part_names(columns), return_inverse=True, return_counts=True)
    if sizes.min() == 1:  # The slices of one stack, say. Each would be its own mean.
        parts, numbers = np.array([""]), np.zeros(len(whole), int)
    kind, period, count, phases = "mean", np.nan, 1, np.zeros(len(whole))
    if wanted == "cycle" and "Date" in columns and _repeats_months(columns):
        kind, count, phases = "months", 12, _months(columns)
    elif wanted == "cycle":
        kind, (period, count, phases) = "period", _cycle_of(whole, numbers, mask_value)
    places = np.c_[numbers, phases]
    means = Means(_averaged(whole, places, (len(parts), count), mask_value), kind, parts, period)
    what = {"mean": "field", "months": "of each calendar month"}.get(
        kind, f"of each phase of the period {period:.4g}"
    )
    log.info(f"The mean {what} is subtracted{', for each level and channel' * (len(parts) > 1)}.")
    return means, places


def _repeats_months(columns: MemberTable) -> bool:
    """Whether each month that occurs does so in several years. Else it would be its own mean."""
    months = np.unique(
        [date[: date.index("-", 1) + 3] for date in columns["Date"].tolist() if date]
    )
    return np.unique([month[-2:] for month in months], return_counts=True)[1].min() > 1


def _averaged(
    whole: Collection, places: np.ndarray, counts: tuple[int, int], mask_value: float | Auto
) -> np.ndarray:
    shape = (*counts, *whole.sizes[0].tolist())
    if math.prod(shape) > MAX_SAMPLES:
        raise AtlasError(
            f"{math.prod(counts):,} mean fields of {size_text(shape[2:])} are over the limit of"
            f" {MAX_SAMPLES:,} samples. Use fewer levels or a coarser grid."
        )
    totals, weights, dtype = np.zeros(shape), np.zeros(shape), np.dtype(np.float32)
    for rows, fields in whole.map(
        lambda _, given: with_holes(given, mask_value), "Averaging fields"
    ):
        dtype = np.promote_types(dtype, fields.dtype)
        # One by one, so that the sums do not depend on the batches.
        for field, (part, phase) in zip(fields, places[rows], strict=True):
            is_known = np.isfinite(field)
            values = field if is_known.all() else np.where(is_known, field, 0)
            for number, weight in _neighbours(phase, counts[1]):
                totals[int(part), number] += values if weight == 1 else np.float64(weight) * values
                weights[int(part), number] += is_known if weight == 1 else weight * is_known
    return np.divide(
        totals, weights, out=np.full(shape, np.nan, dtype), where=weights > 0, casting="same_kind"
    )


def _sketches(fields: np.ndarray) -> np.ndarray:
    """A few samples of each field, spread evenly over it."""
    step = max(round((fields[0].size / _SKETCH_SAMPLES) ** (1 / (fields.ndim - 1))), 1)
    return (
        fields[(slice(None), *[slice(None, None, step)] * (fields.ndim - 1))]
        .reshape(len(fields), -1)
        .astype(float)
    )


def _sketches_of(whole: Collection, mask_value: float | Auto) -> np.ndarray:
    batches = whole.map(lambda _, given: _sketches(with_holes(given, mask_value)), "Finding phases")
    return np.concatenate([part for _, part in batches])


def _centred(sketches: np.ndarray) -> np.ndarray:
    return np.ma.masked_invalid(sketches).anom(axis=0).filled(0)


def _phases(
    times: np.ndarray, period: float, sketches: np.ndarray, cycle: np.ndarray
) -> np.ndarray:
    """A series' phases, with the one shift in time at which it fits a sketched cycle best."""
    count = len(cycle)
    phases = (times - times[0]) / period * count
    usual = np.ma.masked_invalid(cycle).mean(axis=0).filled(np.nan)
    own, cycle = np.nan_to_num(sketches - usual), np.nan_to_num(cycle - usual)
    costs = np.square(cycle).sum(axis=1) - 2 * own @ cycle.T
    shifted = (np.rint(phases).astype(int)[:, np.newaxis] + np.arange(count)) % count
    return np.asarray(
        (phases + np.take_along_axis(costs, shifted, axis=1).sum(axis=0).argmin()) % count
    )


def _cycle_of(
    whole: Collection, parts: np.ndarray, mask_value: float | Auto
) -> tuple[float, int, np.ndarray]:
    """The period of the longest series, how many phases it gets, and each member's."""
    series = sorted(series_of(whole.columns), key=len, reverse=True)
    if sum(map(len, series)) < len(whole):
        raise AtlasError(
            "A cycle needs a time for every member. If slices are steps, set slices_are_time."
        )
    sketches, times = _sketches_of(whole, mask_value), whole.columns["Time"].astype(float)
    if np.isnan(period := period_of(_centred(sketches[series[0]]), times[series[0]])):
        raise AtlasError(
            "There is no cycle to subtract: the dates do not cover each month twice, and the"
            " fields have no period. Subtract the mean instead."
        )
    count = min(round(period / usual_step(times[series[0]])), _MAX_PHASES)
    phases, cycles = np.empty(len(whole)), {}
    for rows in series:
        if (part := parts[rows[0]]) not in cycles:
            phases[rows] = (times[rows] - times[rows[0]]) / period * count % count
            nearest = np.abs((phases[rows] - np.c_[:count] + count / 2) % count - count / 2).argmin(
                axis=1
            )
            cycles[part] = sketches[rows[nearest]]
        else:
            phases[rows] = _phases(times[rows], period, sketches[rows], cycles[part])
    return period, count, phases


def _places_among(means: Means, whole: Collection, mask_value: float | Auto) -> np.ndarray:
    names, places = _part_names(whole.columns), np.zeros((len(whole), 2))
    if len(means.parts) > 1:
        if len(unknown := names[~np.isin(names, means.parts)]):
            raise AtlasError(
                f"No mean field is stored for {unknown[0] or 'members without a level'}."
            )
        places[:, 0] = np.searchsorted(means.parts, names)
    if means.kind == "months":
        places[:, 1] = _months(whole.columns)
    elif means.kind == "period":
        sketches, series = _sketches_of(whole, mask_value), series_of(whole.columns)
        times = whole.columns.get("Time", np.zeros(len(whole))).astype(float)
        alone = np.setdiff1d(np.arange(len(whole)), np.concatenate([[], *series]))
        for rows in [*series, *alone[:, np.newaxis]]:
            cycle = _sketches(means.fields[int(places[rows[0], 0])])
            places[rows, 1] = _phases(times[rows], means.period, sketches[rows], cycle)
    for part, phase in np.unique(np.floor(places).astype(int), axis=0):
        if np.isnan(means.fields[part, phase]).all():
            raise AtlasError(f"No mean field is stored for month or phase {phase + 1}.")
    return places
