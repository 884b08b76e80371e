"""netCDF variables, unpacked, with fill values as holes and coordinates as member columns."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.collection import check_member_count
from morse_atlas.core.fields.variables import Variable, Variables
from morse_atlas.readers.formats.layout import array_variable, is_field, taken

_TIME_NAMES = ("t", "tdim", "time", "time_counter", "valid_time")


def _open(path: Path) -> Any:
    return require("netCDF4", "Reading netCDF").Dataset(str(path))


def netcdf_variables(path: Path) -> Variables:
    with _open(path) as file:
        if file.data_model in ("NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET"):
            _check_whole(path)
        nodes = file.variables.values()
        auxiliary = {
            name
            for node in nodes
            for key in ("bounds", "coordinates")
            for name in str(getattr(node, key, "")).split()
        }
        return {
            node.name: _variable(path, file, node)
            for node in nodes
            if is_field(node.shape, node.dtype) and node.name not in auxiliary
        }


def _check_whole(path: Path) -> None:
    """The netCDF library reads zeros past the end of a classic file. SciPy's reader notices."""
    from scipy.io import netcdf_file

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # About closing a half-opened file.
        try:
            return netcdf_file(path, mmap=True).close()
        except (ValueError, TypeError):
            pass
    raise AtlasError("It is shorter than its header says. Copy it again.")


def _coordinate(file: Any, dimension: str) -> np.ndarray:
    node = file.variables.get(dimension)
    if node is None or node.ndim != 1 or np.dtype(node.dtype).kind not in "iuf":
        return np.arange(len(file.dimensions[dimension]))
    return np.asarray(node[:])


def _variable(path: Path, file: Any, node: Any) -> Variable:
    name, (*leading, y, x) = node.name, node.dimensions
    check_member_count(max(math.prod(node.shape[:-2]), *node.shape))
    grids = np.meshgrid(*(_coordinate(file, axis) for axis in leading), indexing="ij")
    columns = {
        "Time" if axis.lower() in _TIME_NAMES else axis: grid.ravel()
        for axis, grid in zip(leading, grids, strict=True)
    }

    def read(places: Sequence[tuple[int, ...]]) -> np.ndarray:
        with _open(path) as opened, warnings.catch_warnings(), np.errstate(invalid="ignore"):
            # Packed integers often carry the fill value NaN, which none of them can equal.
            warnings.filterwarnings("ignore", "WARNING: _FillValue not used")
            return taken(opened[name], places)

    axes = _coordinate(file, y).astype(float), _coordinate(file, x).astype(float)
    details = {"axes": axes, "columns": columns, "threadsafe": False}
    return array_variable(node.shape, node.dtype, read, has_components=False, **details)
