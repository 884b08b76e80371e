"""Files, folders and patterns as one collection."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection, Stack
from morse_atlas.core.fields.crops import cropped
from morse_atlas.core.fields.settings import CropSettings, FieldSettings, LabelSettings
from morse_atlas.core.fields.variables import VariableStack, slices_as_time
from morse_atlas.core.parameters import parameters_in, settings_from, takes
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import progress
from morse_atlas.readers.blame import blaming
from morse_atlas.readers.formats import vtk_files
from morse_atlas.readers.generated import generated
from morse_atlas.readers.series import Series, series_in

_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
_FORMATS = {
    ".npy": ("numpy_files", "npy_variables"),
    ".npz": ("numpy_files", "npz_variables"),
    ".am": ("amira", "amira_variables"),
    **dict.fromkeys((".png", ".jpg", ".jpeg"), ("pictures", "picture_variables")),
    **dict.fromkeys((".tif", ".tiff"), ("tiff", "tiff_variables")),
    **dict.fromkeys((".h5", ".hdf", ".hdf5", ".he5"), ("hdf5", "hdf5_variables")),
    **dict.fromkeys((".nc", ".nc4", ".cdf"), ("netcdf", "netcdf_variables")),
}
SETTINGS = FieldSettings, CropSettings, LabelSettings
SUFFIXES = (*_FORMATS, *vtk_files.SUFFIXES)


class _FileStack(Stack):
    """Names the file in whatever goes wrong while it is read."""

    def __init__(self, path: Path, stack: Stack) -> None:
        super().__init__(stack.shape, stack.columns)
        self.path: Path = path
        self._stack, self.threadsafe = stack, stack.threadsafe

    def read(self, indices: np.ndarray) -> np.ndarray:
        with blaming(self.path):
            return self._stack.read(indices)


class _Opener:
    def __init__(self, settings: FieldSettings) -> None:
        self._settings = settings
        self._vtk_steps: Any = None

    def stacks(self, path: Path) -> list[Stack]:
        suffix = path.suffix.lower()
        with blaming(path):
            if suffix not in SUFFIXES:
                raise AtlasError(
                    f"Its kind is not known. Fields are read from {' '.join(SUFFIXES)}."
                )
            stacks = self._open(path, suffix)
        return [_FileStack(path, stack) for stack in stacks]

    def _open(self, path: Path, suffix: str) -> list[Stack]:
        if suffix in _FORMATS:
            module, function = _FORMATS[suffix]
            variables = getattr(import_module(f"{__package__}.formats.{module}"), function)(path)
            return [VariableStack(variables, self._settings)]
        if self._vtk_steps is None:
            vtk_files.require_vtk("vtkCommonCore")
            from morse_atlas.readers.vtk_stacks import Steps

            self._vtk_steps = Steps(self._settings, use_active=False)
        return self._vtk_steps.stacks(partial(vtk_files.read_vtk, path))


def _described(series: Series, opener: _Opener) -> Iterator[tuple[str, Stack]]:
    """A series' stacks, each with the name of its source."""
    opened = []
    for done, (path, _) in enumerate(series.files):
        progress("Opening files", done, len(series.files))
        opened.append(opener.stacks(path))
    progress("Opening files", len(opened), len(opened))
    stacks = [stack for found in opened for stack in found]
    # Numbered volumes are separate sources, unless they say what time they are from.
    is_one = series.is_listed or all(s.shape[0] == 1 or "Time" in s.columns for s in stacks)
    for step, ((path, columns), found) in enumerate(zip(series.files, opened, strict=True)):
        if is_one and len(opened) > 1:
            order = "Slice" if path.suffix.lower() in _PICTURES else "Time"
            place = {order: step} if series.is_numbered else {}
            columns = {"File": path.name} | place | columns
        for stack in found:
            stack.describe(columns)
            yield series.name if is_one else series.name_of(path), stack


def open_inputs(names: Sequence[str], settings: FieldSettings) -> Collection:
    if not names:
        raise AtlasError("No file is given. Name files, a folder or a pattern.")
    made = {name: stack for name in names if (stack := generated(name))}
    opener, sourced = _Opener(settings), list(made.items())
    for series in series_in([name for name in names if name not in made], SUFFIXES):
        sourced += _described(series, opener)
    if len({source for source, _ in sourced}) > 1:
        for source, stack in sourced:
            stack.describe({"Source": source})
    collection = Collection.of([stack for _, stack in sourced])
    paths = [n if n in made else str(Path(n).expanduser().absolute()) for n in names]
    return replace(collection, provenance=Provenance().after("fields", {"file_names": paths}))


def prepared(
    collection: Collection, fields: FieldSettings, crops: CropSettings, labels: LabelSettings
) -> Collection:
    """Cropped and labelled, wherever the fields came from."""
    collection = cropped(collection.with_columns(slices_as_time(collection.columns, fields)), crops)
    used = fields.as_dict() | crops.as_dict() | labels.as_dict()
    collection = replace(collection, provenance=collection.provenance.after("fields", used))
    if not labels.labels:
        return collection
    from morse_atlas.readers.labels import labelled

    return collection.with_columns(labelled(collection.columns, Path(labels.labels).expanduser()))


def collection_of(source: Any, options: Mapping[str, Any]) -> Collection:
    """From file names, arrays or a collection, read with the options of `SETTINGS`."""
    given = {p.name: options[p.name] for p in parameters_in(*SETTINGS) if p.name in options}
    names = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(names, list | tuple) and all(isinstance(n, str | os.PathLike) for n in names):
        return read_fields(*names, **given)
    if isinstance(source, Collection) and not given.keys() - {"seed"}:
        return source
    collection = replace(Collection.from_arrays(source), provenance=Provenance())
    groups: Any = (settings_from(group, given) for group in SETTINGS)
    return prepared(collection, *groups)


def reopened(used: Mapping[str, Any]) -> Collection:
    """The files that a result's provenance names, read as they were then, but for their labels."""
    return collection_of(used["file_names"], {**used, "labels": ""})


@takes(*SETTINGS)
def read_fields(*inputs: str | os.PathLike, **options: Any) -> Collection:
    """Open files, folders or patterns as a collection, to be read in batches by `arc_images`.

    Its `columns` are the member table, and `field(row)` reads one member.
    """
    fields = settings_from(FieldSettings, options)
    collection = open_inputs([os.fspath(name) for name in inputs], fields)
    crops, labels = settings_from(CropSettings, options), settings_from(LabelSettings, options)
    return prepared(collection, fields, crops, labels)
