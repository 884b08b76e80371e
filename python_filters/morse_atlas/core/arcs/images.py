"""Arc images of a whole collection."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from morse_atlas.core.arcs.grid import draw_fields
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.threshold import choose_threshold, least_lit
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.parameters import AUTO, takes
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns

MAX_PIXELS = 2**33
_SATURATED = 0.5


@dataclass(frozen=True)
class ArcImages:
    """cells: per member, its number of Morse cells; 0 if it holds no number at all."""

    images: np.ndarray
    cells: np.ndarray
    threshold: float
    curve: Columns

    @property
    def columns(self) -> Columns:
        flags = {} if self.cells.all() else {"NoData": (self.cells == 0).astype(np.uint8)}
        return {"Cells": self.cells} | flags


def threshold_for(collection: Collection, settings: ArcSettings) -> tuple[float, Columns]:
    """The threshold to draw at and, if it is automatic, the curve that it was chosen from."""
    rows, columns = settings.image_shape
    if len(collection) * rows * columns > MAX_PIXELS:
        raise AtlasError(
            f"{len(collection):,} images of {columns} x {rows} are over the limit of"
            f" {MAX_PIXELS:,} pixels. Lower the resolution, or use fewer members."
        )
    if settings.threshold != AUTO:
        return settings.threshold, {}
    choice = choose_threshold(collection, settings)
    log.info(f"The automatic threshold is {choice.threshold:g}: {choice.reason}.")
    return choice.threshold, choice.curve


def draw_collection(
    collection: Collection, settings: ArcSettings, threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    images = np.empty((len(collection), *settings.image_shape), np.uint8)
    cells = np.empty(len(collection), np.int32)

    def draw(fields: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        thresholds = np.array([threshold], np.float64)
        drawn, counted = draw_fields(fields, thresholds, settings.image_shape, settings.arcs)
        for member in np.flatnonzero(counted == 1):
            counted[member] = np.isfinite(fields[member]).any()
        return drawn[:, 0], counted[:, 0]

    for batch, (drawn, counted) in collection.map(draw, "Drawing arcs"):
        images[batch], cells[batch] = drawn, counted
    return images, cells


def review(arcs: ArcImages, collection: Collection, settings: ArcSettings) -> None:
    """Warn of members without data, and of a threshold set by hand that spoils the images."""
    if empty := np.count_nonzero(arcs.cells == 0):
        log.warning(
            f"{empty:,} members hold only NaN. Their images are blank and their NoData is 1."
        )
    lit = np.count_nonzero(arcs.images) / arcs.images.size
    # The ring around the last cell stays at any threshold.
    is_blank = lit < least_lit(settings.image_shape) or arcs.cells.max() <= 1
    if settings.threshold == AUTO or not (is_blank or lit > _SATURATED):
        return
    better = choose_threshold(collection, settings, most=8).threshold
    if better > arcs.threshold if lit > _SATURATED else better < arcs.threshold:
        state = "saturated" if lit > _SATURATED else "nearly blank"
        log.warning(
            f"At threshold {arcs.threshold:g} the images are {state}: {lit:.1%} of the pixels are"
            f" lit. Try {better:g}, or auto."
        )


def rasterize(collection: Collection, settings: ArcSettings) -> ArcImages:
    threshold, curve = threshold_for(collection, settings)
    arcs = ArcImages(*draw_collection(collection, settings, threshold), threshold, curve)
    review(arcs, collection, settings)
    return arcs


@takes(ArcSettings)
def arc_images(fields: Any, **options: Any) -> np.ndarray:
    """Draw the Morse complex of each field: (member, y, x) in, 0 or 1 as uint8 out.

    `fields` is an array, a list of 2D arrays of any sizes, or what `read_fields` returns.
    NaN and masked values are holes in the domain.
    """
    return rasterize(Collection.from_arrays(fields), ArcSettings(**options)).images
