"""Stacks of arc images in their VTK form: members follow each other along z, and field data
holds the columns.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from morse_atlas.core.arcs.levels import as_pixels
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.members import MemberTable
from morse_atlas.core.tables import numbered
from morse_atlas.readers.vtk_records import recorded_in

if TYPE_CHECKING:
    from morse_atlas.core.arcs.images import ArcImages


def arc_stack_of(data: Any) -> tuple[np.ndarray, MemberTable]:
    """Return a VTK object's images, shaped as `arc_images` returns them, and its members."""
    from morse_atlas.readers.vtk_data import columns_of, dimensions_of

    values = columns_of(data.GetPointData()).get("Arcs") if data.IsA("vtkImageData") else None
    if values is None or not values.size:
        raise AtlasError("The input has no point array 'Arcs'. Connect Arc Rasterizer's Images.")
    used, (width, height, layers) = recorded_in(data)[0].of("arcs"), dimensions_of(data)
    depth = [used["shape"][-3]] if used.get("dimensions") == 3 else []
    (first, rest), (end, more) = (
        divmod(z, max(depth or [1])) for z in np.add(data.GetExtent()[4:], [0, 1])
    )
    if rest or more:
        raise AtlasError(f"Each member has {depth[0]} layers, and the {layers} here cut one apart.")
    images = values.reshape(-1, *depth, height, width, *values.shape[1:])
    images = np.moveaxis(images, -1, 1) if values.ndim > 1 else images
    columns = columns_of(data.GetFieldData())
    count = len(columns.get("MemberId", images))
    # Extract Subset keeps the field data whole, and the extent tells which rows are left.
    rows = slice(None) if count == len(images) else slice(first, end)
    if count != len(images) and data.GetSpacing()[2] != 1:
        rows = slice(0)
    columns = {name: column[rows] for name, column in columns.items() if len(column) == count}
    whole = {name: column for name, column in columns.items() if len(column) == len(images)}
    return images, MemberTable(numbered(whole, len(images)), recorded_in(data)[1])


def arc_images_in(data: Any) -> "ArcImages":
    from morse_atlas.core.arcs.images import ArcImages

    images, columns = arc_stack_of(data)
    dimensions = recorded_in(data)[0].of("arcs").get("dimensions", 2)
    is_single, is_pair = images.ndim == 1 + dimensions, images.shape[1:-dimensions] == (2,)
    is_binary = is_single and (images.dtype.kind != "f" or not np.any(images % 1))
    if not ((is_binary or is_pair) and 0 <= images.min() <= images.max() <= 1):
        raise AtlasError(
            "The array 'Arcs' must hold 0 and 1, or two probabilities for each pixel. Connect Arc"
            " Rasterizer's Images."
        )
    provenance = recorded_in(data)[0].after("arcs", {"shape": images.shape[1:]})
    return ArcImages(as_pixels(images, is_binary), columns, provenance)
