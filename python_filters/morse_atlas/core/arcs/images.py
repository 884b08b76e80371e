"""Arc images of a whole collection."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from morse_atlas.core.arcs.grid import draw_fields, exact_floats
from morse_atlas.core.arcs.levels import as_images
from morse_atlas.core.arcs.probability import draw_probabilities
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.shapes import automatic_shape
from morse_atlas.core.arcs.threshold import choose_threshold, least_lit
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


def resolved(collection: Collection, settings: ArcSettings) -> ArcSettings:
    """The settings with each choice made that depends on the whole collection."""
    if settings.resolution == AUTO:
        keeps_shape = not (settings.is_binary or settings.resolution_y)
        rows, columns = automatic_shape(collection) if keeps_shape else settings.image_shape
        settings = replace(settings, resolution=columns, resolution_y=rows * (rows != columns))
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

    def draw(batch: slice, fields: np.ndarray) -> Columns:
        if not settings.is_binary:
            places = [collection.geometry(row) for row in range(batch.start, batch.stop)]
            pixels, cells = draw_probabilities(exact_floats(fields), places, settings.image_shape)
            return {"pixels": pixels, "checksums": checksums_of(fields), "Cells": cells}
        thresholds = np.array([settings.threshold], np.float64)
        drawn, counted = draw_fields(fields, thresholds, settings.image_shape, settings.arcs)
        for member in np.flatnonzero(counted == 1):
            counted[member] = np.isfinite(fields[member]).any()
        return {"pixels": drawn[:, 0], "checksums": checksums_of(fields), "Cells": counted[:, 0]}

    return gathered(collection.map(draw, "Drawing arcs"), len(collection))


def assembled(drawn: Columns, collection: Collection, settings: ArcSettings) -> ArcImages:
    """The result, from what `draw_members` gave for all members. Reports what needs a look."""
    measures = dict(drawn)
    pixels, checksums = measures.pop("pixels"), measures.pop("checksums")
    if empty := np.count_nonzero(measures["Cells"] == 0):
        measures["NoData"] = (measures["Cells"] == 0).astype(np.uint8)
        log.warning(
            f"{empty:,} members hold only NaN. Their images are blank and their NoData is 1."
        )
    provenance = Provenance(collection.provenance.steps, fingerprint_of(checksums))
    used = settings.as_dict() | {"shape": pixels.shape[1:]}
    columns = collection.columns.with_measures(measures)
    arcs = ArcImages(pixels, columns, provenance.after("arcs", used), collection, checksums)
    if settings.is_binary:
        _review(arcs, collection, settings)
    return arcs


def _review(arcs: ArcImages, collection: Collection, settings: ArcSettings) -> None:
    """Warn of a threshold that spoils the images."""
    lit, threshold = np.count_nonzero(arcs.pixels) / arcs.pixels.size, float(settings.threshold)
    # The ring around the last cell stays at any threshold.
    is_blank = lit < least_lit(settings.image_shape) or arcs.columns["Cells"].max() <= 1
    if not (is_blank or lit > _SATURATED):
        return
    better = choose_threshold(collection, settings, most=8).threshold
    if better > threshold if lit > _SATURATED else better < threshold:
        state = "saturated" if lit > _SATURATED else "nearly blank"
        log.warning(
            f"At threshold {threshold:g} the images are {state}: {lit:.1%} of the pixels are"
            f" lit. Try {better:g}, or auto."
        )


def persistence_curve(collection: Collection, settings: ArcSettings) -> Columns:
    """What a sample of the members keeps at each threshold."""
    return choose_threshold(collection, settings).curve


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
