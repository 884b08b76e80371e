"""HDF5 data sets, CREMI's volumes among them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from morse_atlas.core.errors import require
from morse_atlas.core.fields.variables import Variable, Variables
from morse_atlas.readers.formats.layout import array_variable, is_field, taken

CREMI_FIELD = "volumes/raw"


def open_hdf5(path: Path) -> Any:
    return require("h5py", "Reading HDF5").File(path, "r")


def hdf5_variables(path: Path) -> Variables:
    variables = {}

    def visit(name: str, node: Any) -> None:
        if hasattr(node, "shape") and is_field(node.shape, node.dtype):
            variables[name] = _variable(path, name, node)

    with open_hdf5(path) as file:
        file.visititems(visit)
    return variables


def _variable(path: Path, name: str, node: Any) -> Variable:
    fills = [node.attrs[key] for key in ("_FillValue", "missing_value") if key in node.attrs]
    scale, offset = node.attrs.get("scale_factor"), node.attrs.get("add_offset", 0)

    def read(places: Sequence[tuple[int, ...]]) -> np.ndarray:
        with open_hdf5(path) as file:
            values = taken(file[name], places)
        if fills:
            values = np.ma.masked_where(np.isin(values, np.hstack(fills)), values)
        return values if scale is None else values * np.float64(scale) + offset

    return array_variable(node.shape, node.dtype, read, is_usual=name == CREMI_FIELD)
