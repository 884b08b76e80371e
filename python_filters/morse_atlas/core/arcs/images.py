"""Arc images of a whole collection."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from morse_atlas.core.arcs.batches import Batch, map_batches
from morse_atlas.core.arcs.grid import draw_binary, lifetimes_of
from morse_atlas.core.arcs.levels import as_images
from morse_atlas.core.arcs.probability import BAND, draw_probabilities, working_fields
from morse_atlas.core.arcs.ranges import extremes_of
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.shapes import automatic_shape
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.checksums import checksums_of
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.members import MemberTable
from morse_atlas.core.parameters import AUTO, takes
from morse_atlas.core.provenance import Provenance, fingerprint_of
from morse_atlas.core.reporting import log, progress_to
from morse_atlas.core.tables import Columns, gathered, rows_with_ids

MAX_PIXELS = 2**33
_SATURATED = 0.5
_CURVE_MEMBERS = 32
_CURVE_SAMPLES = 2**21


@dataclass(frozen=True, eq=False)
class ArcImages:
    """The second result of the pipeline: an image of each member's Morse complex.

    pixels: the images as bytes; see `levels`.
    fields: what they were drawn from, if that is at hand. It may hold more members.
    checksums: of each member's field as it was then.
    """

    pixels: np.ndarray
    columns: MemberTable
    provenance: Provenance = field(default_factory=Provenance)
    fields: Collection | None = None
    checksums: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.pixels)

    @property
    def images(self) -> np.ndarray:
        return as_images(self.pixels)

    @property
    def made_from(self) -> Collection | None:
        return self.fields

    def rows_of(self, member_ids: np.ndarray) -> np.ndarray:
        return rows_with_ids(self.columns["MemberId"], member_ids)

    def fields_of(self, member_ids: np.ndarray) -> Collection:
        """Some members' fields. It is an error if they are no longer what was drawn."""
        if self.fields is None:
            raise AtlasError("The fields behind these arc images are not at hand.")
        members = self.fields.take(rows_with_ids(self.fields.columns["MemberId"], member_ids))
        if self.checksums is not None:
            with progress_to(None):
                now = members.fingerprint
            if now != fingerprint_of(self.checksums[self.rows_of(member_ids)]):
                raise AtlasError("The input has changed since its arcs were drawn. Map it again.")
        return members


def _sizes(collection: Collection, settings: ArcSettings) -> dict[str, Any]:
    if settings.resolution != AUTO:
        return {}
    keeps_shape = not (settings.is_binary or settings.resolution_y)
    rows, columns = automatic_shape(collection) if keeps_shape else settings.image_shape
    return {"resolution": columns, "resolution_y": rows * (rows != columns)}


def resolved(collection: Collection, settings: ArcSettings) -> ArcSettings:
    """The settings with each choice made that depends on the whole collection. Nothing is read."""
    settings = replace(settings, **_sizes(collection, settings))
    rows, columns = settings.image_shape
    if len(collection) * rows * columns > MAX_PIXELS:
        raise AtlasError(
            f"{len(collection):,} images of {columns} x {rows} are over the limit of"
            f" {MAX_PIXELS:,} pixels. Lower the resolution, or use fewer members."
        )
    return settings


def draw_members(collection: Collection, settings: ArcSettings) -> Columns:
    """With resolved settings, each member's "pixels", its "checksums" and its measures.

    A member's rows do not depend on the other members, so parts can be drawn anywhere.
    """

    def draw(batch: Batch) -> Columns:
        if settings.is_binary:
            pixels, cells = draw_binary(
                batch.fields,
                batch.scale * settings.set_threshold,
                settings.image_shape,
                settings.arcs,
            )
        else:
            pixels, cells = draw_probabilities(batch, settings.image_shape)
        ranges = np.ptp(extremes_of(batch.fields, False), axis=1)
        return {
            "pixels": pixels,
            "checksums": checksums_of(batch.given),
            "Cells": np.where(np.isnan(ranges), 0, cells),
            "Range": ranges,
            "MaskedValue": batch.cliffs,
        }

    return gathered(map_batches(collection, settings, draw, "Drawing arcs"), len(collection))


def assembled(drawn: Columns, collection: Collection, settings: ArcSettings) -> ArcImages:
    """The result, from what `draw_members` gave for all members. Reports what needs a look."""
    measures = dict(drawn)
    pixels, checksums = measures.pop("pixels"), measures.pop("checksums")
    if empty := np.count_nonzero(measures["Cells"] == 0):
        measures["NoData"] = (measures["Cells"] == 0).astype(np.uint8)
        log.warning(
            f"{empty:,} members hold only NaN. Their images are blank and their NoData is 1."
        )
    _report_cliffs(measures)
    provenance = Provenance(collection.provenance.steps, fingerprint_of(checksums))
    used = settings.as_dict() | {"shape": pixels.shape[1:]}
    columns = collection.columns.with_measures(measures)
    arcs = ArcImages(pixels, columns, provenance.after("arcs", used), collection, checksums)
    if settings.is_binary:
        _review(arcs, settings)
    return arcs


def _report_cliffs(measures: Columns) -> None:
    """The column MaskedValue stays only if it says something."""
    found = measures["MaskedValue"][np.isfinite(measures["MaskedValue"])]
    if not found.size:
        del measures["MaskedValue"]
        return
    log.warning(
        f"In {found.size:,} members, a constant region of value {found[0]:g} meets the data at a"
        " cliff, and is left out as a wall or a fill value. Set the mask value to say so outright,"
        " or to a value that does not occur to keep the region."
    )


def _review(arcs: ArcImages, settings: ArcSettings) -> None:
    """Warn of a threshold that spoils binary images."""
    lit, cells = np.count_nonzero(arcs.pixels) / arcs.pixels.size, arcs.columns["Cells"]
    ranges = arcs.columns["Range"][arcs.columns["Range"] > 0]
    if not ranges.size:
        return
    threshold = settings.set_threshold
    usual = BAND[1] * (1.0 if settings.threshold == AUTO else float(np.median(ranges)))
    # The ring around the last cell stays at any threshold.
    if cells.max() <= 1 and threshold > usual:
        state, better = "nearly blank", usual
    elif lit > _SATURATED and cells.max() > 1:
        state, better = "saturated", max(usual, 2 * threshold)
    else:
        return
    log.warning(
        f"At threshold {threshold:g} the images are {state}: {lit:.1%} of the pixels are"
        f" lit. Try {better:.2g}, or auto."
    )


def persistence_curve(collection: Collection, settings: ArcSettings) -> Columns:
    """How many persistence pairs a member keeps at each threshold, as the mean of a sample.

    Threshold: in the field's units if the threshold is, and else a share of the range.
    Pairs: of minima and of maxima. InUse: the same where the images take them, and else NaN.
    """
    settings = replace(settings, **_sizes(collection, settings))
    size = np.mean(collection.windows["height"].astype(float) * collection.windows["width"])
    count = min(max(int(_CURVE_SAMPLES / size), 2), _CURVE_MEMBERS, len(collection))
    sample = collection.take(np.sort(np.random.default_rng(0).permutation(len(collection))[:count]))

    def lifetimes(batch: Batch) -> np.ndarray:
        if settings.is_binary:
            fields, scales = [*batch.fields], batch.scale
        else:
            fields, scales = working_fields(batch, settings.image_shape), np.ones(len(batch.fields))
        return np.concatenate([lifetimes_of(f) / s for f, s in zip(fields, scales, strict=True)])

    found = np.sort(
        np.concatenate(
            [part for _, part in map_batches(sample, settings, lifetimes, "Counting pairs")]
        )
    )
    found = found[(found > 0) & (found < np.inf)]
    if not found.size:
        return {}
    low, high = (settings.set_threshold,) * 2 if settings.is_binary else BAND
    thresholds = np.geomspace(found[-1] / 1e4, 1.1 * found[-1], 97)
    thresholds = np.union1d(thresholds, [low, high] if low else [])
    pairs = (found.size - np.searchsorted(found, thresholds)) / count
    in_use = np.where((low <= thresholds) & (thresholds <= high), pairs, np.nan)
    return {"Threshold": thresholds, "Pairs": pairs, "InUse": in_use}


def rasterize(collection: Collection, settings: ArcSettings) -> ArcImages:
    settings = resolved(collection, settings)
    return assembled(draw_members(collection, settings), collection, settings)


@takes(ArcSettings)
def arc_images(fields: Any, **options: Any) -> np.ndarray:
    """Draw the Morse complex of each field: (member, y, x) in, 0 or 1 as uint8 out.

    `fields` is an array, a list of 2D arrays of any sizes, or what `read_fields` returns.
    NaN and masked values are holes in the domain.
    """
    return rasterize(Collection.from_arrays(fields), ArcSettings(**options)).images
