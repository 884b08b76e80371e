"""The pipeline's results from a filter's input.

Other filters may have dropped rows or added columns on the way, so the values come from the VTK
data. Only what lies behind them comes from the attachment.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.coordinates import coordinates
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.tables import numbered, rows_with_ids
from morse_atlas.filters.records import attached
from morse_atlas.readers.arc_stacks import arc_images_in
from morse_atlas.readers.vtk_data import rows_of
from morse_atlas.readers.vtk_records import recorded_in


def arcs_from(stack: vtkDataObject) -> ArcImages:
    """From Arc Rasterizer's Images, or a stack that was saved from them."""
    arcs, drawn = arc_images_in(stack), attached(stack, ArcImages)
    if (
        drawn is None
        or not np.isin(ids := arcs.columns["MemberId"], drawn.columns["MemberId"]).all()
    ):
        return arcs
    checksums = None if drawn.checksums is None else drawn.checksums[drawn.rows_of(ids)]
    return replace(arcs, fields=drawn.fields, checksums=checksums, subtracted=drawn.subtracted)


def latents_from(table: Any, chosen: Sequence[str] = ()) -> Latents:
    """From Latent Encoder's Latents, or from the chosen columns of any numeric table."""
    if not table.GetNumberOfElements(vtkDataObject.ROW):
        raise AtlasError("The input has no rows. Connect Latent Encoder, or a numeric table.")
    columns, (provenance, roles) = rows_of(table), recorded_in(table)
    vectors = coordinates(columns, chosen)
    members = MemberTable(numbered(columns, len(vectors)), roles).without("Latent")
    return Latents(vectors, members, provenance, attached(table, ArcImages))


def map_from(scatter: Any, stack: vtkDataObject | None = None) -> Map:
    """From Latent Projector's Points or Table. Without latents behind it, positions stand in.

    stack: arc images to take in the place of those upstream.
    """
    columns = {} if scatter.IsA("vtkCompositeDataSet") else rows_of(scatter)
    if not {"MemberId", "X", "Y"} <= columns.keys() or not len(columns["X"]):
        raise AtlasError("The input needs MemberId, X and Y. Connect Latent Projector's Points.")
    provenance, roles = recorded_in(scatter)
    members = MemberTable(columns, roles)
    if latents := attached(scatter, Latents):
        vectors = latents.vectors[rows_with_ids(latents.columns["MemberId"], members["MemberId"])]
    else:
        vectors = np.column_stack([members[axis] for axis in "XYZ" if axis in members])
    arcs = attached(scatter, ArcImages) if stack is None else arcs_from(stack)
    return Map(members, Latents(vectors, members, provenance, arcs), provenance)
