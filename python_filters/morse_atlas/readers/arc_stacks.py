"""Stacks of arc images, from a filter or from a file that ParaView or embed saved."""

from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.tables import Columns, numbered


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


def read_arc_stack(path: Path) -> tuple[np.ndarray, Columns] | None:
    """A .vti with the array Arcs, or the arcs.npy of an output folder. None for other files."""
    if path.suffix == ".vti" and path.is_file():
        from morse_atlas.readers.formats.vtk_files import read_vtk

        data = read_vtk(path)
        return arc_stack_of(data) if data.GetPointData().HasArray("Arcs") else None
    if path.name == "arcs.npy" and path.with_name("settings.json").is_file():
        from morse_atlas.readers.saved_maps import read_folder

        saved = read_folder(path.parent)
        return saved.images, saved.map.columns
    return None
