"""Point clouds from CSV, TSV, NumPy, MATLAB, HDF5 and VTK files."""

import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.clouds.point_tables import COORDINATES, PointTable
from morse_atlas.core.clouds.settings import PointSettings
from morse_atlas.core.coordinates import coordinates, is_time
from morse_atlas.core.errors import AtlasError, listing, require
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns, beside
from morse_atlas.readers.cells import (
    as_label,
    check_numbers,
    numeric_columns,
    stray_among_numbers,
    unguarded,
)
from morse_atlas.readers.file_errors import errors_naming
from morse_atlas.readers.formats import vtk_files
from morse_atlas.readers.formats.numpy_files import check_unpacked_size
from morse_atlas.readers.text_tables import read_cells

_TEXT = (".csv", ".tsv", ".txt", ".xyz", ".dat")
_HDF5 = (".h5", ".hdf5", ".hdf")
SUFFIXES = (*_TEXT, ".npy", ".npz", ".mat", ".h5ad", *_HDF5, *vtk_files.SUFFIXES)

_MAX_VALUES = 2**30
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")


def read_points(path: Path | str, columns: Sequence[str] = ()) -> tuple[np.ndarray, Columns]:
    """Return the coordinates as (point, dimension), and the file's other columns.

    `columns` names the table columns, point arrays or matrix that hold the coordinates.
    """
    table = read_point_table(path, PointSettings(columns=tuple(columns)))
    return table.points, {k: v for k, v in table.columns.items() if k not in table.names}


def read_point_table(path: Path | str, settings: PointSettings) -> PointTable:
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    cells = read_cells(path) if suffix in _TEXT else None
    with errors_naming(path):
        if cells is not None:
            return _from_cells({unguarded(name): cells[name] for name in cells}, settings)
        if suffix in _HDF5:
            return _from_hdf5(path, settings)
        if suffix == ".mat":
            return _from_matlab(path, settings)
        if suffix == ".h5ad":
            return _from_anndata(path, settings)
        if suffix == ".npy":
            return _from_arrays({"array": np.lib.format.open_memmap(path, "r")}, settings)
        if suffix == ".npz":
            with np.load(path, allow_pickle=False) as archive:
                check_unpacked_size(archive.zip)
                return _from_arrays(dict(archive), settings)
        if suffix in vtk_files.SUFFIXES:
            return vtk_point_table(vtk_files.read_vtk(path), settings)
        raise AtlasError(f"Its kind is not known. Points are read from {' '.join(SUFFIXES)}.")


def vtk_point_table(data: Any, settings: PointSettings) -> PointTable:
    from morse_atlas.readers.vtk_data import leaves, points_of, rows_of

    blocks = [block for _, block in leaves(data)]
    if len(blocks) > 1:
        raise AtlasError(f"There are {len(blocks)} blocks. Merge them into one.")
    is_table = bool(blocks) and blocks[0].IsA("vtkTable")
    if not blocks or not (blocks[0].GetNumberOfRows if is_table else blocks[0].GetNumberOfPoints)():
        raise AtlasError("There are no points. Give some, or a table with rows.")
    return PointTable.of(rows_of(blocks[0]), settings, None if is_table else points_of(blocks[0]))


def _from_cells(cells: Columns, settings: PointSettings) -> PointTable:
    numbers = {n: c for n, c in numeric_columns(cells).items() if not np.isnan(c).all()}
    for name in settings.columns or [n for n in cells if n != settings.group_by]:
        if name in cells and name not in numbers and not is_time(name, cells[name]):
            check_numbers(name, cells[name])
            if stray := stray_among_numbers(cells[name]):  # It must not be passed over as a label.
                raise AtlasError(
                    f"Column {name!r} holds numbers, but also {stray!r:.40}. Mend that cell"
                    + ("." if settings.columns else ", or set columns to those to use.")
                )
    for *others, last in cells.values():
        if last.lower().rstrip(":") in _SUMMARIES and last not in others:
            raise AtlasError(f"Its last row, {last!r}, sums up the others. Remove that row.")
    table = PointTable.of(cells | numbers, settings)
    # Coordinates are numbers however they are written, but labels keep their spelling.
    labels = {
        name: as_label(cells[name], numbers.get(name))
        for name, column in table.columns.items()
        if name not in (*table.names, settings.time_column)
        and not (name in numbers and is_time(name, column))
    }
    return PointTable(table.columns | labels, table.names)


def _from_matlab(path: Path, settings: PointSettings) -> PointTable:
    from scipy.io import loadmat, matlab

    if matlab.matfile_version(str(path))[0] >= 2:
        return _from_hdf5(path, settings, is_transposed=True)
    arrays = {name: a for name, a in loadmat(path).items() if isinstance(a, np.ndarray)}
    return _from_arrays({n: a for n, a in arrays.items() if a.dtype.kind in "biuf"}, settings)


def _from_hdf5(path: Path, settings: PointSettings, is_transposed: bool = False) -> PointTable:
    h5py = require("h5py", "Reading HDF5")
    with h5py.File(path, "r") as file:
        names: list[str] = []
        file.visit(names.append)
        arrays = {name: file[name] for name in names if isinstance(file[name], h5py.Dataset)}
        # MATLAB stores a matrix with its axes reversed.
        arrays = {n: a[()].T if is_transposed else a for n, a in arrays.items()}
        return _from_arrays(arrays, settings)


def _from_anndata(path: Path, settings: PointSettings) -> PointTable:
    """Read X or a matrix of obsm, which may go by its own name, with the columns of obs."""
    data = require("anndata", "Reading .h5ad").read_h5ad(path, backed="r")
    with closing(data.file):
        arrays = {f"obsm/{name}": np.asarray(matrix) for name, matrix in data.obsm.items()}
        names = [f"obsm/{name}" if name in data.obsm else name for name in settings.columns]
        arrays |= {"X": data.X} if "X" in data.file else {}
        columns = {name: column.to_numpy() for name, column in data.obs.items()}
        for name in (name for name, column in columns.items() if column.dtype == object):
            columns[name] = np.where(data.obs[name].isna(), "", columns[name])
        if len(names) > 1 and {*names} <= columns.keys():  # Such as the places X and Y.
            arrays = {}
        return _from_arrays(beside(arrays, columns), replace(settings, columns=tuple(names)))


def _from_arrays(arrays: Mapping[str, Any], settings: PointSettings) -> PointTable:
    """Read a matrix of points with the vectors that are as long, or else a table of vectors.

    Only the arrays that are used are read.
    """
    arrays = {
        field or name: array[field] if field else array
        for name, array in arrays.items()
        if len(array.shape or ()) in (1, 2) and all(array.shape)
        for field in array.dtype.names or [""]
    }
    numeric = [name for name, array in arrays.items() if array.dtype.kind in "biuf"]
    sizes = {name: math.prod(array.shape) for name, array in arrays.items()}
    matrices = [n for n in numeric if sizes[n] > max(arrays[n].shape)]
    names = [name.removeprefix("/") for name in settings.columns] or matrices
    if not numeric:
        raise AtlasError("It holds no matrix of numbers shaped (point, dimension).")
    if len(names) > 1 and not settings.columns:
        raise AtlasError(f"Which matrix holds the points? Set columns to one of {listing(names)}.")
    for name in names:
        if name not in numeric:
            raise AtlasError(f"There is no numeric array {name!r}. Choose from {listing(numeric)}.")
        if sizes[name] > _MAX_VALUES:
            raise AtlasError(f"{name!r} is over the limit of {_MAX_VALUES:,} numbers. Save fewer.")
    lengths = {n: a.shape[0] if n in matrices else sizes[n] for n, a in arrays.items()}
    count = max(lengths[name] for name in names or numeric)
    if any(lengths[name] != count for name in names):
        raise AtlasError(f"{listing(names)} differ in length. Set columns to equally long arrays.")
    vectors = {n: _vector(a) for n, a in arrays.items() if sizes[n] == count and n not in names}
    if not names and len(vectors) > 1:
        return PointTable.of(vectors, settings)
    names = names or [vectors.popitem()[0]]
    chosen = {name: _dense(arrays[name]).reshape(count, -1) for name in names}
    points = np.array(coordinates(chosen, names))
    log.info(f"The points are read from {listing(names)}: {count:,} rows of {points.shape[1]}.")
    table = beside({COORDINATES: points}, vectors)
    return PointTable.of(table, replace(settings, columns=(COORDINATES,)))


def _dense(array: Any) -> np.ndarray:
    return np.asarray(array[:].toarray() if hasattr(array, "format") else array, np.float64)


def _vector(array: Any) -> np.ndarray:
    values = np.array(array).ravel()
    if values.dtype.kind in "OS":  # HDF5 gives text as bytes.
        texts = (v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values)
        return np.array([*texts])
    return values.astype(np.uint8) if values.dtype == bool else values
