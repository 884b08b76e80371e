"""The arrays of VTK's images, rectilinear grids and structured grids, as DataArrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkDataSet

from morse_atlas.core.fields.decoding import labelled
from morse_atlas.core.fields.names import components_name
from morse_atlas.core.reporting import log
from morse_atlas.readers import vtk_data
from morse_atlas.readers.vtk_data import dimensions_of, points_of

_SAME_WITHIN = 1e-3  # Of a step between samples.


def on_grid(name: str, values: Any, zyx: Any, placed: Any, **stated: Any) -> xr.DataArray:
    """Label (z, y, x, component). `placed` is as in placement.py, and `stated` of y and x."""
    dims = "Slice", "y", "x", components_name(values)
    axes = zip("zyx", dims, zyx, strict=False)
    along = {axis: xr.Variable(dim, at, stated.get(axis)) for axis, dim, at in axes}
    return labelled(xr.Variable(dims, values, placed), along, name)


def grid_array(pieces: Sequence[vtkDataSet], name: str, on_cells: bool) -> xr.DataArray:
    """Return an array of one grid, or of pieces that make up a `lattice`."""
    grid, (along, starts) = pieces[0], lattice(pieces, on_cells) or ([], [])
    # A plane keeps the order of its two axes: XZ and YZ have z upwards. A volume is cut along z.
    zyx = sorted(range(3), key=lambda axis: len(along[axis]) == 1)[::-1]

    def pasted(parts: Sequence[np.ndarray]) -> np.ndarray:
        shaped = [v.reshape(*_shape(p, on_cells), -1) for p, v in zip(pieces, parts, strict=True)]
        whole = _pasted(pieces, shaped, starts, along, on_cells) if pieces[1:] else shaped[0]
        return whole.transpose(*(2 - axis for axis in zyx), 3)

    values = pasted([vtk_data.values_of(own, name, on_cells, _transferred_marks) for own in pieces])
    if on_cells:
        log.info("The field is cell data; each cell is taken as one sample.")
    if grid.IsA("vtkStructuredGrid"):
        nodes = [points_of(piece).reshape(*_shape(piece, False), 3) for piece in pieces]
        centres = [_between(n.astype(float), lambda a, b: (a + b) / 2) for n in nodes if on_cells]
        return on_grid(name, values, (), {"grid_nodes": pasted(centres or nodes)})
    placed = {"grid_origin": np.zeros(3), "grid_directions": np.eye(3)[zyx]}
    if grid.IsA("vtkImageData") and len(pieces) == 1:
        directions = np.reshape(grid.GetDirectionMatrix().GetData(), (3, 3)).T
        placed = {"grid_origin": grid.GetOrigin(), "grid_directions": directions[zyx]}
    stated = {"y": {"positive": "down"}} if vtk_data.is_upside_down(grid) else {}
    if grid.GetFieldData().HasArray(vtk_data.IN_DEGREES):
        stated = {"y": {"units": "degrees_north"}, "x": {"units": "degrees_east"}}
    return on_grid(name, values, [along[axis] for axis in zyx], placed, **stated)


def _shape(grid: vtkDataSet, on_cells: bool) -> list[int]:
    return [max(size - on_cells, 1) for size in dimensions_of(grid).tolist()[::-1]]


def _coordinates(grid: vtkDataSet, on_cells: bool, is_piece: bool) -> list[np.ndarray]:
    """Return those along x, y and z. A curved grid's are counts; a whole image's start at 0."""
    along = [np.arange(a, b + 1.0) for a, b in np.reshape(grid.GetExtent(), (3, 2))]
    if grid.IsA("vtkRectilinearGrid"):
        arrays = grid.GetXCoordinates(), grid.GetYCoordinates(), grid.GetZCoordinates()
        along = [np.zeros(1) if a is None else vtk_to_numpy(a).astype(float) for a in arrays]
    elif grid.IsA("vtkImageData"):
        steps = zip(along, grid.GetSpacing(), grid.GetOrigin(), strict=True)
        along = [counts * (step or 1) + origin * is_piece for counts, step, origin in steps]
    return [(at[1:] + at[:-1]) / 2 if on_cells and len(at) > 1 else at for at in along]


def lattice(pieces: Sequence[vtkDataSet], on_cells: bool = False) -> tuple[Any, Any] | None:
    """Return all pieces' coordinates along x, y and z and where each starts, unless they clash."""
    own = [_coordinates(piece, on_cells, len(pieces) > 1) for piece in pieces]
    if len(pieces) == 1:
        return own[0], None
    along, starts = [], []
    for parts in zip(*own, strict=True):
        steps, values = np.concatenate([*map(np.diff, parts)]), np.unique(np.concatenate(parts))
        near, widest = (_SAME_WITHIN * steps.min(), steps.max()) if len(steps) else (0, np.inf)
        values = values[np.diff(values, prepend=-np.inf) > near]
        counts = np.append(0, np.maximum(np.rint(np.diff(values) / widest), 1)).cumsum()
        along.append(np.interp(np.arange(counts[-1] + 1), counts, values))  # Gaps get samples too.
        places = [np.searchsorted(along[-1], part - near) for part in parts]
        if any(np.any(np.diff(place) != 1) for place in places):
            return None
        starts.append([place[0] for place in places])
    images = [piece for piece in pieces if piece.IsA("vtkImageData")]
    fit = all(image.GetDirectionMatrix().IsIdentity() for image in images)
    fit &= len({piece.IsA("vtkStructuredGrid") for piece in pieces}) == 1
    corners = np.transpose(starts[::-1])
    return (along, corners) if fit and len(np.unique(corners, axis=0)) == len(pieces) else None


def _pasted(pieces: Any, parts: Any, starts: Any, along: Any, on_cells: bool) -> np.ndarray:
    """Join the pieces' arrays into one. A ghost is only a copy of another piece's sample."""
    whole = np.zeros((*map(len, along[::-1]), parts[0].shape[-1]), np.result_type(*parts))
    is_owned = np.zeros((*whole.shape[:3], 1), bool)
    for piece, part, start in zip(pieces, parts, starts, strict=True):
        ghosts = vtk_data.marked(piece.GetAttributes(int(on_cells)), vtk_data.Marks.DUPLICATEPOINT)
        is_own = True if ghosts is None else ~ghosts.reshape(*part.shape[:3], 1)
        np.copyto(whole[at := tuple(map(slice, start, start + part.shape[:3]))], part, where=is_own)
        is_owned[at] |= is_own
    return whole if is_owned.all() else np.where(is_owned, whole, np.full(1, np.nan, np.float32))


def _between(values: np.ndarray, combine: Any) -> np.ndarray:
    """Combine each two neighbours along z, y and x, unless there is only one."""
    for axis in (axis for axis in range(3) if values.shape[axis] > 1):
        values = combine(np.delete(values, -1, axis), np.delete(values, 0, axis))
    return values


def _transferred_marks(grid: vtkDataSet, to_cells: bool, marks: np.ndarray) -> np.ndarray:
    marks = marks.reshape(_shape(grid, not to_cells))
    rims = [(int(size > 1 and not to_cells),) * 2 for size in _shape(grid, False)]
    return _between(np.pad(marks, rims, "edge"), np.logical_or if to_cells else np.logical_and)
