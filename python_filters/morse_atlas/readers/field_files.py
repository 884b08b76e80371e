"""Which format a file has, and the file as stacks."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Stack, StandIn, opened
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.file_errors import describe_content, errors_naming
from morse_atlas.readers.formats import vtk_files
from morse_atlas.readers.indexes import Entry

# Each format's module, and the start of its function's name. It is imported when a file needs it.
_FORMATS = {
    ".npy": "numpy_files npy",
    ".npz": "numpy_files npz",
    ".am": "amira amira",
    ".png .jpg .jpeg": "pictures picture",
    ".tif .tiff": "tiff tiff",
    ".h5 .hdf .hdf5 .he5": "hdf5 hdf5",
    ".nc .nc4 .cdf": "engines netcdf",
    ".zarr": "zarr_stores zarr",
    ".grib .grib2 .grb .grb2": "grib grib",
    ".nii .nii.gz": "scans nifti",
    ".mrc .mrcs .map .rec": "scans mrc",
    ".txt .csv .tsv .dat": "text_matrices text",
}
FORMATS = {suffix: where for suffixes, where in _FORMATS.items() for suffix in suffixes.split()}
SUFFIXES = (*FORMATS, *vtk_files.SUFFIXES)
_KNOWN = {suffix: suffix for suffix in SUFFIXES}
# The libraries that can tell a format by a file's content, and how each is asked of an open one.
_LOOKS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    ".vtkhdf": ("h5py", lambda h5py, file: "VTKHDF" in h5py.File(file)),
    ".h5": ("h5py", lambda h5py, file: h5py.is_hdf5(file.name)),
    ".nc": ("xarray", lambda x, f: x.backends.NetCDF4BackendEntrypoint().guess_can_open(f.name)),
    ".npy": ("numpy", lambda numpy, file: numpy.lib.format.read_magic(file)),
    ".tif": ("tifffile", lambda tifffile, file: tifffile.TiffFile(file)),
    ".png": ("PIL.Image", lambda image, file: image.open(file, formats=["PNG", "JPEG"])),
    "": ("vtkmodules", lambda _, file: vtk_files.kind_by_content(file.name)),
    ".grib": ("eccodes", lambda eccodes, file: eccodes.codes_count_in_file(file)),
}
_CHANGED = "It has changed since it was opened. Open it again."
_FILE_MISSING = "There is no such file any more."

Stamps = dict[Path, tuple[int, int] | None]


def suffix_of(path: Path) -> str:
    """Return a file's suffix if it is that of a known format."""
    name = path.name.lower()
    return _KNOWN.get(name[name.rfind(".") :]) or _KNOWN.get(name[-7:], "")


def kind_of(path: Path) -> str:
    """Return the usual suffix of a file's format, if an installed library knows it."""
    if path.is_dir():
        return ".zarr" * any((path / name).exists() for name in (".zgroup", ".zarray", "zarr.json"))
    suffix = suffix_of(path)
    for kind in _LOOKS if not suffix else [".vtkhdf"] * (suffix == ".hdf"):
        with suppress(Exception), path.open("rb") as file:  # Each has its own way to say no.
            if found := _LOOKS[kind][1](import_module(_LOOKS[kind][0]), file):
                return kind or found
    return suffix


class _FileStack(StandIn):
    """Names the file in whatever goes wrong, and gives no value of a file that has changed."""

    path: Path

    def __init__(self, path: Path, stamps: Stamps, stack: Stack) -> None:
        super().__init__(stack)
        self.path, self.threadsafe = path, stack.threadsafe
        self._stamps, self._stack = stamps, stack

    def read(self, indices: np.ndarray) -> np.ndarray:
        try:
            with errors_naming(self.path):
                return self._stack.read(indices)
        finally:  # Afterwards, so that a change during the read counts, and whatever it broke.
            for path, stamp in _stamps(self._stamps).items():
                if stamp != self._stamps[path]:
                    raise AtlasError(f"{path}: {_CHANGED if stamp else _FILE_MISSING}")


def _stamps(paths: Iterable[Path]) -> Stamps:
    stamps: Stamps = dict.fromkeys(paths)
    for path in stamps:
        with suppress(FileNotFoundError):
            stamps[path] = (status := path.stat()).st_size, status.st_mtime_ns
    return stamps


class Opener:
    """Opens the files of one collection, whose VTK data share one allowance of memory."""

    def stacks(self, entry: Entry, settings: FieldSettings) -> Sequence[Stack]:
        return opened(partial(self._stacks, entry), settings)

    def _stacks(self, entry: Entry, settings: FieldSettings) -> Sequence[Stack]:
        with errors_naming(path := entry.path):
            stamps = _stamps(paths := [path, *entry.pieces])
            if not (kind := kind_of(path)):
                known = f"Its kind is not known. Fields are read from {' '.join(SUFFIXES)}."
                raise AtlasError(describe_content(path) or known)
            if kind in FORMATS:
                module, name = FORMATS[kind].split()
                read = getattr(import_module(f"{__package__}.formats.{module}"), f"{name}_stacks")
                stacks = read(path, settings)
                stamps |= _stamps(stacks[0].linked)
            else:
                stamps |= _stamps(part for path in paths for part in vtk_files.parts_of(path))
                file = vtk_files.VtkFile(paths, kind, settings)
                stacks = self._steps.stacks(file, file.times, file.reader_name, settings)
        return [_FileStack(path, stamps, stack) for stack in stacks]

    @cached_property
    def _steps(self) -> Any:
        vtk_files.require_vtk("vtkCommonCore")
        from morse_atlas.readers.vtk_stacks import Steps

        return Steps(use_active=False)
