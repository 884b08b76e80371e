"""HDF5 data sets as xarray's variables, with their dimension scales and labels.

xarray's own engines need netCDF's layout, and fail on links and on scales in other groups.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from morse_atlas.core.errors import require
from morse_atlas.core.fields.collection import Stack
from morse_atlas.core.fields.decoding import lazy
from morse_atlas.core.fields.names import is_field, is_time_name, unnamed
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.formats.groups import stacks_in
from morse_atlas.readers.formats.raw import RawArray

CREMI_FIELD = "volumes/raw"

# Neither the HDF5 library nor netCDF's, which uses it, may be entered by two threads at once.
LIBRARY_LOCK = threading.RLock()

_ONLY_A_DIMENSION = b"This is a netCDF dimension but not"
_INTERNAL_ATTRIBUTES = ("DIMENSION_LIST", "REFERENCE_LIST", "DIMENSION_LABELS", "CLASS")


@contextmanager
def open_hdf5(path: Path) -> Iterator[Any]:
    with LIBRARY_LOCK, require("h5py", "Reading HDF5").File(path, "r") as file:
        yield file


def hdf5_stacks(path: Path, settings: FieldSettings) -> Sequence[Stack]:
    with open_hdf5(path) as file:
        variables, linked = _variables(path, file)  # Its HDF5 objects are freed under the lock.
    if CREMI_FIELD in variables and not settings.array:
        settings = replace(settings, array=CREMI_FIELD)
    stacks = stacks_in(variables, settings)
    stacks[0].linked = linked
    return stacks


def _variables(path: Path, file: Any) -> tuple[dict[str, xr.Variable], list[Path]]:
    """Return a file's variables, and the other files that its links lead to."""
    variables, homes, scales = {}, set(), {}
    for name, node, times in _data_sets(file, "", [file.id], {}):
        home = path if node.id.fileno == file.id.fileno else Path(node.file.filename).absolute()
        stored, keys = node.attrs, list(node.attrs)
        attributes = times | {key: stored[key] for key in keys if key not in _INTERNAL_ATTRIBUTES}
        if isinstance(role := attributes.get("NAME"), bytes) and role.startswith(_ONLY_A_DIMENSION):
            continue
        dims = [name.rpartition("/")[2]] if node.ndim == 1 else [*unnamed(node.ndim)]
        for k, axis in enumerate(node.dims) if {*keys} & {*_INTERNAL_ATTRIBUTES[::2]} else ():
            scale = axis[0].name[1:] if len(axis) else ""
            dims[k] = axis.label or scale.rpartition("/")[2] or dims[k]
            scales[f"{name}/{dims[k]}"] = scale
        # What is stored in one piece can be read without the library, and so without its lock.
        is_written = node.dtype.kind in "iuf" and node.id.get_storage_size() == node.nbytes
        read: Any = partial(_read, path, name)
        if is_written and (offset := node.id.get_offset()) is not None:
            read = RawArray(home, offset, node.shape, node.dtype).__getitem__
        variables[name] = xr.Variable(dims, lazy(node.shape, node.dtype, read), attributes)
        homes |= {home} if is_field(node.shape, node.dtype) else set()
    for name, scale in scales.items():  # Each stands below the data set that it is attached to.
        if scale in variables and variables[scale].ndim == 1:
            variables[name] = variables[scale].copy(deep=False)
            variables[name].dims = name.rpartition("/")[2]
    return variables, [*homes - {path}]


def _data_sets(group: Any, prefix: str, above: list[Any], times: Any) -> Iterator[Any]:
    """Yield the data sets with the times that their groups note, also behind links."""
    times = times | {key: group.attrs[key] for key in filter(is_time_name, group.attrs)}
    for name in group:
        node = group.get(name)
        if hasattr(node, "keys") and node.id not in above:
            yield from _data_sets(node, f"{prefix}{name}/", [*above, node.id], times)
        elif getattr(node, "shape", None) is not None:
            yield prefix + name, node, times


def _read(path: Path, name: str, key: Any) -> np.ndarray:
    with open_hdf5(path) as file:
        return np.asarray(file[name][key])
