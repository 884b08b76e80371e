"""netCDF variables of all groups."""

import ctypes
import math
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.cf import Array, cf_variables
from morse_atlas.core.fields.labelled import Key, Variables
from morse_atlas.readers.formats.hdf5 import LIBRARY_LOCK
from morse_atlas.readers.formats.raw import CUT_SHORT


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    netcdf = require("netCDF4", "Reading netCDF")
    with LIBRARY_LOCK:
        _error_printing_of(netcdf._netCDF4.__file__)(ctypes.c_int64(0), None, None)
        with netcdf.Dataset(str(path)) as file:
            yield file


@cache
def _error_printing_of(extension: str) -> Any:
    """HDF5's switch for it, where the system lets one find that.

    netCDF turns it off on its first thread only. On a Dask worker's other threads, each healthy
    file would print pages of diagnostics.
    """
    return getattr(ctypes.CDLL(extension), "H5Eset_auto2", lambda *_: None)


def netcdf_variables(path: Path) -> Variables:
    with _opened(path) as file:
        arrays = dict(_arrays(path, file, "", {}))
        # The netCDF library reads zeros past the end of a classic file.
        if file.data_model.startswith("NETCDF3") and path.stat().st_size < _least_size(
            file, arrays
        ):
            raise AtlasError(CUT_SHORT)
        variables = cf_variables(arrays)
    # Workers would only wait for the lock; the calling thread reads while they draw.
    return {name: replace(variable, threadsafe=False) for name, variable in variables.items()}


def _arrays(
    path: Path, group: Any, prefix: str, inherited: dict[str, str]
) -> Iterator[tuple[str, Array]]:
    paths = inherited | {name: prefix + name for name in group.dimensions}
    for name, node in group.variables.items():
        # The library makes up names for the axes of a plain HDF5 file.
        dimensions = tuple("" if "phony_dim" in d else paths[d] for d in node.dimensions)
        load, read = partial(_raw, node, ...), partial(_read, path, prefix + name)
        yield prefix + name, Array(dimensions, node.shape, node.dtype, vars(node), load, read)
    for name, inner in group.groups.items():
        yield from _arrays(path, inner, posixpath.join(prefix, name, ""), paths)


def _least_size(file: Any, arrays: Mapping[str, Array]) -> int:
    """The bytes that a classic file's header and values take, without their padding."""

    def listed(attributes: Mapping[str, Any]) -> int:
        sizes = (len(v) if isinstance(v, str | bytes) else v.nbytes for v in attributes.values())
        return 8 + sum(12 + len(name) for name in attributes) + sum(sizes)

    size = 24 + sum(8 + len(name) for name in file.dimensions) + listed(vars(file))
    for name, array in arrays.items():
        size += 20 + len(name) + 4 * len(array.shape) + listed(array.attributes)
        size += math.prod(array.shape) * array.dtype.itemsize
    return size


def _raw(node: Any, key: Any) -> np.ndarray:
    node.set_auto_maskandscale(False)
    return np.asarray(node[key])


def _read(path: Path, name: str, keys: Sequence[Key]) -> list[np.ndarray]:
    with _opened(path) as file:
        return [_raw(file[name], key) for key in keys]
