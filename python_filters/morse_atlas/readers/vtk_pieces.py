"""The members of a VTK data object: each block, and the pieces of a field together."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import (
    vtkCompositeDataSet,
    vtkDataObject,
    vtkDataSet,
    vtkDataSetAttributes,
    vtkRectilinearGrid,
    vtkStructuredGrid,
)
from vtkmodules.vtkFiltersCore import vtkAppendFilter

from morse_atlas.core.reporting import log
from morse_atlas.readers.vtk_data import columns_of, dimensions_of, is_grid, leaves, points_of
from morse_atlas.readers.vtk_grids import coordinates_of
from morse_atlas.readers.vtk_meshes import filtered

_OPENFOAM_VOLUME = ("internalMesh", "internal")
_SAME_WITHIN = 1e-3  # Of a step between samples.


def members_of(data: vtkDataObject, from_pvd: bool = False) -> list[tuple[str, Any]]:
    """Data sets with their names. Of an OpenFOAM case, the boundary patches are left out.

    from_pvd: the data are from ParaView's PVD reader, which wraps each piece in a block.
    """
    if from_pvd and data.IsA("vtkMultiBlockDataSet"):
        parts = [*map(data.GetBlock, range(data.GetNumberOfBlocks()))]
        if all(p and p.IsA("vtkMultiBlockDataSet") and p.GetNumberOfBlocks() == 1 for p in parts):
            return [("", member) for member in joined([piece for _, piece in leaves(data)])]
    found = list(_members(data, ""))
    return [member for member in found if member[0] in _OPENFOAM_VOLUME] or found


def _members(data: vtkDataObject, name: str) -> Iterator[tuple[str, Any]]:
    if data.IsA("vtkPartitionedDataSet"):  # So is a vtkMultiPieceDataSet.
        pieces = [piece for _, piece in leaves(data)]
        yield from ((name, member) for member in joined(pieces))
    elif data.IsA("vtkDataObjectTree"):
        walk = data.NewTreeIterator()
        walk.VisitOnlyLeavesOff()
        walk.TraverseSubTreeOff()
        walk.InitTraversal()
        while not walk.IsDoneWithTraversal():
            named = walk.HasCurrentMetaData() and walk.GetCurrentMetaData()
            own = named and named.Get(vtkCompositeDataSet.NAME())
            found = _members(walk.GetCurrentDataObject(), own or "")
            yield from (m for m in found if m[1].IsA("vtkTable") or m[1].GetNumberOfPoints())
            walk.GoToNextItem()
    else:
        yield from ((own or name, leaf) for own, leaf in leaves(data))


def joined(pieces: Sequence[vtkDataSet]) -> Sequence[vtkDataSet]:
    """The one data set that pieces make up. Those that lie on each other stay apart."""
    if len(pieces) < 2 or not all(piece.IsA("vtkDataSet") for piece in pieces):
        return pieces
    if any(_coincide(*pair) for pair in pairwise(pieces)):
        return pieces
    whole = _joined_grid(pieces) if all(map(is_grid, pieces)) else None
    if whole is None:
        appender = vtkAppendFilter()
        appender.MergePointsOn()
        whole = filtered(appender, *pieces)
    whole.GetFieldData().ShallowCopy(pieces[0].GetFieldData())
    log.info(f"{len(pieces)} pieces are joined into one field.")
    return [whole]


def _coincide(a: vtkDataSet, b: vtkDataSet) -> bool:
    """The bounds of a mesh's pieces may well be nested; those of a grid's cannot."""
    if not (is_grid(a) and is_grid(b)):
        return np.array_equal(points_of(a), points_of(b))
    outwards = np.subtract(a.GetBounds(), b.GetBounds()) * np.tile([-1, 1], 3)
    is_nested = np.all(outwards >= 0) or np.all(outwards <= 0)
    return bool(is_nested and (not a.IsA("vtkStructuredGrid") or a.GetExtent() == b.GetExtent()))


def _joined_grid(pieces: Sequence[vtkDataSet]) -> vtkDataSet | None:
    """Pieces of one lattice as one grid, in which whatever they leave out is blanked."""
    if all(piece.IsA("vtkStructuredGrid") for piece in pieces):
        starts = np.array([piece.GetExtent()[::2] for piece in pieces])
        if any(np.array_equal(*pair) for pair in combinations(starts, 2)):
            return None
        starts -= starts.min(axis=0)
        whole = vtkStructuredGrid()
        whole.SetDimensions(*np.add(starts, [*map(dimensions_of, pieces)]).max(axis=0).tolist())
        nodes = _pasted(whole, pieces, starts, [*map(points_of, pieces)], False)
        whole.SetPoints(vtkPoints())
        whole.GetPoints().SetData(numpy_to_vtk(nodes, deep=True))
    elif lattice := _lattice(pieces):
        whole, (along, starts) = vtkRectilinearGrid(), lattice
        whole.SetDimensions(*map(len, along))
        for axis, values in zip("XYZ", along, strict=True):
            getattr(whole, f"Set{axis}Coordinates")(numpy_to_vtk(values, deep=True))
    else:
        return None
    for kind, hidden in enumerate(
        (vtkDataSetAttributes.HIDDENPOINT, vtkDataSetAttributes.HIDDENCELL)
    ):
        tables = [columns_of(piece.GetAttributes(kind)) for piece in pieces]
        for piece, table in zip(pieces, tables, strict=True):
            table.setdefault("vtkGhostType", np.zeros(piece.GetNumberOfElements(kind), np.uint8))
        ghosts = [table["vtkGhostType"] for table in tables]
        for name in (name for name in tables[0] if all(name in table for table in tables)):
            if tables[0][name].dtype.kind != "U":
                parts, fill = [t[name] for t in tables], hidden if name == "vtkGhostType" else 0
                array = numpy_to_vtk(
                    _pasted(whole, pieces, starts, parts, kind, ghosts, fill), True
                )
                array.SetName(name)
                whole.GetAttributes(kind).AddArray(array)
        if (active := pieces[0].GetAttributes(kind).GetScalars()) is not None:
            whole.GetAttributes(kind).SetActiveScalars(active.GetName())
    return whole


def _lattice(pieces: Sequence[vtkDataSet]) -> tuple[list[np.ndarray], np.ndarray] | None:
    """The coordinates of all the pieces along x, y and z, and where each piece starts in them."""
    own = []
    for piece in pieces:
        is_image = piece.IsA("vtkImageData")
        if piece.IsA("vtkStructuredGrid") or (
            is_image and not piece.GetDirectionMatrix().IsIdentity()
        ):
            return None
        origin = piece.GetOrigin() if is_image else (0, 0, 0)
        own.append([c + at for c, at in zip(coordinates_of(piece), origin, strict=True)])
    along, starts = [], []
    for parts in zip(*own, strict=True):
        near = _SAME_WITHIN * min((np.diff(p).min() for p in parts if len(p) > 1), default=0)
        values = np.unique(np.concatenate(parts))
        along.append(values[np.diff(values, prepend=-np.inf) > near])
        places = [np.searchsorted(along[-1], part - near) for part in parts]
        if any(np.any(np.diff(place) != 1) for place in places):
            return None
        starts.append([place[0] for place in places])
    return along, np.transpose(starts)


def _pasted(
    whole: vtkDataSet,
    pieces: Sequence[vtkDataSet],
    starts: np.ndarray,
    parts: Sequence[np.ndarray],
    on_cells: int,
    ghosts: Sequence[np.ndarray] = (),
    fill: int = 0,
) -> np.ndarray:
    """One array from those of the pieces. A ghost is only a copy of another piece's sample."""

    def shape(grid: vtkDataSet) -> np.ndarray:
        return np.maximum(dimensions_of(grid) - on_cells, 1)[::-1]

    pasted = np.full((*shape(whole), parts[0][0].size), fill, parts[0].dtype)
    for k, (piece, start, part) in enumerate(zip(pieces, starts[:, ::-1], parts, strict=True)):
        size = shape(piece)
        is_own = (
            (ghosts[k] & vtkDataSetAttributes.DUPLICATEPOINT == 0).reshape(*size, 1)
            if ghosts
            else True
        )
        np.copyto(
            pasted[tuple(map(slice, start, start + size))], part.reshape(*size, -1), where=is_own
        )
    return pasted.reshape(-1, pasted.shape[-1])
