"""VTK data objects as arrays. Files and filters share this; it is imported only with VTK."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import (
    vtkCompositeDataSet,
    vtkDataObject,
    vtkDataSet,
    vtkFieldData,
    vtkTable,
)

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.variables import Variable, VariableStack
from morse_atlas.core.tables import Columns
from morse_atlas.readers.vtk_records import OWN_PREFIX

# Field data that marks a grid whose first row is the top of the picture.
UPSIDE_DOWN = f"{OWN_PREFIX}UpsideDown"
_FROM_TIFF_READER = "Tiff Scalars"


def leaves(data: vtkDataObject, keep_empty: bool = False) -> Iterator[tuple[str, Any]]:
    """The data sets inside any nesting of blocks, with their names."""
    if not data.IsA("vtkCompositeDataSet"):
        yield "", data
        return
    walk = data.NewIterator()
    walk.InitTraversal()
    while not walk.IsDoneWithTraversal():
        leaf = walk.GetCurrentDataObject()
        named = walk.HasCurrentMetaData() and walk.GetCurrentMetaData()
        if keep_empty or leaf.IsA("vtkTable") or leaf.GetNumberOfPoints():
            yield (named and named.Get(vtkCompositeDataSet.NAME())) or "", leaf
        walk.GoToNextItem()


def columns_of(arrays: vtkFieldData) -> Columns:
    """Point, cell, row or field data. Numbers are shared with VTK, not copied."""
    columns = {}
    for array in map(arrays.GetAbstractArray, range(arrays.GetNumberOfArrays())):
        name = array.GetName() or ""
        if name.startswith(OWN_PREFIX):
            continue
        if array.IsA("vtkStringArray"):
            columns[name] = np.array([*map(array.GetValue, range(array.GetNumberOfValues()))], str)
        elif array.IsA("vtkDataArray") and not array.IsA("vtkBitArray"):
            columns[name] = vtk_to_numpy(array)
    return columns


def rows_of(data: vtkTable | vtkDataSet) -> Columns:
    """A table's columns, or a data set's point arrays."""
    return columns_of(data.GetRowData() if data.IsA("vtkTable") else data.GetPointData())


def points_of(data: vtkDataSet) -> np.ndarray:
    if data.IsA("vtkPointSet") and data.GetNumberOfPoints():
        return vtk_to_numpy(data.GetPoints().GetData())
    return np.array([*map(data.GetPoint, range(data.GetNumberOfPoints()))]).reshape(-1, 3)


def dimensions_of(grid: vtkDataSet) -> np.ndarray:
    return np.diff(np.reshape(grid.GetExtent(), (3, 2))).ravel() + 1


def is_grid(data: vtkDataObject) -> bool:
    return any(map(data.IsA, ("vtkImageData", "vtkRectilinearGrid", "vtkStructuredGrid")))


def _axis(grid: vtkDataSet, axis: int) -> np.ndarray:
    if grid.IsA("vtkRectilinearGrid"):
        return vtk_to_numpy(getattr(grid, f"Get{'XYZ'[axis]}Coordinates")()).astype(np.float64)
    spacing = grid.GetSpacing()[axis] if grid.IsA("vtkImageData") else 1
    return np.arange(dimensions_of(grid)[axis]) * (spacing or 1.0)


def _hidden(columns: Columns, on_cells: bool) -> np.ndarray | None:
    """Samples that VTK marks as blanked, or that a probe found outside its source."""
    if "vtkValidPointMask" in columns:
        return columns["vtkValidPointMask"] == 0
    if "vtkGhostType" in columns:
        return columns["vtkGhostType"] & (32 if on_cells else 2) != 0
    return None


def _grid_variables(grid: vtkDataSet, on_cells: bool) -> dict[str, Variable]:
    size = dimensions_of(grid)
    # A plane keeps the order of its two axes: XZ and YZ have z upwards. A volume is cut along z.
    x, y = np.argsort(size == 1, kind="stable")[:2]
    axes = _axis(grid, y), _axis(grid, x)
    remark = "A curved grid is drawn as a plain one." if grid.IsA("vtkStructuredGrid") else ""
    if on_cells:
        size = np.maximum(size - 1, 1)
        axes = (axes[0][1:] + axes[0][:-1]) / 2, (axes[1][1:] + axes[1][:-1]) / 2
        remark = "The field is cell data; each cell is taken as one sample."
    shape = int(size.prod() // max(size[x] * size[y], 1)), int(size[y]), int(size[x])
    columns = columns_of(grid.GetCellData() if on_cells else grid.GetPointData())
    hidden = _hidden(columns, on_cells)

    def variable(name: str, values: np.ndarray) -> Variable:
        components = values.shape[1] if values.ndim > 1 else 1
        is_picture = values.dtype in (np.uint8, np.uint16) and components <= 4
        fields = values.reshape(*shape, components)
        order = [x, y, 3 - x - y] if components == 3 and not is_picture else slice(None)

        def read(indices: np.ndarray) -> np.ndarray:
            taken = fields[indices][..., order]
            if hidden is None:
                return taken
            holes = np.broadcast_to(hidden.reshape(*shape, 1)[indices], taken.shape)
            return np.ma.masked_array(taken, holes)

        plain = Variable(shape, read, components, axes, is_picture=is_picture, remark=remark)
        if name != _FROM_TIFF_READER:
            return plain
        turned = "ParaView's TIFF reader puts a picture upside down; it is turned upright here."
        return replace(plain, axes=(axes[0][::-1], axes[1]), remark=turned)

    return {
        name: variable(name, values)
        for name, values in columns.items()
        if values.dtype.kind != "U" and len(values) == np.prod(shape)
    }


def grid_stack(grid: vtkDataObject, settings: FieldSettings, use_active: bool) -> VariableStack:
    if not is_grid(grid):
        raise AtlasError(
            f"A {grid.GetClassName()} is not a grid. Use Resample To Image first, or give Arc"
            " Rasterizer the 1-Separatrices of TTK's Morse-Smale Complex."
        )
    if not grid.GetNumberOfPoints():
        raise AtlasError("The grid is empty. Check its reader or file.")
    on_points, on_cells = _grid_variables(grid, False), _grid_variables(grid, True)
    has_own = any(not name.startswith("vtk") for name in on_points)
    variables = on_points if has_own and not settings.array else on_cells | on_points
    active = grid.GetPointData().GetScalars()
    return VariableStack(
        variables, settings, active.GetName() if use_active and active is not None else ""
    )


def block_columns(name: str, number: int, block: vtkDataSet, alone: bool) -> dict[str, Any]:
    """What is known of one block: where it stands, and field data with a single value."""
    own = columns_of(block.GetFieldData())
    known = {key: value[0] for key, value in own.items() if value.shape == (1,)}
    if "MemberId" in known:
        return known
    return {} if alone else {"Block": number} | ({"BlockName": name} if name else {})
