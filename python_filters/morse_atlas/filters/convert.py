"""Arrays as VTK data objects. The way back is in readers.vtk_data."""

from collections.abc import Sequence

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import VTK_ID_TYPE, vtkAbstractArray, vtkPoints, vtkStringArray
from vtkmodules.vtkCommonDataModel import (
    vtkCellArray,
    vtkFieldData,
    vtkImageData,
    vtkPolyData,
    vtkTable,
)

from morse_atlas.core.tables import Columns, is_text


def to_array(name: str, values: np.ndarray) -> vtkAbstractArray:
    """Numbers are shared with VTK where their layout allows, and kept alive by it."""
    if is_text(values):
        array = vtkStringArray()
        array.SetNumberOfValues(len(values))
        for row, text in enumerate(values.tolist()):
            array.SetValue(row, text)
    else:
        native = np.uint8 if values.dtype == bool else values.dtype.newbyteorder("=")
        values = np.require(values, native, ["C_CONTIGUOUS", "WRITEABLE"])
        array = numpy_to_vtk(values, deep=not _is_numpys_own(values))
    array.SetName(name)
    return array


def _is_numpys_own(values: object) -> bool:
    """One VTK array must not keep another alive through NumPy: VTK can crash on freeing them."""
    return isinstance(values, np.ndarray) and (values.base is None or _is_numpys_own(values.base))


def add_columns(arrays: vtkFieldData, columns: Columns) -> None:
    for name, values in columns.items():
        arrays.AddArray(to_array(name, np.asarray(values)))


def to_table(columns: Columns) -> vtkTable:
    table = vtkTable()
    add_columns(table.GetRowData(), columns)
    return table


def to_cells(connectivity: np.ndarray, sizes: np.ndarray) -> vtkCellArray:
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    cells = vtkCellArray()
    cells.SetData(*(numpy_to_vtk(ids, True, VTK_ID_TYPE) for ids in (offsets, connectivity)))
    return cells


def to_geometry(positions: np.ndarray, columns: Columns | None = None) -> vtkPolyData:
    """Points without cells, at the first three coordinates of each row."""
    xyz = np.zeros((len(positions), 3))
    xyz[:, : positions.shape[1]] = positions[:, :3]
    points = vtkPoints()
    points.SetData(to_array("Points", xyz))
    geometry = vtkPolyData()
    geometry.SetPoints(points)
    add_columns(geometry.GetPointData(), columns or {})
    return geometry


def to_points(positions: np.ndarray, columns: Columns | None = None) -> vtkPolyData:
    """Points that are drawn and can be selected."""
    geometry = to_geometry(positions, columns)
    geometry.SetVerts(to_cells(np.arange(len(positions)), np.ones(len(positions), int)))
    return geometry


def to_lines(
    positions: np.ndarray, lines: Sequence[np.ndarray], columns: Columns | None = None
) -> vtkPolyData:
    """Polylines, each given as rows of `positions`."""
    geometry = to_geometry(positions, columns)
    if len(lines):
        geometry.SetLines(to_cells(np.concatenate(lines), np.array([*map(len, lines)])))
    return geometry


def to_polylines(lines: Sequence[np.ndarray] | np.ndarray) -> vtkPolyData:
    """Each given as its own (point, coordinate) rows."""
    positions = np.concatenate(lines) if len(lines) else np.empty((0, 3))
    ends = np.cumsum([*map(len, lines)], dtype=int)
    return to_lines(positions, np.split(np.arange(len(positions)), ends)[:-1])


def to_outline(pieces: np.ndarray) -> vtkPolyData:
    """From (piece, corner, coordinate): lines of two corners, or faces of four."""
    geometry, (count, corners, _) = to_geometry(pieces.reshape(-1, 3)), pieces.shape
    cells = to_cells(np.arange(count * corners), np.full(count, corners))
    (geometry.SetLines if corners == 2 else geometry.SetPolys)(cells)
    return geometry


def to_picture(rows_from_the_top: np.ndarray) -> vtkImageData:
    return to_image("Colours", rows_from_the_top[np.newaxis, ::-1])


def to_image(name: str, values: np.ndarray) -> vtkImageData:
    """From (z, y, x) or (z, y, x, component)."""
    image = vtkImageData()
    image.SetDimensions(*values.shape[2::-1])
    image.GetPointData().SetScalars(to_array(name, values.reshape(-1, *values.shape[3:])))
    return image
