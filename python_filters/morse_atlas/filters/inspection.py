"""A map with all that lies behind it, gathered for Latent Inspector."""

from dataclasses import replace
from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkMultiBlockDataSet, vtkPolyData

from morse_atlas.core.models.latents import Latents
from morse_atlas.core.reporting import log
from morse_atlas.figures.members import Members
from morse_atlas.figures.picking import Pick, typical_rows
from morse_atlas.figures.settings import InspectorSettings
from morse_atlas.figures.style import pixels_of
from morse_atlas.figures.thumbnails import placed, reach_of
from morse_atlas.filters.complexes import to_complexes
from morse_atlas.filters.convert import to_picture, to_points, to_table
from morse_atlas.filters.map_marks import ring_radius, to_rings, to_thumbnails
from morse_atlas.filters.members import to_blocks
from morse_atlas.filters.records import attached
from morse_atlas.filters.results import map_from


class Inspection:
    """Holds what does not depend on the pick, so that the pick is quick to change."""

    def __init__(self, scatter: Any, stack: Any, settings: InspectorSettings) -> None:
        has_latents = attached(scatter, Latents) is not None
        if not has_latents:
            log.info("No latents came with the map, so clusters are found from its positions.")
        self.members = Members(map_from(scatter, stack), settings.clusters, has_latents)
        self.columns, self.positions = self.members.columns, self.members.map.positions
        self._thumbnails = self._drawn_thumbnails(settings.thumbnails)
        self._points = to_points(self.positions, self.columns)
        self._asked: tuple[object, ...] = ()

    def outputs(self, pick: Pick, settings: InspectorSettings, hint: str) -> list[vtkDataObject]:
        """Only the sheet is drawn again when the gallery's view changes its size."""
        pick = replace(pick, heading=pick.heading + hint)
        asked = pick.heading, pick.rows.tobytes(), replace(settings, sheet_size=(16, 16))
        if asked != self._asked:
            self._figure, self._others = self.members.gallery(pick), self._data(pick, settings)
            self._asked = asked
        width, height = settings.sheet_size
        self._figure.set_dpi(settings.dpi)
        return [to_picture(pixels_of(self._figure, width, height)), *self._others]

    def _data(self, pick: Pick, settings: InspectorSettings) -> list[vtkDataObject]:
        if fields := self.members.fields(pick.shown):
            fields = fields.with_columns(self.columns.take(pick.shown))
        return [
            self._thumbnails,
            self._marks(pick, settings),
            self._points,
            to_table(self.columns.take(typical_rows(self.columns))),
            to_table(self.columns.take(pick.rows)),
            to_blocks(fields, range(len(fields))) if fields else vtkMultiBlockDataSet(),
            *to_complexes(fields, self.members.arcs.provenance),
        ]

    def _drawn_thumbnails(self, most: int) -> vtkPolyData:
        first = np.zeros(1, int)
        (sample,) = self.members.portraits(first)
        placement = placed(self.positions, sample.shown_aspect, most)
        portraits = self.members.portraits(placement.rows)
        return to_thumbnails(placement, portraits, self.positions, self.columns["MemberId"])

    def _marks(self, pick: Pick, settings: InspectorSettings) -> vtkPolyData:
        """Wide rings lie over the points. Those of many members lie under them, to hide none."""
        is_shown, lift = np.isin(pick.rows, pick.shown), reach_of(self.positions) / 200
        centres, ids = self.positions[pick.rows], self.columns["MemberId"][pick.rows]
        radii = np.where(is_shown, ring_radius(self.positions, 6.5), ring_radius(self.positions, 1))
        lifts = np.where(is_shown, 10 * lift, -lift)
        if settings.pick == "lens":  # Its widget has the palette's colour, which may be white.
            centres = np.vstack([centres, settings.lens_center[: centres.shape[1]]])
            radii, lifts = np.append(radii, settings.lens_radius), np.append(lifts, 10 * lift)
            ids = np.append(ids.astype(int), -1)
        return to_rings(centres, radii, lifts, ids)
