"""One file as stacks, whatever its format."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Stack, StandIn
from morse_atlas.core.fields.labelled import Variables
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.times import DAYS
from morse_atlas.core.fields.variable_stack import VariableStack
from morse_atlas.readers.blame import blaming
from morse_atlas.readers.formats import vtk_files
from morse_atlas.readers.indexes import Entry
from morse_atlas.readers.numbering import NUMBER, numbering_of

# A module is imported only when a file needs it.
_FORMATS = {
    ".npy": ("numpy_files", "npy_variables"),
    ".npz": ("numpy_files", "npz_variables"),
    ".am": ("amira", "amira_variables"),
    **dict.fromkeys((".png", ".jpg", ".jpeg"), ("pictures", "picture_variables")),
    **dict.fromkeys((".tif", ".tiff"), ("tiff", "tiff_variables")),
    **dict.fromkeys((".h5", ".hdf", ".hdf5", ".he5"), ("hdf5", "hdf5_variables")),
    **dict.fromkeys((".nc", ".nc4", ".cdf"), ("netcdf", "netcdf_variables")),
}
SUFFIXES = (*_FORMATS, *vtk_files.SUFFIXES)

Stamps = dict[Path, tuple[int, int] | None]


class _FileStack(StandIn):
    """Names the file in whatever goes wrong, and gives no value of a file that has changed."""

    path: Path

    def __init__(self, path: Path, stamps: Stamps, stack: Stack) -> None:
        super().__init__(stack)
        self.path, self.threadsafe = path, stack.threadsafe
        self._stamps, self._stack = stamps, stack

    def read(self, indices: np.ndarray) -> np.ndarray:
        try:
            with blaming(self.path):
                return self._stack.read(indices)
        finally:  # Afterwards, so that a change during the read counts, and whatever it broke.
            _check(self._stamps)


def _stamps(paths: Sequence[Path]) -> Stamps:
    stamps: Stamps = {}
    for path in paths:
        try:
            status = path.stat()
            stamps[path] = status.st_size, status.st_mtime_ns
        except FileNotFoundError:
            stamps[path] = None
    return stamps


def _check(stamps: Stamps) -> None:
    for path, stamp in _stamps(list(stamps)).items():
        if stamp != stamps[path]:
            changed = "It has changed since it was opened. Open it again."
            raise AtlasError(f"{path}: {changed if stamp else 'There is no such file any more.'}")


def _stacks_of(variables: Variables, settings: FieldSettings) -> list[VariableStack]:
    """The chosen array, or one for each step if they are stored as step_1/f, step_2/f and so on."""
    steps: dict[str, Variables] = {}
    for name, variable in variables.items() if settings.array.lstrip("/") not in variables else ():
        group, _, own = name.rpartition("/")
        steps.setdefault(group or name, {})[own if group else "array"] = variable
    names = [name for name in steps if NUMBER.search(name)]
    if len(names) > 1 and len({NUMBER.sub("*", name) for name in names}) == 1:
        numbering = numbering_of(names)
        if (step := numbering.step) and (step.is_time or not step.word) and not numbering.runs:
            stacks = []
            for k in sorted(range(len(names)), key=numbering.key):
                stacks.append(stack := VariableStack(steps[names[k]], settings))
                if "Time" not in stack.columns:
                    stack.describe({"Time": step.values[k]})
                    stack.clock = DAYS if step.is_date else "", ""
            return stacks
    return [VariableStack(variables, settings)]


class Opener:
    """Opens the files of one collection, whose VTK data share one allowance of memory."""

    def __init__(self, settings: FieldSettings) -> None:
        self._settings = settings
        self._vtk_steps: Any = None

    def stacks(self, entry: Entry) -> list[Stack]:
        path, suffix = entry.path, entry.path.suffix.lower()
        with blaming(path):
            stamps = _stamps(paths := [path, *entry.pieces])
            if suffix in _FORMATS:
                module, function = _FORMATS[suffix]
                read = getattr(import_module(f"{__package__}.formats.{module}"), function)
                found = _stacks_of(read(path), self._settings)
                stamps |= _stamps([p.linked for stack in found for p in stack.parts if p.linked])
                stacks: Sequence[Stack] = found
            elif suffix in vtk_files.SUFFIXES:
                stamps |= _stamps([part for path in paths for part in vtk_files.parts_of(path)])
                stacks = self._steps().stacks(partial(vtk_files.read_pieces, paths))
            else:
                raise AtlasError(
                    f"Its kind is not known. Fields are read from {' '.join(SUFFIXES)}."
                )
        return [_FileStack(path, stamps, stack) for stack in stacks]

    def _steps(self) -> Any:
        if self._vtk_steps is None:
            vtk_files.require_vtk("vtkCommonCore")
            from morse_atlas.readers.vtk_stacks import Steps

            self._vtk_steps = Steps(self._settings, use_active=False)
        return self._vtk_steps
