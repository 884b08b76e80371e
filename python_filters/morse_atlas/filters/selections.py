"""Which members a ParaView selection means."""

from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkSelection, vtkSelectionNode
from vtkmodules.vtkFiltersExtraction import vtkExtractSelection

from morse_atlas.core.tables import Columns
from morse_atlas.filters.convert import to_points, to_table
from morse_atlas.readers.vtk_data import leaves, rows_of


def selected_ids(
    selection: vtkSelection | None, positions: np.ndarray, columns: Columns
) -> np.ndarray:
    """Rows, points and their vertex cells are numbered alike, so a selection of any will do."""
    if selection is None or not selection.GetNumberOfNodes():
        return np.empty(0, int)
    of_rows = selection.GetNode(0).GetFieldType() == vtkSelectionNode.ROW
    extract: Any = vtkExtractSelection()
    extract.SetInputDataObject(0, to_table(columns) if of_rows else to_points(positions, columns))
    extract.SetInputDataObject(1, selection)
    extract.Update()
    found = [
        rows_of(part).get("MemberId", ()) for _, part in leaves(extract.GetOutputDataObject(0))
    ]
    return np.unique(np.concatenate([[], *found])).astype(int)
