"""Point clouds from CSV, TSV, NumPy, MATLAB and VTK files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.clouds.point_tables import COORDINATES, PointTable
from morse_atlas.core.clouds.settings import PointSettings
from morse_atlas.core.coordinates import coordinates
from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.tables import Columns
from morse_atlas.readers.blame import blaming
from morse_atlas.readers.formats import vtk_files
from morse_atlas.readers.formats.hdf5 import open_hdf5
from morse_atlas.readers.formats.numpy_files import mapped, npz_arrays
from morse_atlas.readers.text_tables import check_not_mistyped, read_table

_TEXT = (".csv", ".tsv", ".txt", ".xyz")
SUFFIXES = (*_TEXT, ".npy", ".npz", ".mat", *vtk_files.SUFFIXES)


def read_points(path: Path | str, columns: Sequence[str] = ()) -> tuple[np.ndarray, Columns]:
    """The coordinates as (point, dimension), and the file's other columns.

    `columns` names the table columns, point arrays or matrix that hold the coordinates.
    """
    table = read_point_table(path, PointSettings(columns=tuple(columns)))
    return table.points, {k: v for k, v in table.columns.items() if k not in table.names}


def read_point_table(path: Path | str, settings: PointSettings) -> PointTable:
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    table = read_table(path) if suffix in _TEXT else None
    with blaming(path):
        if table is not None:
            if not settings.columns:
                check_not_mistyped(table)
            return PointTable.of(table, settings)
        if suffix in vtk_files.SUFFIXES:
            return vtk_point_table(vtk_files.read_vtk(path), settings)
        if suffix == ".npy":
            arrays = {"array": mapped(path)}
        elif suffix in (".npz", ".mat"):
            arrays = npz_arrays(path) if suffix == ".npz" else _matlab(path)
        else:
            raise AtlasError(f"Its kind is not known. Points are read from {' '.join(SUFFIXES)}.")
        return PointTable({COORDINATES: _one_matrix(arrays, settings.columns)}, [COORDINATES])


def vtk_point_table(data: Any, settings: PointSettings) -> PointTable:
    from morse_atlas.readers.vtk_data import leaves, points_of, rows_of

    blocks = [block for _, block in leaves(data)]
    if len(blocks) > 1:
        raise AtlasError(f"There are {len(blocks)} blocks. Merge them into one.")
    is_table = bool(blocks) and blocks[0].IsA("vtkTable")
    if not blocks or not (blocks[0].GetNumberOfRows if is_table else blocks[0].GetNumberOfPoints)():
        raise AtlasError("There are no points. Give some, or a table with rows.")
    return PointTable.of(rows_of(blocks[0]), settings, None if is_table else points_of(blocks[0]))


def _matlab(path: Path) -> dict[str, np.ndarray]:
    from scipy.io import loadmat, matlab

    if matlab.matfile_version(str(path))[0] < 2:
        return {
            name: value for name, value in loadmat(path).items() if isinstance(value, np.ndarray)
        }
    with open_hdf5(path) as file:  # Version 7.3 is HDF5, with its axes reversed.
        return {name: node[()].T for name, node in file.items() if hasattr(node, "shape")}


def _one_matrix(arrays: dict[str, np.ndarray], chosen: Sequence[str]) -> np.ndarray:
    usable = {n: a for n, a in arrays.items() if a.dtype.kind in "iuf" and a.ndim in (1, 2)}
    matrices = [name for name, a in usable.items() if a.ndim == 2 and min(a.shape) > 1]
    names = list(chosen) or matrices or list(usable)
    if not usable:
        raise AtlasError("It holds no matrix of numbers shaped (point, dimension).")
    if len(names) > 1 and not chosen:
        raise AtlasError(f"Which matrix holds the points? Set columns to one of {listing(names)}.")
    return np.array(coordinates(usable, names), np.float64)
