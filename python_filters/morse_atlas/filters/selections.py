"""Which members a ParaView selection means."""

from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkSelection, vtkSelectionNode
from vtkmodules.vtkFiltersExtraction import vtkExtractSelection

from morse_atlas.core.tables import Columns
from morse_atlas.filters.convert import to_points, to_table
from morse_atlas.readers.vtk_data import leaves, rows_of


class HeldSelection:
    """A selection means the members that it first held, wherever a new map puts them."""

    def __init__(self) -> None:
        self._made_at, self._ids = 0, np.empty(0, int)

    def rows(self, selection: vtkSelection | None, columns: Columns) -> np.ndarray:
        if (made_at := 0 if selection is None else selection.GetMTime()) != self._made_at:
            zeros = np.zeros(len(columns["MemberId"]))
            positions = np.column_stack([columns.get(axis, zeros) for axis in "XYZ"])
            self._made_at, self._ids = made_at, selected_ids(selection, positions, columns)
        return np.flatnonzero(np.isin(columns["MemberId"], self._ids))


def selected_ids(
    selection: vtkSelection | None, positions: np.ndarray, columns: Columns, by: str = "MemberId"
) -> np.ndarray:
    """Rows, points and their vertex cells are numbered alike, so a selection of any will do."""
    if selection is None or not selection.GetNumberOfNodes():
        return np.empty(0, int)
    of_rows = selection.GetNode(0).GetFieldType() == vtkSelectionNode.ROW
    extract: Any = vtkExtractSelection()
    extract.SetInputDataObject(0, to_table(columns) if of_rows else to_points(positions, columns))
    extract.SetInputDataObject(1, selection)
    extract.Update()
    found = [rows_of(part).get(by, ()) for _, part in leaves(extract.GetOutputDataObject(0))]
    return np.unique(np.concatenate([[], *found])).astype(int)
