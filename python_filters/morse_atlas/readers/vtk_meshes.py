"""Flat meshes, and slabs one cell thick, as labelled variables on a grid.

VTK's probe filter samples them. A mesh that is a grid in all but name keeps its own samples.
"""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import (
    vtkCellTypes,
    vtkDataSet,
    vtkImageData,
    vtkUnstructuredGrid,
)
from vtkmodules.vtkFiltersCore import (
    vtkAppendFilter,
    vtkCellCenters,
    vtkCellDataToPointData,
    vtkProbeFilter,
)

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.geometry import flat_layers
from morse_atlas.core.fields.labelled import Axis, Key, Variable, Variables, blocks_of
from morse_atlas.core.fields.orientation import plane_axes
from morse_atlas.readers.vtk_data import columns_of, components_axis, points_of

_SAMPLES_PER_CELL = 4
_FEWEST_SAMPLES, _MOST_SAMPLES = 256**2, 2048**2
_FEWEST_ACROSS = 16
_FLAT_WITHIN = 0.02  # Of a surface's size, or of a slab's thickness.
_SAME_WITHIN = 1e-5  # Of the mesh's size: coordinates that lie on one grid line.


def filtered(algorithm: Any, *inputs: vtkDataSet) -> Any:
    for data in inputs:
        algorithm.AddInputDataObject(data)
    algorithm.Update()
    return algorithm.GetOutputDataObject(0)


class Mesh:
    """A mesh in the coordinates of its plane, which is z = 0."""

    def __init__(self, data: vtkDataSet) -> None:
        if not data.IsA("vtkUnstructuredGrid"):
            data = filtered(vtkAppendFilter(), data)
        self.data = data
        types = vtk_to_numpy(data.GetCellTypesArray()) if data.GetNumberOfCells() else []
        dimension = max(map(vtkCellTypes.GetDimension, np.unique(types).tolist()), default=0)
        if dimension < 2:
            raise AtlasError("It has points or lines, but no faces. Use Delaunay 2D first.")
        points = points_of(data).astype(float)
        centres = self._centres(data) if dimension == 3 else None
        self.frame = _frame(points, centres)
        self.points = points @ self.frame[::-1].T
        self.height = np.mean(self.points[:, 2] if centres is None else centres @ self.frame[0])
        self.points[:, 2] = 0 if centres is None else self.points[:, 2] - self.height
        self.low, self.high = self.points[:, :2].min(axis=0), self.points[:, :2].max(axis=0)

    @staticmethod
    def _centres(data: vtkDataSet) -> np.ndarray:
        finder = vtkCellCenters()
        finder.CopyArraysOff()
        return points_of(filtered(finder, data)).astype(float)

    def variables(self, on_cells: bool) -> Variables:
        columns = columns_of(self.data.GetCellData() if on_cells else self.data.GetPointData())
        columns = {name: values for name, values in columns.items() if values.dtype.kind != "U"}
        if not columns:
            return {}
        lattice = self._lattice(on_cells)
        y, x = lattice[1:] if lattice else self._grid
        axes = Axis(len(y), kind="y"), Axis(len(x), kind="x")
        geometries = flat_layers(([self.height], y, x), directions=self.frame)
        remark = f"The mesh is sampled on {len(x)} x {len(y)} points; outside it is a hole."
        return {
            name: Variable(
                (*axes, components_axis(values)),
                partial(_gathered, values, lattice[0])
                if lattice
                else partial(self._sampled, values, on_cells),
                geometries=geometries,
                remark="" if lattice else remark,
            )
            for name, values in columns.items()
        }

    def _lattice(self, on_cells: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        """If the samples fill a rectilinear grid: which one is at each node, and its y and x."""
        if on_cells:
            places = self._centres(self.data) @ self.frame[::-1].T
            used = np.arange(len(places))
        else:
            corners = vtk_to_numpy(self.data.GetCells().GetConnectivityArray())
            used = np.flatnonzero(np.bincount(corners))
            places = self.points[used]
        (y, rows), (x, columns) = _lines(places[:, 1]), _lines(places[:, 0])
        if min(len(y), len(x)) < 2 or len(y) * len(x) > len(places):
            return None
        sources = np.full((len(y), len(x)), -1)
        sources[rows, columns] = used
        return (sources, y, x) if sources.min() >= 0 else None

    @cached_property
    def _grid(self) -> tuple[np.ndarray, np.ndarray]:
        """The centres of equal squares that fill the mesh's bounds, along y and x."""
        wanted = _SAMPLES_PER_CELL * self.data.GetNumberOfCells()
        sides = self.high - self.low
        step = math.sqrt(sides.prod() / min(max(wanted, _FEWEST_SAMPLES), _MOST_SAMPLES))
        counts = np.maximum(np.rint(sides / step), _FEWEST_ACROSS)
        x, y = (self.low[k] + (np.arange(counts[k]) + 0.5) * sides[k] / counts[k] for k in (0, 1))
        return y, x

    def _sampled(self, values: np.ndarray, on_cells: bool, keys: Sequence[Key]) -> list[np.ndarray]:
        # Near the origin, since map coordinates would leave the probe's tolerance few digits.
        (y, x), source, points = self._grid, vtkUnstructuredGrid(), vtkPoints()
        points.SetData(numpy_to_vtk(self.points - (x[0], y[0], 0), deep=True))
        source.CopyStructure(self.data)
        source.SetPoints(points)
        array = numpy_to_vtk(values.astype(float), deep=True)
        array.SetName("field")
        (source.GetCellData() if on_cells else source.GetPointData()).AddArray(array)
        if on_cells:  # Left as it is, each cell would be a plateau.
            source = filtered(vtkCellDataToPointData(), source)
        grid, probe = vtkImageData(), vtkProbeFilter()
        grid.SetDimensions(len(x), len(y), 1)
        grid.SetSpacing(x[1] - x[0], y[1] - y[0], 1)
        probe.SetSourceData(source)
        found = columns_of(filtered(probe, grid).GetPointData())
        field = np.array(found["field"], np.result_type(values.dtype, np.float32))
        field[found["vtkValidPointMask"] == 0] = np.nan
        return blocks_of(field.reshape(len(y), len(x), -1), keys)


def _gathered(values: np.ndarray, sources: np.ndarray, keys: Sequence[Key]) -> list[np.ndarray]:
    return blocks_of(np.atleast_3d(values[sources]), keys)


def _lines(coordinates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct coordinates, but for round-off, and which of them each one is."""
    values, places = np.unique(coordinates, return_inverse=True)
    is_new = np.diff(values, prepend=-np.inf) > _SAME_WITHIN * (values[-1] - values[0])
    return values[is_new], (np.cumsum(is_new) - 1)[places]


def _frame(points: np.ndarray, centres: np.ndarray | None) -> np.ndarray:
    """As rows: the normal of a mesh's plane, and its y and x directions.

    centres: those of a solid mesh's cells, which lie in one plane if it is one cell thick.
    """
    flat = points if centres is None else centres
    fitted = np.linalg.eigh(np.atleast_2d(np.cov(flat.T, bias=True)))[1][:, 0]
    normals = np.vstack([np.eye(3)[::-1], fitted])
    depths = np.ptp(points @ normals.T, axis=0)
    if centres is None:  # Of a long strip, the width counts.
        depths = np.full(4, np.median(depths[:3]))
    is_flat = np.ptp(flat @ normals.T, axis=0) <= _FLAT_WITHIN * depths
    if not is_flat.any() or not depths.all():
        raise AtlasError(
            "The mesh is neither flat nor one cell thick. Use Slice or Resample To Image first, or"
            " for terrain, Transform with a Scale of 0 in z."
        )
    normal = normals[is_flat.argmax()]
    across = np.linalg.svd(normal[np.newaxis])[2][1:]
    right, up = np.eye(3)[plane_axes(*across)]
    right = right - (right @ normal) * normal
    right /= np.linalg.norm(right)
    return np.array(
        [normal, np.cross(normal, right) * np.sign(np.cross(normal, right) @ up), right]
    )
