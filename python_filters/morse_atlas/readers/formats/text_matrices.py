"""Fields as text: a row of numbers on each line, the first line at the lowest y."""

from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.decoding import labelled, lazy
from morse_atlas.core.fields.labelled_stack import LabelledStack
from morse_atlas.core.fields.names import MOST_COMPONENTS
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.cells import are_numbers, numeric_columns
from morse_atlas.readers.text_tables import read_cells


def text_stacks(path: Path, settings: FieldSettings) -> list[LabelledStack]:
    values, coordinates = _matrix(path)
    if values.shape[1] <= MOST_COMPONENTS and not settings.axes:
        raise AtlasError(
            f"With {values.shape[1]} columns it may be a list of points, and no grid. Set axes to"
            " yx if it is a field."
        )
    field = xr.Variable(("y", "x"), lazy(values.shape, float, partial(_read, path)))
    return [LabelledStack([labelled(field, coordinates, "matrix")], settings)]


def _matrix(path: Path) -> tuple[np.ndarray, dict[str, xr.Variable]]:
    """The numbers, and the coordinates that a header and a first column below a blank cell give."""
    cells = read_cells(path, has_header=False)
    corner, *header = (column[0] for column in cells.values())
    is_framed = not corner and all(header) and are_numbers(header)
    numbers = numeric_columns(cells)
    for name in (name for name in cells if name not in numbers):
        stray = next((text for text in cells[name] if not are_numbers([text])), cells[name][0])
        raise AtlasError(f"Its cell {stray!r:.40} is not plainly a number. Save a bare matrix.")
    values = np.column_stack([*numbers.values()]).astype(float)
    if not is_framed:
        return values, {}
    return values[1:, 1:], {
        "y": xr.Variable("y", values[1:, 0]),
        "x": xr.Variable("x", values[0, 1:]),
    }


def _read(path: Path, key: tuple) -> np.ndarray:
    return _matrix(path)[0][key]
