"""A map with all that lies behind it, gathered for Latent Inspector."""

from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkMultiBlockDataSet, vtkPolyData

from morse_atlas.core.analysis.clusters import cluster_columns
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.pipeline.steps import encoder_of
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import take_rows
from morse_atlas.figures.gallery import Exhibit, caption, gallery
from morse_atlas.figures.settings import InspectorSettings
from morse_atlas.figures.thumbnails import thumbnails
from morse_atlas.filters.convert import (
    add_columns,
    to_cells,
    to_geometry,
    to_image,
    to_lines,
    to_points,
    to_table,
)
from morse_atlas.filters.members import to_blocks
from morse_atlas.filters.picking import picked_rows, spread, typical_rows
from morse_atlas.filters.records import attached
from morse_atlas.filters.results import map_from
from morse_atlas.filters.selections import selected_rows


class Inspection:
    images: np.ndarray

    def __init__(self, scatter: Any, stack: Any, settings: InspectorSettings) -> None:
        whole = map_from(scatter, stack)
        self.drawn, self.positions, self.latents = whole.arcs, whole.positions, whole.latents
        self.images, self.image_rows = (
            whole.arcs.pixels,
            whole.arcs.rows_of(whole.columns["MemberId"]),
        )
        self.columns = whole.columns.with_measures(cluster_columns(self.latents, settings.clusters))
        self.decoder = None
        if attached(scatter, Latents) is None:
            log.info("No latents came with the map, so clusters are found from its positions.")
        else:
            try:
                self.decoder = encoder_of(whole.provenance)
            except AtlasError as error:
                log.info(f"The gallery goes without reconstructions. {error}")
        drawn_with = whole.arcs.provenance.of("arcs")
        threshold = drawn_with.get("threshold")
        self.threshold = threshold if isinstance(threshold, float | int) else None
        self.arcs = drawn_with.get("arcs", "descending")
        self.thumbnails = self._thumbnails(settings.thumbnails)
        self.points = to_points(self.positions, self.columns)

    def outputs(self, selection: Any, settings: InspectorSettings) -> list[vtkDataObject]:
        selected = selected_rows(selection, self.positions, self.columns)
        rows, heading = picked_rows(self.columns, self.positions, self.latents, selected, settings)
        shown = spread(rows, settings.gallery_size)
        if len(shown) < len(rows):
            heading += f": {len(shown)} of {len(rows):,}"
        fields = self._fields_of(shown)
        sheet = gallery(heading if len(rows) else f"{heading}: none", self._exhibits(shown, fields))
        return [
            to_image("Colours", sheet[np.newaxis]),
            self.thumbnails,
            self._marks(shown),
            self.points,
            to_table(take_rows(self.columns, typical_rows(self.columns))),
            to_table(take_rows(self.columns, rows)),
            to_blocks(fields, range(len(shown))) if fields else vtkMultiBlockDataSet(),
        ]

    def _fields_of(self, rows: np.ndarray) -> Collection | None:
        """Read once, for both the gallery and the blocks."""
        if self.drawn.fields is None or not len(rows):
            return None
        try:
            members = self.drawn.fields_of(self.columns["MemberId"][rows])
        except AtlasError as error:
            log.warning(f"The gallery goes without the fields. {error}")
            return None
        read = [np.array(members.field(row)) for row in range(len(rows))]
        return Collection.from_arrays(read).with_columns(take_rows(self.columns, rows))

    def _exhibits(self, rows: np.ndarray, fields: Collection | None) -> list[Exhibit]:
        redrawn: Any = [None] * len(rows)
        if self.decoder and self.decoder.can_decode and len(rows):
            redrawn = self.decoder.decode(
                self.latents[rows], (self.images.shape[-2], self.images.shape[-1])
            )
        return [
            Exhibit(
                caption(self.columns, row),
                self.images[self.image_rows[row]],
                fields.field(k) if fields else None,
                redrawn[k],
                self.threshold,
                self.arcs,
            )
            for k, row in enumerate(rows)
        ]

    def _thumbnails(self, most: int) -> vtkPolyData:
        quads, colours, rows = thumbnails(self.positions, self.images, self.image_rows, most)
        geometry = to_geometry(quads.reshape(-1, 3))
        geometry.SetPolys(to_cells(np.arange(4 * len(quads)), np.full(len(quads), 4)))
        ids = self.columns["MemberId"][rows]
        add_columns(geometry.GetCellData(), {"Colours": colours, "MemberId": ids})
        return geometry

    def _marks(self, rows: np.ndarray) -> vtkPolyData:
        reach = np.ptp(self.positions, axis=0).max() or 1.0
        angles = np.linspace(0, 2 * np.pi, 25)
        ring = reach * np.column_stack(
            [np.cos(angles) / 90, np.sin(angles) / 90, [0.05] * len(angles)]
        )
        centres = np.pad(self.positions[rows], ((0, 0), (0, 3 - self.positions.shape[1])))
        corners = (centres[:, np.newaxis] + ring).reshape(-1, 3)
        return to_lines(corners, list(np.arange(len(corners)).reshape(-1, len(angles))))
