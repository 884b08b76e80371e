"""Flat meshes, slabs one cell thick and solid meshes, as DataArrays on a grid.

VTK's probe filter samples them. A mesh that is a grid in all but name keeps its own samples.
"""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
import xarray as xr
from vtkmodules import vtkFiltersCore as filters
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkDataSet, vtkGenericCell, vtkImageData
from vtkmodules.vtkFiltersExtraction import vtkExtractCellsByType
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter

from morse_atlas.core.errors import AtlasError, size_text
from morse_atlas.core.fields.decoding import labelled, lazy
from morse_atlas.core.fields.orientation import plane_axes
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.surfaces import Surface, even_axes
from morse_atlas.core.reporting import log
from morse_atlas.readers import vtk_data
from morse_atlas.readers.vtk_data import Marks, marked, points_of
from morse_atlas.readers.vtk_grids import on_grid

_FLAT_WITHIN = 0.02  # Of a surface's size, or of a slab's thickness.
_MERGED_WITHIN = 1e-9
_SAME_WITHIN = 1e-5  # Of the mesh's size: coordinates that lie on one grid line.


def filtered(algorithm: Any, *inputs: vtkDataSet) -> Any:
    for data in inputs:
        algorithm.AddInputDataObject(data)
    algorithm.Update()
    return algorithm.GetOutputDataObject(0)


def _cell_dimensions(mesh: vtkDataSet) -> dict[int, int]:
    """Return the dimension of each type of cell that an unstructured grid has."""
    kinds, cell = vtk_to_numpy(mesh.GetDistinctCellTypesArray()).tolist(), vtkGenericCell()
    return {kind: cell.SetCellType(kind) or cell.GetCellDimension() for kind in kinds}


def dimension_of(data: vtkDataSet) -> int:
    if data.IsA("vtkPolyData"):
        return 2 if data.GetNumberOfPolys() or data.GetNumberOfStrips() else 1
    if vtk_data.is_grid(data):
        return int(np.count_nonzero(vtk_data.dimensions_of(data) > 1))
    return max(_cell_dimensions(data).values(), default=0)


def one_mesh(pieces: Sequence[vtkDataSet]) -> Any:
    """Join pieces into an unstructured grid without boundary, ghost and refined cells."""
    if (highest := dimension_of(pieces[0])) < 2:
        raise AtlasError("It has points or lines, but no faces. Use Delaunay 2D first.")
    copies = [piece.NewInstance() for piece in pieces]
    for copy, piece in zip(copies, pieces, strict=True):
        copy.ShallowCopy(piece)
        copy.AllocatePointGhostArray()  # Only the arrays that all pieces have are joined.
        copy.AllocateCellGhostArray()
    is_one = len(pieces) == 1 and pieces[0].IsA("vtkUnstructuredGrid")
    mesh = copies[0] if is_one else filtered(filters.vtkAppendFilter(), *copies)
    if (is_copy := marked(mesh.GetCellData(), Marks.DUPLICATECELL | Marks.REFINEDCELL)) is not None:
        mesh.GetCellData().AddArray(vtk_data.named("vtkIsCopy", is_copy.astype(float)))
        (keep := filters.vtkThreshold()).SetUpperThreshold(0.5)
        keep.SetInputArrayToProcess(0, 0, 0, mesh.FIELD_ASSOCIATION_CELLS, "vtkIsCopy")
        mesh = filtered(keep, mesh)
    if min((kinds := _cell_dimensions(mesh)).values()) < highest:
        keep = vtkExtractCellsByType()
        for kind in (kind for kind in kinds if kinds[kind] == highest):
            keep.AddCellType(kind)
        mesh = filtered(keep, mesh)
    mesh.GetFieldData().ShallowCopy(pieces[0].GetFieldData())
    return mesh


class Mesh:
    """What `one_mesh` gives. If it is flat, its coordinates are turned so that z = 0."""

    def __init__(self, data: vtkDataSet, settings: FieldSettings) -> None:
        self.data, self.points = data, points_of(data).astype(float)
        self._on_vertices = settings.on_vertices
        # The points of all cells in a row, and where each cell starts in that row.
        self.corners = vtk_to_numpy(data.GetCells().GetConnectivityArray())
        self.starts = vtk_to_numpy(data.GetCells().GetOffsetsArray())
        self._used = np.flatnonzero(np.bincount(self.corners))
        centres = self._centres if dimension_of(data) == 3 else None
        self._is_surface = centres is None
        self.dimensions = 3 if settings.volumes and centres is not None else 2
        self.frame, self.heights = np.eye(3)[::-1], []
        if self.dimensions == 2:
            self.frame = _frame(self.points[self._used], centres)
        if self.dimensions == 2 and len(self.frame):
            self.points = self.points @ self.frame[::-1].T
            flat = self.points[self._used, 2] if centres is None else centres @ self.frame[0]
            self.points[:, 2] = 0 if centres is None else self.points[:, 2] - flat.mean()
            self.heights = [np.array([flat.mean()])]

    @cached_property
    def _surface(self) -> tuple[Surface, np.ndarray]:
        """Return its triangles, and the point of each vertex. Coincident points are merged."""
        (bare := self.data.NewInstance()).CopyStructure(self.data)
        split = filtered(vtkDataSetTriangleFilter(), bare).GetCells().GetConnectivityArray()
        parts = points_of(self.data).astype(float), vtk_to_numpy(split).astype(int)
        return _merged(*(part.tobytes() for part in parts))

    @cached_property
    def _centres(self) -> np.ndarray:
        (finder := filters.vtkCellCenters()).CopyArraysOff()
        (bare := self.data.NewInstance()).CopyStructure(self.data)  # Hidden cells have one too.
        return points_of(filtered(finder, bare)).astype(float)

    @cached_property
    def _places(self) -> np.ndarray:
        """Return a number for each point, which those on both sides of a cut share."""
        order = np.lexsort(self.points.T)
        return np.append(0, np.diff(self.points[order], axis=0).any(1).cumsum())[order.argsort()]

    def array(self, name: str, on_cells: bool) -> xr.DataArray:
        values = vtk_data.values_of(self.data, name, on_cells, self._transferred_marks)
        is_ghost = None if on_cells else marked(self.data.GetPointData(), Marks.DUPLICATEPOINT)
        if is_ghost is not None:
            order, owners = np.argsort(~is_ghost, kind="stable"), np.empty_like(self._places)
            owners[self._places[order]] = order  # The last one at each place wins.
            values = np.where(is_ghost[:, np.newaxis], values[owners[self._places]], values)
        lattice = self._lattice(on_cells) if len(self.frame) else None
        if not len(self.frame) or (self._on_vertices and self._is_surface and not lattice):
            surface, kept = self._surface
            values = (self._at_points(values) if on_cells else values)[kept]
            stated = {"surface": ("vertex", surface)}
            return labelled(xr.Variable(("vertex", "component"), values, stated), {}, name)
        zyx = [*self.heights, *(lattice[1] if lattice else self._grid)]
        shape = *map(len, zyx), values.shape[1]
        if lattice:
            field = values[lattice[0]].reshape(shape)
        else:
            size = size_text([*map(len, self._grid)])
            start = "For arc images, the" if self._is_surface else "The"  # Tracks use its vertices.
            log.info(f"{start} mesh is sampled on {size} points; outside it is a hole.")
            sampled = partial(self._sampled, values, on_cells, shape)
            field = lazy(shape, np.result_type(values.dtype, "f4"), sampled)
        placed: dict[str, Any] = {"grid_origin": np.zeros(3), "grid_directions": self.frame}
        placed["is_resampled"] = self._is_surface and not lattice
        return on_grid(name, field, zyx, placed)

    def _at_points(self, values: np.ndarray) -> np.ndarray:
        """Return for each point the mean of its cells' values, given as (cell, component)."""
        places, spread = self._places, np.repeat(values, np.diff(self.starts), axis=0)
        at = places[self.corners]
        count, *sums = (np.bincount(at, weights, len(places)) for weights in (None, *spread.T))
        return (sums / np.maximum(count, 1)).T[places]

    def _transferred_marks(self, _: vtkDataSet, to_cells: bool, marks: np.ndarray) -> np.ndarray:
        if to_cells:
            return np.logical_or.reduceat(marks[self.corners], self.starts[:-1])
        return self._at_points(marks[:, np.newaxis]) == 1

    def _lattice(self, on_cells: bool) -> tuple[np.ndarray, Sequence[np.ndarray]] | None:
        """Return the sample at each node and the axes, if the samples fill a rectilinear grid."""
        places = self._centres @ self.frame[::-1].T if on_cells else self.points
        used = np.arange(len(places)) if on_cells else self._used
        axes, at = zip(*map(_lines, places[used, : self.dimensions].T[::-1]), strict=True)
        if min(shape := [*map(len, axes)]) < 2 or math.prod(shape) > len(used):
            return None
        sources = np.full(shape, -1)
        sources[at] = used
        corners, starts = self.points[self.corners, : self.dimensions], self.starts[:-1]
        low, high = (np.sort(end.reduceat(corners, starts), 0) for end in (np.minimum, np.maximum))
        has_gap = np.any(low[1:] - high[:-1] > _SAME_WITHIN * (high[-1] - low[0]))
        return (sources, axes) if sources.min() >= 0 and not has_gap else None

    @cached_property
    def _grid(self) -> list[np.ndarray]:
        """Return the centres of equal squares or cubes that fill the cells' bounds, with x last."""
        points = self.points[self._used, : self.dimensions]
        return even_axes(points.min(axis=0), np.ptp(points, axis=0), self.data.GetNumberOfCells())

    def _sampled(self, values: np.ndarray, on_cells: bool, shape: Any, key: Any) -> np.ndarray:
        # Near the origin, since map coordinates would leave the probe's tolerance few digits.
        xyz, source, points = self._grid[::-1], self.data.NewInstance(), vtkPoints()
        places = np.zeros_like(self.points)  # The tolerance also grows with a far, unused point.
        places[self._used] = self.points[self._used] - [*(at[0] for at in xyz), 0][:3]
        points.SetData(numpy_to_vtk(places, deep=True))
        source.CopyStructure(self.data)
        source.SetPoints(points)
        # Left as it is, each cell would be a plateau.
        smooth = self._at_points(values) if on_cells else values.astype(float)
        source.GetPointData().AddArray(vtk_data.named("field", smooth))
        grid, probe = vtkImageData(), filters.vtkProbeFilter()
        grid.SetDimensions(shape[2::-1])
        grid.SetSpacing([*(at[1] - at[0] for at in xyz), 1][:3])
        probe.SetSourceData(source)
        found = vtk_data.columns_of(filtered(probe, grid).GetPointData())
        field = np.array(found["field"], np.result_type(values.dtype, np.float32))
        field[found["vtkValidPointMask"] == 0] = np.nan
        return field.reshape(shape)[key]


@lru_cache(2)  # The steps of a series repeat their mesh.
def _merged(places: bytes, corners: bytes) -> tuple[Surface, np.ndarray]:
    points, triangles = np.frombuffer(places).reshape(-1, 3), np.frombuffer(corners, int)
    used = np.flatnonzero(np.bincount(triangles))
    # The two sides of a seam differ by round-off.
    keys = np.rint(points[used] / (_MERGED_WITHIN * np.ptp(points[used], axis=0).max())).astype(int)
    _, firsts, twins = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    kept, vertices = np.sort(firsts), np.zeros(len(points), np.int32)
    vertices[used] = np.searchsorted(kept, firsts[twins.ravel()])
    triangles = vertices[triangles].reshape(-1, 3)
    triangles = triangles[np.all(triangles != np.roll(triangles, 1, axis=1), axis=1)]
    return Surface(points[used[kept]], triangles), used[kept]


def _lines(coordinates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct coordinates, but for round-off, and which of them each one is."""
    values, places = np.unique(coordinates, return_inverse=True)
    is_new = np.diff(values, prepend=-np.inf) > _SAME_WITHIN * (values[-1] - values[0])
    return values[is_new], (np.cumsum(is_new) - 1)[places]


def _frame(points: np.ndarray, centres: np.ndarray | None) -> np.ndarray:
    """Return as rows the normal of a mesh's plane and its y and x, or none if it is curved.

    centres: those of a solid mesh's cells, which lie in one plane if it is one cell thick.
    """
    flat = points if centres is None else centres
    fitted = np.linalg.eigh(np.atleast_2d(np.cov(flat.T, bias=True)))[1][:, 0]
    normals = np.vstack([np.eye(3)[::-1], fitted])
    depths = np.ptp(points @ normals.T, axis=0)
    if centres is None:  # Of a long strip, the width counts.
        depths = np.full(4, np.median(depths[:3]))
    is_flat = np.ptp(flat @ normals.T, axis=0) <= _FLAT_WITHIN * depths
    if centres is None and depths.all() and not is_flat.any():
        return np.zeros((0, 3))
    if not is_flat.any() or not depths.all():
        raise AtlasError("The mesh is neither flat nor one cell thick. Set volumes, or use Slice.")
    normal = normals[is_flat.argmax()]
    across = np.linalg.svd(normal[np.newaxis])[2][1:]
    right, up = np.eye(3)[plane_axes(*across)]
    right = right - (right @ normal) * normal
    right /= np.linalg.norm(right)
    sideways = np.cross(normal, right)
    return np.array([normal, sideways * np.sign(sideways @ up), right])
