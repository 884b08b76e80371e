"""One member's arc image, on that member."""

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkMultiBlockDataSet

from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.arcs.levels import as_images
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.tables import rows_with_ids
from morse_atlas.figures.portraits import Portrait
from morse_atlas.filters.members import on_member


def to_preview(arcs: ArcImages) -> vtkMultiBlockDataSet:
    blocks, geometry = vtkMultiBlockDataSet(), Geometry.plain(*arcs.space)
    if min(arcs.space) < 2:
        return blocks
    if arcs.fields is not None:
        geometry = arcs.fields.geometry(
            rows_with_ids(arcs.fields.columns["MemberId"], arcs.columns["MemberId"][:1])[0]
        )
    (image,) = as_images(arcs.pixels[:1])
    flat = image.reshape(-1, 1, np.prod(arcs.space))
    colours = np.rint(255 * Portrait(flat[0] if arcs.is_binary else flat).on_paper(flat)).astype(
        np.uint8
    )
    arrays = {
        "Colours": colours.reshape(*arcs.space, 3),
        "Arcs": image if arcs.is_binary else np.moveaxis(image, 0, -1),
    }
    blocks.SetBlock(0, on_member(geometry, arrays, arcs.is_binary))
    return blocks
