"""Point clouds from CSV, TSV, NumPy, MATLAB and VTK files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.tables import Columns, coordinate_names, coordinates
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
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    table = read_table(path) if suffix in _TEXT else None
    with blaming(path):
        if table is not None:
            if not columns:
                check_not_mistyped(table)
            return _parted(table, columns)
        if suffix in vtk_files.SUFFIXES:
            return _from_vtk(path, columns)
        if suffix == ".npy":
            return _one_matrix({"array": mapped(path)}, columns), {}
        if suffix in (".npz", ".mat"):
            return _one_matrix(npz_arrays(path) if suffix == ".npz" else _matlab(path), columns), {}
        raise AtlasError(f"Its kind is not known. Points are read from {' '.join(SUFFIXES)}.")


def _parted(table: Columns, chosen: Sequence[str]) -> tuple[np.ndarray, Columns]:
    names = list(chosen) or coordinate_names(table)
    others = {name: column for name, column in table.items() if name not in names}
    return coordinates(table, names).astype(np.float64), others


def _from_vtk(path: Path, chosen: Sequence[str]) -> tuple[np.ndarray, Columns]:
    data = vtk_files.read_vtk(path)
    from morse_atlas.readers.vtk_data import leaves, points_of, rows_of

    if len(blocks := [block for _, block in leaves(data)]) != 1:
        raise AtlasError(f"It holds {len(blocks)} blocks. Merge them into one.")
    if chosen or blocks[0].IsA("vtkTable"):
        return _parted(rows_of(blocks[0]), chosen)
    return points_of(blocks[0]).astype(np.float64), rows_of(blocks[0])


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
