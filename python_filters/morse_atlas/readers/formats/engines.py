"""netCDF, Zarr and GRIB, opened by xarray's engines."""

import ctypes
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.cf import data_array
from morse_atlas.core.fields.choice import Candidate, chosen
from morse_atlas.core.fields.collection import Stack, StandIn
from morse_atlas.core.fields.decoding import lazy
from morse_atlas.core.fields.labelled_stack import LabelledStack
from morse_atlas.core.fields.names import unnamed
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.formats.groups import stacks_in
from morse_atlas.readers.formats.hdf5 import LIBRARY_LOCK
from morse_atlas.readers.formats.raw import CUT_SHORT

_RAW: dict[str, Any] = {"decode_cf": False, "cache": False}  # Only what is used gets decoded.
_GRIB_KEYS = ("stepType", "typeOfLevel", "cfVarName")


@contextmanager
def netcdf_variables(path: Path) -> Iterator[tuple[dict[str, xr.Variable], Any]]:
    """Those of all groups, and what opens the file again for them and is then to be closed."""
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
    """From the engine's store, since making a Dataset of it takes twice as long again."""
    for name, variable in xr.backends.NetCDF4DataStore(manager, prefix).get_variables().items():
        if any("phony_dim" in dim for dim in variable.dims):  # Made up for a plain HDF5 file.
            variable.dims = unnamed(variable.ndim) if variable.ndim > 1 else name
        yield prefix + name, variable
    for name, inner in group.groups.items():
        yield from _in_groups(manager, inner, f"{prefix}{name}/")


def _least_size(file: Any, variables: dict[str, xr.Variable]) -> int:
    """The bytes that a classic file's header and values take, without their padding."""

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


def zarr_stacks(path: Path, settings: FieldSettings) -> Sequence[Stack]:
    zarr = require("zarr", "Reading Zarr")
    for folder, inner, names in os.walk(path):
        for name in {".zarray", "zarr.json"} & {*names}:
            described = json.loads(Path(folder, name).read_bytes())
            if "shape" in described:  # Below an array there are only chunks.
                inner.clear()
            if 'pickle"' in json.dumps(described | {"attributes": None}):
                raise AtlasError("It holds pickles, which are never loaded. Save numbers and text.")
    if hasattr(bare := zarr.open(str(path), mode="r"), "shape"):  # xarray opens only groups.
        values = lazy(bare.shape, bare.dtype, bare.__getitem__)
        return stacks_in({"array": xr.Variable(unnamed(bare.ndim), values)}, settings)
    groups = xr.open_groups(path, engine="zarr", consolidated=False, **_RAW)
    named = ((f"{g}/{n}".lstrip("/"), v) for g in groups for n, v in groups[g].variables.items())
    return stacks_in(dict(named), settings)


def grib_stacks(path: Path, settings: FieldSettings) -> Sequence[Stack]:
    """Its messages make one array for each parameter, kind of level and kind of step."""
    messages = require("cfgrib", "Reading GRIB").FileStream(str(path), errors="raise").items()
    counts = Counter("/".join(message[key] for key in _GRIB_KEYS) for _, message in messages)
    names = chosen(dict.fromkeys(counts, Candidate()), settings)
    # One axis of time does unless forecasts from several starts meet.
    for times in ["valid_time"], ["time", "step"]:
        stack = LabelledStack([_grib_array(path, name, times) for name in names], settings)
        if stack.shape[0] == counts[names[0]]:
            return [stack]
    if stack.shape[0] > counts[names[0]]:
        raise AtlasError("Its times, levels and members do not all combine. Split it by grib_copy.")
    return [stack]


def _grib_array(path: Path, name: str, times: list[str]) -> xr.DataArray:
    wanted = dict(zip(_GRIB_KEYS, name.split("/"), strict=True))
    # Its index files are pickles, so none is read or written.
    options = {"indexpath": "", "errors": "raise", "filter_by_keys": wanted, "time_dims": times}
    found = xr.open_dataset(path, engine="cfgrib", backend_kwargs=options, **_RAW).variables
    return data_array(found, next(str(n) for n, v in found.items() if "GRIB_paramId" in v.attrs))
