"""Members made ready for drawing: masked, and with the scale of the field that each is from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.anomalies import masked_once
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.fill_values import (
    constant_regions,
    exact_floats,
    masked,
    without_fill_values,
)
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.ranges import extremes_of, full_ranges, robust_ranges
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import log, progress, progress_to
from morse_atlas.core.threads import threaded_map

Result = TypeVar("Result")

_CROP_SAMPLES = 2**19  # In one batch.
_MAX_CROPS = 64
_MAX_UNSHIFTED_INTEGER = 2**40


@dataclass(frozen=True)
class Batch:
    """Members of one size.

    given: their values as they were read. fields: the same as floats, with every hole as NaN.
    low, scale: thresholds are in units of (field - low) / scale.
    span: features are counted at a share of this. It is the whole field's range, or the shared.
    fills: the fill value that was found and masked, or NaN.
    constants: the value of a large constant region that was not masked, or NaN.
    extremes: each member's lowest and highest value, if they have been found on the way.
    """

    given: np.ndarray
    fields: np.ndarray
    low: np.ndarray
    scale: np.ndarray
    span: np.ndarray
    fills: np.ndarray
    constants: np.ndarray
    extremes: np.ndarray | None = None
    geometries: tuple[Geometry, ...] = ()

    @property
    def ranges(self) -> np.ndarray:
        return full_ranges(self.fields) if self.extremes is None else np.ptp(self.extremes, axis=1)

    @property
    def periodic(self) -> np.ndarray:
        return np.array([geometry.periodic for geometry in self.geometries], bool)


def _prepared(settings: ArcSettings, mask: float | Auto, _rows: slice, given: np.ndarray) -> Batch:
    """Whole fields as they were read, with their holes masked and their scales."""
    batch = _with_own_scales(settings, mask, given)
    if settings.scale == "member" or settings.threshold != AUTO or settings.shared_range == AUTO:
        return batch
    shared = np.full(len(given), settings.shared_range)
    return replace(batch, scale=shared, span=shared)


def with_shared_range(collection: Collection, settings: ArcSettings) -> ArcSettings:
    """With that range found, if it is needed. All members are read for it."""
    if settings.scale == "member" or settings.threshold != AUTO or settings.shared_range != AUTO:
        return settings
    collection, mask = masked_once(collection, settings.mask_value)
    batches = collection.uncropped()[0].map(
        lambda _, given: np.nan_to_num(_with_own_scales(settings, mask, given).scale).max(),
        "Measuring ranges",
    )
    widest = float(max(scale for _, scale in batches)) or 1.0
    log.info(f"All members share the range of the widest, {widest:.4g}.")
    return replace(settings, shared_range=widest)


def _with_own_scales(settings: ArcSettings, mask: float | Auto, given: np.ndarray) -> Batch:
    count = len(given)
    low, scale, (fills, constants) = np.zeros(count), np.ones(count), np.full((2, count), np.nan)
    fields = given if mask == AUTO else masked(given, mask)
    if settings.is_binary:
        fields = exact_floats(fields)
        if settings.relative_threshold != AUTO:
            scale = full_ranges(fields)
        return Batch(given, fields, low, scale, scale, fills, constants)
    # Shifted integers would hide a fill value, but huge ones need the shift.
    fields = exact_floats(
        fields, fields.dtype.kind in "iu" and np.abs(fields).min() < _MAX_UNSHIFTED_INTEGER
    )
    if mask == AUTO:
        fields, fills, extremes = without_fill_values(fields)
        constants = constant_regions(fields)
    else:
        extremes = extremes_of(fields)
    low, scale = robust_ranges(fields, extremes)
    span = np.fmax(np.ptp(extremes, axis=1), scale)  # The scale lies above round-off.
    return Batch(given, fields, low, scale, span, fills, constants, extremes)


def _cut(whole: Batch, sources: np.ndarray, boxes: list[tuple[slice, ...]]) -> Batch:
    places = [(source, *box) for source, box in zip(sources.tolist(), boxes, strict=True)]
    fields = np.stack([whole.fields[place] for place in places])
    given = fields if whole.given is whole.fields else np.stack([whole.given[p] for p in places])
    known = whole.low, whole.scale, whole.span, whole.fills, whole.constants
    return Batch(given, fields, *(values[sources] for values in known))


def _crops(
    collection: Collection, settings: ArcSettings, mask: float | Auto
) -> Iterator[tuple[np.ndarray, Batch, np.ndarray]]:
    """Rows of one size, their whole fields, and which of those each is from. All are read once."""
    uncropped, sources = collection.uncropped()
    order = np.argsort(sources, kind="stable")
    starts = np.searchsorted(sources[order], np.arange(len(uncropped) + 1))
    batches = uncropped.map(partial(_prepared, settings, mask), "Reading fields")
    while True:
        with progress_to(None):
            if (found := next(batches, None)) is None:
                return
        batch, whole = found
        rows = order[starts[batch.start] : starts[batch.stop]]
        sizes = collection.windows["size"][rows]
        for size in np.unique(sizes, axis=0):
            alike = rows[(sizes == size).all(axis=1)]
            step = min(max(_CROP_SAMPLES // int(size.prod()), 1), _MAX_CROPS)
            for part in np.split(alike, range(step, len(alike), step)):
                yield part, whole, sources[part] - batch.start


def map_batches(
    collection: Collection, settings: ArcSettings, function: Callable[[Batch], Result], task: str
) -> Iterator[tuple[np.ndarray, Result]]:
    """Apply a function to all members, on all cores. Gives rows, in any order, and their result."""
    collection, mask = masked_once(collection, settings.mask_value)

    def apply(rows: np.ndarray, batch: Batch) -> tuple[np.ndarray, Result]:
        return rows, function(replace(batch, geometries=tuple(map(collection.geometry, rows))))

    def of_whole(rows: slice, fields: np.ndarray) -> tuple[np.ndarray, Result]:
        return apply(np.arange(rows.start, rows.stop), _prepared(settings, mask, rows, fields))

    def of_crops(item: tuple[np.ndarray, Batch, np.ndarray]) -> tuple[np.ndarray, Result]:
        rows, whole, sources = item
        return apply(rows, _cut(whole, sources, collection.boxes(rows)))

    if collection.is_whole or settings.threshold != AUTO:
        yield from (result for _, result in collection.map(of_whole, task))
        return
    done = 0
    for rows, result in threaded_map(of_crops, _crops(collection, settings, mask)):
        progress(task, done := done + len(rows), len(collection))
        yield rows, result
