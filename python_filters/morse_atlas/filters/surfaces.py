"""What a view draws of a member's field."""

import json
from typing import TYPE_CHECKING, Any

from vtkmodules.vtkCommonDataModel import vtkDataSet, vtkMultiBlockDataSet

from morse_atlas.filters.base import Output

if TYPE_CHECKING:
    from morse_atlas.figures.looks import FieldKey

KEY = "MorseAtlasFieldKey"  # The field data that says how to colour an output.

SURFACES = Output(
    "Surfaces",
    "vtkMultiBlockDataSet",
    "What a view draws of that field: itself if it is flat, or else its outline and isosurfaces.",
    coloured_by="Field",
)

_LEVELS = 0.15, 0.5  # Of the way from a volume's median to its highest and lowest values.


def keyed(blocks: vtkMultiBlockDataSet, key: "FieldKey | None") -> vtkMultiBlockDataSet:
    """Tell the views of these blocks which range and which title their usual colours have."""
    import numpy as np

    from morse_atlas.filters.convert import to_array

    if key:
        array = to_array(KEY, np.array([json.dumps(key)]))
        array.GetInformation().Set(array.GUI_HIDE(), 1)
        blocks.GetFieldData().AddArray(array)
    return blocks


def to_surfaces(member: vtkDataSet | None) -> vtkMultiBlockDataSet:
    """Return a flat member itself, or a volume's isosurfaces and outline, with its field data."""
    import numpy as np
    from vtkmodules.vtkFiltersCore import vtkContourFilter
    from vtkmodules.vtkFiltersModeling import vtkOutlineFilter

    from morse_atlas.readers.vtk_data import columns_of

    blocks = vtkMultiBlockDataSet()
    if member is None or member.GetCell(0).GetCellDimension() < 3:
        blocks.SetBlock(0, member)
        return blocks
    values = columns_of(member.GetPointData())["Field"]
    low, middle, high = np.nanquantile(values[:: values.size // 100_000 | 1], [0.002, 0.5, 0.998])
    reach = max(high - middle, middle - low)
    levels = [middle + sign * share * reach for share in _LEVELS for sign in (1, -1)]
    contours: Any = vtkContourFilter()
    for number, level in enumerate(level for level in levels if low < level < high):
        contours.SetValue(number, level)
    for number, algorithm in enumerate((contours, vtkOutlineFilter())):
        algorithm.SetInputDataObject(member)
        algorithm.Update()
        blocks.SetBlock(number, algorithm.GetOutputDataObject(0))
    blocks.GetBlock(0).GetFieldData().ShallowCopy(member.GetFieldData())
    return blocks
