"""Stacks of arc images, from a filter or from a file that ParaView or embed saved."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.tables import Columns, numbered
from morse_atlas.readers.blame import blaming
from morse_atlas.readers.formats.vtk_files import read_vtk


class SavedStack(NamedTuple):
    """steps: the settings of the filters that made it."""

    images: np.ndarray
    columns: Columns
    steps: dict[str, dict[str, Any]]


def arc_stack_of(data: Any) -> tuple[np.ndarray, Columns]:
    """The images (member, y, x) and member columns of a VTK data object."""
    from morse_atlas.readers.vtk_data import columns_of, dimensions_of

    values = columns_of(data.GetPointData()).get("Arcs") if data.IsA("vtkImageData") else None
    if values is None or not values.size:
        raise AtlasError("The input has no point array 'Arcs'. Connect Arc Rasterizer's Images.")
    images = values.reshape(dimensions_of(data)[::-1])
    first, last = data.GetExtent()[4:]
    columns = columns_of(data.GetFieldData())
    count = len(columns.get("MemberId", images))
    # Extract Subset keeps the field data whole, and the extent tells which rows are left.
    rows = slice(None) if count == len(images) else slice(first, last + 1)
    if count != len(images) and data.GetSpacing()[2] != 1:
        rows = slice(0)
    columns = {name: column[rows] for name, column in columns.items() if len(column) == count}
    whole = {name: column for name, column in columns.items() if len(column) == len(images)}
    return images, numbered(whole, len(images))


def read_arc_stack(path: Path) -> SavedStack | None:
    """A .vti with the array Arcs, or the arcs.npy of an output folder. None for other files."""
    if path.suffix == ".vti" and path.is_file():
        with blaming(path):
            data = read_vtk(path)
        from morse_atlas.readers.vtk_data import recorded_steps  # Only now is VTK known to exist.

        if data.GetPointData().HasArray("Arcs"):
            return SavedStack(*arc_stack_of(data), recorded_steps(data))
    if path.name == "arcs.npy" and path.with_name("settings.json").is_file():
        from morse_atlas.readers.saved_maps import read_folder

        saved = read_folder(path.parent)
        return SavedStack(saved.images, saved.map.columns, saved.steps)
    return None
