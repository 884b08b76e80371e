"""VTK data objects as arrays. Files and filters share this; it is imported only with VTK."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import (
    vtkCompositeDataSet,
    vtkDataObject,
    vtkDataSet,
    vtkDataSetAttributes,
)

from morse_atlas.core.tables import Columns
from morse_atlas.readers.vtk_records import OWN_PREFIX

# Field data that marks a grid whose y counts downwards, and one of longitudes and latitudes.
UPSIDE_DOWN, IN_DEGREES = f"{OWN_PREFIX}UpsideDown", f"{OWN_PREFIX}InDegrees"
Marks = vtkDataSetAttributes
_FROM_TIFF_READER = "Tiff Scalars"


def leaves(data: vtkDataObject, keep_empty: bool = False) -> Iterator[tuple[str, Any]]:
    """Yield the data sets inside any nesting of blocks, with their names."""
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


def columns_of(arrays: Any) -> Columns:
    """Return point, cell, row or field data. Numbers are shared with VTK, not copied."""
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


def named(name: str, values: np.ndarray) -> Any:
    (array := numpy_to_vtk(values, deep=True)).SetName(name)
    return array


def rows_of(data: vtkDataObject) -> Columns:
    """Return a table's columns, or a data set's point arrays."""
    return columns_of(data.GetRowData() if data.IsA("vtkTable") else data.GetPointData())


def points_of(data: vtkDataSet) -> np.ndarray:
    if data.IsA("vtkPointSet") and data.GetNumberOfPoints():
        return vtk_to_numpy(data.GetPoints().GetData())
    return np.array([*map(data.GetPoint, range(data.GetNumberOfPoints()))]).reshape(-1, 3)


def dimensions_of(grid: vtkDataSet) -> np.ndarray:
    return np.diff(np.reshape(grid.GetExtent(), (3, 2))).ravel() + 1


def is_grid(data: vtkDataObject) -> bool:
    return any(map(data.IsA, ("vtkImageData", "vtkRectilinearGrid", "vtkStructuredGrid")))


def is_upside_down(data: vtkDataSet) -> bool:
    """ParaView's TIFF reader puts a picture's top row at the lowest y."""
    is_marked = data.GetFieldData().HasArray(UPSIDE_DOWN)
    return bool(is_marked or data.GetPointData().HasArray(_FROM_TIFF_READER))


def marked(arrays: vtkDataSetAttributes, flag: int) -> np.ndarray | None:
    """Return the points or cells that have a ghost flag; None if there are none."""
    ghosts = arrays.GetArray("vtkGhostType")
    found = None if ghosts is None else vtk_to_numpy(ghosts) & flag != 0
    return found if found is not None and found.any() else None


def values_of(data: vtkDataSet, name: str, on_cells: bool, carried: Any) -> np.ndarray:
    """Return an array as (sample, component), with NaN where it is blanked or was not probed.

    carried: brings marks over from the points to the cells, or back. A cell is hidden with any of
    its points, and a point with all of its cells.
    """
    values = columns_of(data.GetAttributes(int(on_cells)))[name]
    values, nan = values.reshape(len(values), -1), np.full(1, np.nan, np.float32)
    for kind, flag in enumerate((Marks.HIDDENPOINT, Marks.HIDDENCELL)):
        valid = (arrays := data.GetAttributes(kind)).GetArray("vtkValidPointMask")
        for mark in marked(arrays, flag), None if valid is None else vtk_to_numpy(valid) == 0:
            if mark is not None and mark.any():
                hidden = mark if kind == on_cells else carried(data, on_cells, mark)
                values = np.where(hidden.reshape(-1, 1), nan, values)
    return values


def units_of(data: vtkDataSet, name: str, on_cells: bool) -> str:
    array = data.GetAttributes(int(on_cells)).GetArray(name)
    return (array.HasInformation() and array.GetInformation().Get(array.UNITS_LABEL())) or ""


def stored_time(data: vtkDataObject) -> dict[str, float]:
    """Return the column Time, from field data as ParaView, OpenFOAM and VisIt write it."""
    arrays = [data.GetFieldData().GetArray(name) for name in ("TimeValue", "TIME")]
    times = [a.GetComponent(0, 0) for a in arrays if a is not None and a.GetNumberOfValues() == 1]
    return {"Time": times[0]} if times else {}


def block_columns(name: str, number: int, block: vtkDataSet, alone: bool) -> dict[str, Any]:
    """Return what is known of one block: where it stands, and field data with a single value."""
    own = columns_of(block.GetFieldData())
    known = {key: value[0] for key, value in own.items() if value.shape == (1,)}
    if "MemberId" in known:
        return known
    place = {} if alone else {"Block": number} | ({"BlockName": name} if name else {})
    return place | stored_time(block)
