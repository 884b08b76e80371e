"""What a gallery or a thumbnail needs to know of some of a map's members."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from morse_atlas.core.analysis.clusters import cluster_columns
from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.arcs.levels import as_images
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.fill_values import masked
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.members import PLACE
from morse_atlas.core.models.settings import FIELDS
from morse_atlas.core.names import number_text, shortened
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.pipeline.steps import encoder_of
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import is_text
from morse_atlas.figures.colours import cyclic_columns, varies
from morse_atlas.figures.gallery import SEPARATOR, gallery_figure
from morse_atlas.figures.picking import Pick, picked
from morse_atlas.figures.portraits import Portrait
from morse_atlas.figures.projections import field_views, three_views, views_of
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings, PickSettings

if TYPE_CHECKING:
    from morse_atlas.core.models.encoding import Encoder

_MAX_LETTERS = 26


def members_figure(
    scatter: Map, settings: PickSettings, *, size: FigureSettings = USUAL_SIZE
) -> Figure:
    """Draw the members that the settings pick. Naming members is enough to pick them."""
    if settings.pick == "selection" and (settings.member_ids or settings.member):
        settings = replace(settings, pick="ids" if settings.member_ids else "neighbours")
    members = Members(scatter, settings.clusters)
    return members.gallery(members.pick(settings), size=size)


class Members:
    """A map's members, with their clusters, to be picked and shown.

    has_latents: whether the map's vectors are a model's, from which it can redraw the images.
    """

    def __init__(self, scatter: Map, clusters: int | Auto = AUTO, has_latents: bool = True) -> None:
        self.map, self.arcs, self.columns = scatter, scatter.arcs, scatter.columns
        self._has_latents = has_latents
        if clusters != AUTO or not {"Cluster", "Typical"} <= {*self.columns.named("measure")}:
            self.columns = self.columns.with_measures(cluster_columns(scatter.latents, clusters))

    def pick(self, settings: PickSettings, selected: np.ndarray | None = None) -> Pick:
        return picked(self.columns, self.map.positions, self.map.latents, settings, selected)

    def fields(self, rows: np.ndarray) -> Collection | None:
        return fields_behind(self.arcs, self.columns["MemberId"][rows])

    def portraits(self, rows: np.ndarray) -> list[Portrait]:
        return portraits_of(self.arcs, self.columns["MemberId"][rows])

    def gallery(self, pick: Pick, *, size: FigureSettings = USUAL_SIZE) -> Figure:
        portraits = self.portraits(pick.shown)
        if portraits and self._decoder and self._decoder.can_decode:
            redrawn = self._decoder.decode(self.map.latents[pick.shown], self.arcs.image_shape)
            pairs = zip(portraits, redrawn, strict=True)
            portraits = [
                replace(portrait, reconstruction=_flat(image, self.arcs))
                for portrait, image in pairs
            ]
        return gallery_figure(pick.heading, [*map(self.caption, pick.shown)], portraits, size=size)

    def caption(self, row: int) -> str:
        parts = [f"#{self.columns['MemberId'][row]}"]
        for name in self._captioned:
            value = self.columns[name][row].item()
            digits = 2 if self.columns.roles[name] == "measure" else 6
            is_name = isinstance(value, str)
            parts.append(self._short[value] if is_name else f"{name} {number_text(value, digits)}")
        return SEPARATOR.join(filter(None, parts))

    @cached_property
    def _short(self) -> dict[str, str]:
        """Each text in the captions, shortened so that it still differs from the others."""
        columns = [self.columns[name] for name in self._captioned]
        texts = [*{text for c in columns if is_text(c) for text in c.tolist()}]
        return dict(zip(texts, shortened(texts, _MAX_LETTERS), strict=True))

    @cached_property
    def _captioned(self) -> list[str]:
        """The columns that tell members apart, those first that a narrow caption should keep."""
        table = self.columns
        times = ["Date"] if "Date" in table else table.named("time")
        places = [name for name in table.named(*PLACE) if name != "Crop" or "CropX" not in table]
        measures = [*cyclic_columns(table)[:1], "Cluster", "Cells"]
        names = [*table.named("label"), *places, *times, *measures]
        return [name for name in dict.fromkeys(names) if name in table and varies(table[name])]

    @cached_property
    def _decoder(self) -> "Encoder | None":
        try:
            is_encoded = (
                self._has_latents and self.map.provenance.of("latents").get("model") != FIELDS
            )
            return encoder_of(self.map.provenance) if is_encoded else None
        except AtlasError as error:
            log.info(f"The gallery goes without reconstructions. {error}")
            return None


@contextmanager
def _if_at_hand() -> Iterator[None]:
    try:
        yield
    except AtlasError as error:
        log.warning(f"The members are shown without their fields. {error}")


def fields_behind(arcs: ArcImages, ids: np.ndarray) -> Collection | None:
    """Return these members' fields, or None if they are gone or have changed."""
    if arcs.fields is not None and len(ids):
        with _if_at_hand():
            return arcs.fields_of(ids)
    return None


def portraits_of(arcs: ArcImages, ids: np.ndarray) -> list[Portrait]:
    family = arcs.provenance.of("arcs").get("arcs", "descending")
    images = as_images(arcs.pixels[arcs.rows_of(ids)])
    views = views_of(arcs.space) if len(arcs.space) > 2 else ()
    portraits = [Portrait(_flat(image, arcs), family=family, views=views) for image in images]
    if arcs.fields is not None and len(ids):
        with _if_at_hand():
            known = zip(portraits, arcs.values_of(ids), arcs.masked_values(ids), strict=True)
            return [
                _with_field(portrait, masked(field, fill), geometry, arcs.space)
                for portrait, (field, geometry), fill in known
            ]
    return portraits


def _flat(image: np.ndarray, arcs: ArcImages) -> np.ndarray:
    return three_views(image, np.max, 0) if len(arcs.space) > 2 else image


def _with_field(
    portrait: Portrait, field: np.ndarray, geometry: Geometry, space: tuple[int, ...]
) -> Portrait:
    """Both are laid evenly over the domain: binary images, like fields, go by sample numbers."""
    if field.ndim > 2:
        flat = field_views(field, geometry, space, portrait.image.ndim == 2)
        return replace(portrait, field=flat, views=views_of(space, geometry))
    image = portrait.image if portrait.image.ndim == 3 else _evened(portrait.image, geometry)
    return replace(portrait, image=image, field=_evened(field, geometry), aspect=geometry.aspect)


def _evened(values: np.ndarray, geometry: Geometry) -> np.ndarray:
    for axis, coordinates in enumerate(() if geometry.is_even else (geometry.y, geometry.x)):
        steps = np.abs(np.gradient(coordinates))
        if np.ptp(steps) > 0.01 * steps.mean():
            borders = np.append(0, np.cumsum(steps)) / steps.sum()
            count = values.shape[axis]
            centres = (np.arange(2 * count) + 0.5) / (2 * count)
            shares = np.interp(centres, borders, np.linspace(0, 1, len(borders)))
            values = values.take((shares * count).astype(int), axis)
    return values
