"""HDF5 data sets, CREMI's volumes among them. Dimension scales and CF attributes count."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import require
from morse_atlas.core.fields.cf import Array, cf_variables
from morse_atlas.core.fields.labelled import Key, Read, Variables, blocks_of, is_field, is_time_name
from morse_atlas.readers.formats.raw import RawArray

CREMI_FIELD = "volumes/raw"

# Neither the HDF5 library nor netCDF's, which uses it, may be entered by two threads at once.
LIBRARY_LOCK = threading.RLock()

_ONLY_A_DIMENSION = b"This is a netCDF dimension but not"
_BOOKKEEPING = ("DIMENSION_LIST", "REFERENCE_LIST", "DIMENSION_LABELS", "CLASS")


@contextmanager
def open_hdf5(path: Path) -> Iterator[Any]:
    with LIBRARY_LOCK, require("h5py", "Reading HDF5").File(path, "r") as file:
        yield file


def hdf5_variables(path: Path) -> Variables:
    with open_hdf5(path) as file:
        return _variables(path, file)  # Its HDF5 objects are thus freed under the lock.


def _variables(path: Path, file: Any) -> Variables:
    nodes = dict(_data_sets(file, "", [file.id]))
    homes = {
        name: path if node.id.fileno == file.id.fileno else Path(node.file.filename).absolute()
        for name, node in nodes.items()
    }
    arrays = {name: _array(path, homes[name], name, node) for name, node in nodes.items()}
    for key in filter(is_time_name, file.attrs):  # Simulations note a snapshot's time there.
        for array in filter(None, arrays.values()):
            array.attributes.setdefault(key, file.attrs[key])
    variables = cf_variables({name: array for name, array in arrays.items() if array})
    for name, variable in variables.items():
        if homes[name] != path:
            variables[name] = replace(variable, linked=homes[name])
    if CREMI_FIELD in variables:
        return {n: replace(v, is_usual=n == CREMI_FIELD) for n, v in variables.items()}
    return variables


def _data_sets(group: Any, prefix: str, above: list[Any]) -> Iterator[tuple[str, Any]]:
    """h5py's own walk does not follow links."""
    for name in group:
        node = group.get(name)
        if hasattr(node, "keys") and node.id not in above:
            yield from _data_sets(node, f"{prefix}{name}/", [*above, node.id])
        elif getattr(node, "shape", None) is not None:
            yield prefix + name, node


def _array(path: Path, home: Path, name: str, node: Any) -> Array | None:
    stored = node.attrs
    keys = list(stored)
    attributes = {key: stored[key] for key in keys if key not in _BOOKKEEPING}
    if isinstance(role := attributes.get("NAME"), bytes) and role.startswith(_ONLY_A_DIMENSION):
        return None
    if "DIMENSION_LIST" in keys or "DIMENSION_LABELS" in keys:
        dimensions = tuple(axis[0].name[1:] if len(axis) else axis.label for axis in node.dims)
    else:
        dimensions = (name,) if len(node.shape) == 1 else ("",) * len(node.shape)
    load = partial(node.__getitem__, ())
    read: Read = partial(_read, path, name)
    # What is stored in one piece can be read without the library, and so without its lock.
    is_written = is_field(node.shape, node.dtype) and node.id.get_storage_size() == node.nbytes
    if is_written and (offset := node.id.get_offset()) is not None:
        read = RawArray(home, offset, node.shape, node.dtype).read
    return Array(dimensions, node.shape, node.dtype, attributes, load, read)


def _read(path: Path, name: str, keys: Sequence[Key]) -> list[np.ndarray]:
    with open_hdf5(path) as file:
        return blocks_of(file[name], keys)
