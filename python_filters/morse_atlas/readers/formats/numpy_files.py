"""NumPy's .npy and .npz. Pickles are never loaded."""

import threading
import zlib
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_STORED, ZipFile

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.labelled import (
    Axis,
    Key,
    Read,
    Variable,
    Variables,
    blocks_of,
    is_field,
    is_time_name,
    kind_named,
    plain_axes,
    units_named,
)
from morse_atlas.core.fields.times import DAYS, days_of
from morse_atlas.readers.formats.raw import RawArray

MAX_NPZ_BYTES = 2**33

_UNPACKING = threading.Lock()


def mapped(path: Path) -> np.ndarray:
    return np.lib.format.open_memmap(path, "r")


def _header(file: IO[bytes]) -> tuple[Any, bool, np.dtype]:
    """The shape, whether the order is Fortran's, and the type."""
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)
    return np.lib.format.read_array_header_2_0(file)


def npy_variables(path: Path) -> Variables:
    with path.open("rb") as file:
        shape, is_fortran, dtype = _header(file)
        offset = file.tell()
    if not is_field(shape, dtype):
        raise AtlasError(f"It holds {dtype} shaped {shape}, not fields of real numbers.")
    array = RawArray(path, offset, shape, dtype, "F" if is_fortran else "C")
    return {"array": Variable(plain_axes(shape, dtype), array.read)}


def _check_size(archive: ZipFile) -> None:
    if sum(part.file_size for part in archive.infolist()) > MAX_NPZ_BYTES:
        raise AtlasError("It unpacks to over 8 GiB. Save it as .npy, which is read in batches.")


def npz_arrays(path: Path) -> dict[str, np.ndarray]:
    with ZipFile(path) as zipped:
        _check_size(zipped)
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


def npz_variables(path: Path) -> Variables:
    fields, siblings = {}, []
    with path.open("rb") as raw, ZipFile(raw) as archive:
        _check_size(archive)
        for part in (part for part in archive.infolist() if part.filename.endswith(".npy")):
            with archive.open(part) as file:
                name, start = part.filename.removesuffix(".npy"), raw.tell()
                shape, is_fortran, dtype = _header(file)
                if is_field(shape, dtype):
                    order: Any = "F" if is_fortran else "C"
                    if part.compress_type == ZIP_STORED:
                        read: Read = RawArray(path, start + file.tell(), shape, dtype, order).read
                    else:
                        packed = path, start, part.compress_size, part.file_size, part.CRC
                        read = partial(_read, packed, (shape, dtype, file.tell(), order))
                    fields[name] = shape, dtype, read
                elif len(shape) <= 1 and dtype.kind in "iufM" and kind_named(name):
                    file.seek(0)
                    siblings.append(_coordinate(name, np.lib.format.read_array(file).ravel()))
    constants = tuple(axis for axis in siblings if axis.size == 1 and is_time_name(axis.name))
    siblings = [axis for axis in siblings if axis.size > 1]
    return {
        name: Variable(plain_axes(shape, dtype, siblings), read, constants)
        for name, (shape, dtype, read) in fields.items()
    }


def _coordinate(name: str, values: np.ndarray) -> Axis:
    if values.dtype.kind == "M":
        return Axis(len(values), name, "time", days_of(values), DAYS)
    return Axis(len(values), name, kind_named(name), values, units_named(name))


def _read(packed: tuple, layout: tuple, keys: Sequence[Key]) -> list[np.ndarray]:
    shape, dtype, offset, order = layout
    with _UNPACKING:
        data = _inflated(*packed)
    return blocks_of(np.ndarray(shape, dtype, data, offset, order=order), keys)


@lru_cache(2)  # A compressed array is unpacked whole, and a flow is two of them.
def _inflated(path: Path, start: int, size: int, full_size: int, checksum: int) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        data = zlib.decompress(file.read(size), -zlib.MAX_WBITS, full_size + 1)
    if zlib.crc32(data) != checksum:
        raise AtlasError("Its checksum is wrong. Copy it again.")
    return data
