"""The features of all members, found in batches and linked from step to step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.cells import MAXIMUM, MINIMUM, features_of
from morse_atlas.core.features.linking import link
from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.features.thresholds import noise_of, prepared, thresholds_for
from morse_atlas.core.features.world import sample_sizes
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.ranges import samples_of
from morse_atlas.core.time.series import rows_by, series_of

MAX_FEATURES = 20_000_000  # Of all steps together.

_SAMPLED_STEPS = 16
_MEDIAN_SAMPLES = 4096
_KINDS = {"minima": [MINIMUM], "maxima": [MAXIMUM], "both": [MAXIMUM, MINIMUM]}


@dataclass(frozen=True, eq=False)
class Steps:
    """Members in order of series and time. A member that belongs to no series is one by itself.

    series: each one's number. thresholds: (step, 2), the lower and the upper one.
    features: of all steps, one after the other. counts: how many each step has.
    """

    members: Collection
    series: np.ndarray
    thresholds: np.ndarray
    features: np.ndarray
    counts: np.ndarray

    @cached_property
    def _grids(self) -> tuple[list[Geometry], np.ndarray]:
        """The distinct geometries, and each step's number among them."""
        members = self.members
        numbers: dict[tuple, int] = {}
        keys = [
            (members.stacks[stack].geometry(index), corner.tobytes(), size.tobytes())
            for stack, index, corner, size in members.windows.tolist()
        ]
        own = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        return [*map(members.geometry, np.unique(own, return_index=True)[1])], own

    def by_geometry(self, steps: np.ndarray) -> Iterator[tuple[Geometry, np.ndarray]]:
        """For some steps, each geometry with the places of those that have it."""
        geometries, own = self._grids
        for chosen in rows_by(own[steps]) if len(steps) else ():
            yield geometries[own[steps[chosen[0]]]], chosen


def wraps_of(geometry: Geometry) -> np.ndarray:
    """Whether the domain is periodic along z, y and x."""
    return np.array([False, *geometry.periodic][-3:])


def features_in(
    field: np.ndarray, geometry: Geometry, kind: str, threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    """What `features_of` gives for a prepared field. Sizes are in samples on an even grid."""
    wraps, sizes = _grid_of(geometry)
    is_closed = (
        all(geometry.periodic)
        and np.isfinite(sample := samples_of(field[np.newaxis], _MEDIAN_SAMPLES)).any()
    )
    median = float(np.nanmedian(sample)) if is_closed else np.nan
    return features_of(field, wraps, np.array(_KINDS[kind]), threshold, median, sizes)


@lru_cache(4)
def _grid_of(geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    sizes = sample_sizes(geometry)
    return wraps_of(geometry), sizes.ravel() if sizes.ndim else np.empty(0)


def steps_of(collection: Collection, settings: TrackSettings) -> Steps:
    in_time = series_of(collection.columns)
    alone = np.setdiff1d(np.arange(len(collection)), np.concatenate([[], *in_time]))
    members = collection.take(np.concatenate([*in_time, alone]))
    lengths = np.append([*map(len, in_time)], np.ones(len(alone))).astype(int)
    series = np.repeat(np.arange(len(lengths)), lengths)
    thresholds = np.full((len(members), 2), np.nan)
    if in_time:
        thresholds[: len(members) - len(alone)] = _series_thresholds(
            members, lengths[: len(in_time)], settings
        )

    def join(step: int, before: tuple, after: tuple) -> None:
        if series[step - 1] == series[step] and before[2].shape == after[2].shape:
            periods = wraps_of(after[2]) * [1, *after[2].shape][-3:]
            link(before[0], before[1], after[0], after[1], periods)

    def of_batch(rows: slice, given: np.ndarray) -> tuple[list[np.ndarray], tuple, tuple]:
        (fields, extremes), own = prepared(given, settings), thresholds[rows]
        if (is_alone := np.isnan(own[:, 0])).any():
            upper = thresholds_for(_scales(fields, extremes), settings)[1]
            own[is_alone] = upper[is_alone, np.newaxis]
        found: list[np.ndarray] = []
        first: tuple = ()
        last: tuple = ()
        for step, field, (low, high) in zip(
            range(rows.start, rows.stop), fields, extremes.tolist(), strict=True
        ):
            geometry = members.geometry(step)
            features, cells = features_in(field, geometry, settings.kind, thresholds[step, 0])
            np.minimum(features["persistence"], high - low, out=features["persistence"])
            if found:
                join(step, last, (features, cells, geometry))
            found.append(features)
            last = features, cells, geometry
            first = first or last
        return found, first, last

    parts, total = [], 0
    earlier: tuple = ()
    for rows, (found, first, last) in members.map(of_batch, "Following features"):
        if earlier:
            join(rows.start, earlier, first)
        earlier, total = last, total + sum(map(len, found))
        parts += found
        if total > MAX_FEATURES:
            raise AtlasError(f"There are over {MAX_FEATURES:,} features. Raise the threshold.")
    features = np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)
    return Steps(members, series, thresholds, features, np.array([*map(len, parts)]))


def _scales(fields: np.ndarray, extremes: np.ndarray) -> np.ndarray:
    """Each field's range, its noise and its round-off."""
    round_off = np.finfo(fields.dtype).eps * np.abs(extremes).max(axis=1)
    return np.nan_to_num([np.ptp(extremes, axis=1), noise_of(fields), round_off])


def _series_thresholds(
    members: Collection, lengths: np.ndarray, settings: TrackSettings
) -> np.ndarray:
    """(step, 2), from the greatest range and noise in some evenly spread steps of each series."""
    starts = np.cumsum(lengths) - lengths
    spread = starts[:, np.newaxis] + np.outer(lengths - 1, np.linspace(0, 1, _SAMPLED_STEPS))
    rows = np.unique(np.rint(spread).astype(int))
    batches = members.take(rows).map(
        lambda _, given: _scales(*prepared(given, settings)), "Measuring ranges"
    )
    scales = np.maximum.reduceat(
        np.hstack([part for _, part in batches]), np.searchsorted(rows, starts), axis=1
    )
    return np.column_stack(thresholds_for(scales, settings)).repeat(lengths, axis=0)
