"""Fields as text: a row of numbers on each line, the first line at the lowest y."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.decoding import labelled, lazy
from morse_atlas.core.fields.geometry import is_even
from morse_atlas.core.fields.labelled_stack import LabelledStack, stacks_of
from morse_atlas.core.fields.names import MAX_COMPONENTS
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.cells import are_numbers, numeric_columns
from morse_atlas.readers.text_tables import read_cells


def text_stacks(path: Path, settings: FieldSettings) -> list[LabelledStack]:
    values, coordinates = _matrix(path)
    if values.shape[1] <= MAX_COMPONENTS and not settings.axes:
        raise AtlasError(
            f"With {values.shape[1]} columns it may be a list of points, and no grid. Set axes to"
            " yx if it is a field."
        )
    field = xr.Variable(("y", "x"), lazy(values.shape, values.dtype, partial(_read, path)))
    return stacks_of(labelled(field, coordinates, "matrix"), settings)


def _matrix(path: Path) -> tuple[np.ndarray, dict[str, xr.Variable]]:
    """Return the numbers, and the coordinates beside and below a blank corner."""
    numbers = numeric_columns(cells := read_cells(path, has_header=False))
    for texts in (cells[name] for name in cells if name not in numbers):
        stray = next((text for text in texts if not are_numbers([text])), texts[0])
        raise AtlasError(f"Its cell {stray!r:.40} is not plainly a number. Save a bare matrix.")
    if not any(cells[last := next(reversed(cells))]):  # Each line ends in a separator.
        del numbers[last]
    values, top = np.column_stack([*numbers.values()]), [cells[name][0] for name in numbers]
    edges = values[1:, 0], values[0, 1:]
    if not top[0] and all(np.all(np.diff(edge) * (edge[-1] - edge[0]) > 0) for edge in edges):
        if not all(map(is_even, edges)):
            raise AtlasError(
                "Its first row and column may be values or coordinates. Write NaN in their blank"
                " corner, or remove them."
            )
        y, x = xr.Variable("y", values[1:, 0]), xr.Variable("x", values[0, 1:])
        return values[1:, 1:], {"y": y, "x": x}
    # pandas heads a matrix of fractions with 0, 1, 2 and so on.
    return values[int(top == [*map(str, range(len(top)))] and np.any(values % 1 > 0)) :], {}


def _read(path: Path, key: Any) -> np.ndarray:
    return _matrix(path)[0][key]
