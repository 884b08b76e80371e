"""NumPy's .npy and .npz. Pickles are never loaded."""

import math
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_STORED, ZipFile

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import ArrayStack, Stack
from morse_atlas.core.fields.in_memory import needs_labels
from morse_atlas.core.fields.names import ends_in_components, is_field, kind_named, unnamed
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.formats.raw import RawArray

MAX_NPZ_BYTES = 2**33

_MAX_UNPACKED_BYTES = 2**25
_UNPACKING = threading.Lock()


def _header(file: IO[bytes]) -> tuple[Any, np.dtype, Any]:
    """Return the shape, the type and the order."""
    is_first = np.lib.format.read_magic(file) == (1, 0)
    shape, is_fortran, dtype = getattr(np.lib.format, f"read_array_header_{2 - is_first}_0")(file)
    return shape, dtype, "F" if is_fortran else "C"


def npy_stacks(path: Path, settings: FieldSettings) -> list[Stack]:
    with path.open("rb") as file:
        (shape, dtype, order), offset = _header(file), file.tell()
    if not is_field(shape, dtype):
        raise AtlasError(f"It holds {dtype} shaped {shape}, not fields of real numbers.")
    is_doubtful = settings.array or (len(shape) > 3 and (order == "F" or settings.slices_are_time))
    if needs_labels(settings) or is_doubtful or ends_in_components(shape) or 1 in shape[-2:]:
        return [_stack({"array": RawArray(path, offset, shape, dtype, order)}, settings)]
    volumes = settings.volumes and len(shape) > 2
    count = math.prod(shape[: -2 - volumes])
    fields: Any = RawArray(path, offset, (count, *shape[-2 - volumes :]), dtype, order)
    columns = {"Slice": np.arange(count)} if count > 1 and not volumes else {}
    return [ArrayStack(fields, columns, volumes)]


def _stack(arrays: dict[str, Any], settings: FieldSettings) -> Stack:
    import xarray as xr

    from morse_atlas.core.fields.cf import fields_in
    from morse_atlas.core.fields.decoding import lazy
    from morse_atlas.core.fields.labelled_stack import LabelledStack

    variables = {n: xr.Variable((n,) * a.ndim, a) for n, a in arrays.items() if a.ndim < 2}
    for name, array in ((name, array) for name, array in arrays.items() if array.ndim > 1):
        values = lazy(array.shape, array.dtype, array.__getitem__)
        variables[name] = xr.Variable(unnamed(array.ndim), values, {"_FillValue": np.nan})
    return LabelledStack(fields_in(variables, settings), settings)


def check_unpacked_size(archive: ZipFile) -> None:
    if sum(part.file_size for part in archive.infolist()) > MAX_NPZ_BYTES:
        raise AtlasError("It unpacks to over 8 GiB. Save it as .npy.")


def npz_stacks(path: Path, settings: FieldSettings) -> list[Stack]:
    arrays: dict[str, Any] = {}
    with path.open("rb") as raw, ZipFile(raw) as archive:
        check_unpacked_size(archive)
        for part in (part for part in archive.infolist() if part.filename.endswith(".npy")):
            with archive.open(part) as file:
                name, start = part.filename.removesuffix(".npy"), raw.tell()
                shape, dtype, _ = header = _header(file)
                if is_field(shape, dtype) and part.compress_type == ZIP_STORED:
                    arrays[name] = RawArray(path, start + file.tell(), *header)
                elif is_field(shape, dtype):
                    arrays[name] = _Packed(path, file.tell(), *header, (part.filename, part.CRC))
                elif len(shape) <= 1 and dtype.kind in "iufM" and kind_named(name):
                    file.seek(0)
                    arrays[name] = np.lib.format.read_array(file)
    stack = _stack(arrays, settings)
    # A large compressed array is unpacked as a stream, so its batches must come in order.
    stack.threadsafe = not any(isinstance(a, _Packed) and a.is_large for a in arrays.values())
    return [stack]


@dataclass(frozen=True)
class _Packed(RawArray):
    """member: its name and its checksum, which tells a file that was written again."""

    member: tuple[str, int] = ("", 0)

    def __post_init__(self) -> None:
        """The archive's checksum tells whether it is whole."""

    @property
    def is_large(self) -> bool:
        return math.prod(self.shape) * self.dtype.itemsize > _MAX_UNPACKED_BYTES

    def _whole(self) -> np.ndarray:
        with _UNPACKING:
            values = np.frombuffer(_unpacked(self), self.dtype, offset=self.offset)
        return values.reshape(self.shape, order=self.order)

    def _piece(self, start: int, shape: tuple[int, ...]) -> np.ndarray:
        with _UNPACKING:
            if not self.is_large:
                return np.ndarray(shape, self.dtype, _unpacked(self), start)
            (stream := _stream(self)).seek(start)
            data = stream.read(math.prod(shape) * self.dtype.itemsize)
        return np.ndarray(shape, self.dtype, data)


@lru_cache(2)  # A flow is two arrays.
def _stream(array: _Packed) -> IO[bytes]:
    return ZipFile(array.path).open(array.member[0])


@lru_cache(2)
def _unpacked(array: _Packed) -> bytes:
    with ZipFile(array.path) as archive:
        return archive.read(array.member[0])
