"""netCDF, opened by xarray's engine."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.collection import Stack, StandIn
from morse_atlas.core.fields.names import unnamed
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.formats.groups import stacks_in
from morse_atlas.readers.formats.hdf5 import LIBRARY_LOCK
from morse_atlas.readers.formats.raw import CUT_SHORT

_DEFAULT_FILLS = {"i2": -32767, "u2": 65535, "u4": 2**32 - 1, "i8": 2 - 2**63}


@contextmanager
def netcdf_variables(path: Path) -> Iterator[tuple[dict[str, xr.Variable], Any]]:
    """Yield all groups' variables, and what opens the file for them and must be closed."""
    netcdf = require("netCDF4", "Reading netCDF")
    manager = xr.backends.CachingFileManager(netcdf.Dataset, str(path), mode="r")
    with _netcdf_library(), closing(manager):
        variables = dict(_in_groups(manager, file := manager.acquire(), ""))
        # The netCDF library reads zeros past the end of a classic file.
        if "NETCDF3" in file.data_model and path.stat().st_size < _least_size(file, variables):
            raise AtlasError(CUT_SHORT)
        yield variables, manager


def netcdf_stacks(path: Path, settings: FieldSettings) -> Sequence[Stack]:
    with netcdf_variables(path) as (variables, manager):
        return [_Closing(stack, manager) for stack in stacks_in(variables, settings)]


def _in_groups(manager: Any, group: Any, prefix: str) -> Iterator[tuple[str, xr.Variable]]:
    """Yield the variables of the engine's store, which is thrice as fast as a Dataset."""
    for name, variable in xr.backends.NetCDF4DataStore(manager, prefix).get_variables().items():
        if any("phony_dim" in dim for dim in variable.dims):  # Made up for a plain HDF5 file.
            variable.dims = unnamed(variable.ndim) if variable.ndim > 1 else name
        # What was never written is a hole, as it is to netCDF4. Of bytes, any value may be meant.
        is_unmarked = variable.ndim > 1 and not variable.attrs.keys() & {"_FillValue", "_Unsigned"}
        if is_unmarked and (fill := _DEFAULT_FILLS.get(variable.dtype.str[1:])):
            variable.attrs["_FillValue"] = variable.dtype.type(fill)
        yield prefix + name, variable
    for name, inner in group.groups.items():
        yield from _in_groups(manager, inner, f"{prefix}{name}/")


def _least_size(file: Any, variables: dict[str, xr.Variable]) -> int:
    """Return the bytes that a classic file's header and values take, without their padding."""

    def listed(attributes: Any) -> int:
        sizes = (len(v) if isinstance(v, str | bytes) else v.nbytes for v in attributes.values())
        return 8 + sum(12 + len(name) for name in attributes) + sum(sizes)

    arrays = (20 + len(n) + 4 * v.ndim + listed(v.attrs) + v.nbytes for n, v in variables.items())
    return 24 + sum(8 + len(name) for name in file.dimensions) + listed(vars(file)) + sum(arrays)


@contextmanager
def _netcdf_library() -> Iterator[None]:
    """netCDF silences HDF5 on its first thread only. On others, each file would print pages."""
    with LIBRARY_LOCK:
        _error_printing()(ctypes.c_int64(0), None, None)
        yield


@cache
def _error_printing() -> Any:
    extension = require("netCDF4", "Reading netCDF")._netCDF4.__file__
    return getattr(ctypes.CDLL(extension), "H5Eset_auto2", lambda *_: None)


class _Closing(StandIn):
    """Closes its file after each read, so that its owner can write it again."""

    threadsafe = False  # Workers would only wait for the lock.

    def __init__(self, stack: Stack, manager: Any) -> None:
        super().__init__(stack)
        self._stack, self._manager = stack, manager

    def read(self, indices: np.ndarray) -> np.ndarray:
        with _netcdf_library(), closing(self._manager):
            return self._stack.read(indices)
