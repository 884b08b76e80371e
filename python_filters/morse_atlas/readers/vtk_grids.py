"""The arrays of VTK's images, rectilinear grids and structured grids, as labelled variables."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkDataSet, vtkDataSetAttributes

from morse_atlas.core.fields.geometry import Geometry, curved_layers, flat_layers
from morse_atlas.core.fields.labelled import Axis, Key, Variable, Variables
from morse_atlas.core.tables import Columns
from morse_atlas.readers.vtk_data import columns_of, components_axis, dimensions_of, points_of

_CELLS = "The field is cell data; each cell is taken as one sample."
_TURNED = "ParaView's TIFF reader puts a picture upside down; its arcs are drawn upright."


def coordinates_of(grid: vtkDataSet) -> list[np.ndarray]:
    """Along x, y and z; an image's are relative to its origin."""
    if grid.IsA("vtkRectilinearGrid"):
        arrays = grid.GetXCoordinates(), grid.GetYCoordinates(), grid.GetZCoordinates()
        return [np.zeros(1) if a is None else vtk_to_numpy(a).astype(float) for a in arrays]
    extent = grid.GetExtent()
    return [
        np.arange(extent[2 * k], extent[2 * k + 1] + 1) * (step or 1.0)
        for k, step in enumerate(grid.GetSpacing())
    ]


def grid_variables(grid: vtkDataSet, on_cells: bool, upside_down: bool) -> Variables:
    columns = columns_of(grid.GetCellData() if on_cells else grid.GetPointData())
    size = np.maximum(dimensions_of(grid) - on_cells, 1).tolist()
    count = size[0] * size[1] * size[2]
    columns = {n: v for n, v in columns.items() if v.dtype.kind != "U" and len(v) == count}
    if not columns:
        return {}
    # A plane keeps the order of its two axes: XZ and YZ have z upwards. A volume is cut along z.
    x, y, z = sorted(range(3), key=lambda axis: size[axis] == 1)
    axes = Axis(size[z]), Axis(size[y], kind="y"), Axis(size[x], kind="x")
    shape = size[z], size[y], size[x], -1
    geometries, hidden = _geometries(grid, on_cells, [z, y, x]), _hidden(grid, on_cells)
    return {
        name: Variable(
            (*axes, components_axis(values)),
            partial(
                _read, values.reshape(shape), None if hidden is None else hidden.reshape(shape)
            ),
            geometries=geometries,
            is_upside_down=upside_down,
            remark=_TURNED if upside_down else _CELLS if on_cells else "",
        )
        for name, values in columns.items()
    }


def _read(values: np.ndarray, hidden: np.ndarray | None, keys: Sequence[Key]) -> list[np.ndarray]:
    if hidden is None:
        return [values[key] for key in keys]
    nan = np.array(np.nan, np.result_type(values.dtype, np.float32), ndmin=4)
    return [np.where(hidden[key[:3]], nan, values[key]) for key in keys]


def _between(values: np.ndarray, axes: Sequence[int], combine: np.ufunc) -> np.ndarray:
    """Combine each two neighbours along these axes, unless there is only one."""
    for axis in axes:
        if values.shape[axis] > 1:
            values = combine(np.delete(values, -1, axis), np.delete(values, 0, axis))
    return values


def _geometries(grid: vtkDataSet, on_cells: bool, zyx: list[int]) -> Sequence[Geometry]:
    if grid.IsA("vtkStructuredGrid"):
        nodes = points_of(grid).reshape(*dimensions_of(grid)[::-1], 3)
        if on_cells:
            corners = 2 ** np.count_nonzero(dimensions_of(grid) > 1)
            nodes = _between(nodes.astype(float), range(3), np.add) / corners
        return curved_layers(nodes.transpose(*(2 - axis for axis in zyx), 3))
    along = coordinates_of(grid)
    if on_cells:
        along = [(c[1:] + c[:-1]) / 2 if len(c) > 1 else c for c in along]
    if grid.IsA("vtkRectilinearGrid"):
        return flat_layers([along[axis] for axis in zyx], directions=np.eye(3)[zyx])
    directions = np.reshape(grid.GetDirectionMatrix().GetData(), (3, 3)).T
    return flat_layers([along[axis] for axis in zyx], grid.GetOrigin(), directions[zyx])


def _blanked(arrays: Columns, flag: int) -> np.ndarray | None:
    """What VTK marks as hidden, or a probe found outside its source."""
    marks = [arrays["vtkGhostType"] & flag != 0] if "vtkGhostType" in arrays else []
    marks += [arrays["vtkValidPointMask"] == 0] if "vtkValidPointMask" in arrays else []
    return np.any(marks, axis=0) if np.any(marks) else None


def _hidden(grid: vtkDataSet, on_cells: bool) -> np.ndarray | None:
    """A cell is hidden with any of its points, and a point with all of its cells."""
    points = _blanked(columns_of(grid.GetPointData()), vtkDataSetAttributes.HIDDENPOINT)
    cells = _blanked(columns_of(grid.GetCellData()), vtkDataSetAttributes.HIDDENCELL)
    own, other = (cells, points) if on_cells else (points, cells)
    if other is None:
        return own
    size = dimensions_of(grid)[::-1]
    if on_cells:
        other = _between(other.reshape(size), range(3), np.logical_or)
    else:
        rims = [(int(count > 1),) * 2 for count in size]
        other = np.pad(other.reshape(np.maximum(size - 1, 1)), rims, "edge")
        other = _between(other, range(3), np.logical_and)
    return other.ravel() if own is None else own | other.ravel()
