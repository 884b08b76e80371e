"""Uniform AmiraMesh lattices, such as Weinkauf's flow around a cylinder."""

import math
import re
from pathlib import Path

import numpy as np
import xarray as xr

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.decoding import labelled, lazy
from morse_atlas.core.fields.labelled_stack import LabelledStack, stacks_of
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.formats.raw import CUT_SHORT, RawArray

_HEADER_BYTES = 2**16
_TYPES = {"byte": "u1", "short": "i2", "ushort": "u2", "int": "i4", "float": "f4", "double": "f8"}

_FORMAT = re.compile(r"# (?:AmiraMesh|Avizo)(?: 3D)? (BINARY-LITTLE-ENDIAN|BINARY|ASCII)")
_SIZE = re.compile(r"define\s+Lattice\s+(\d+)\s+(\d+)\s+(\d+)")
_ARRAY = re.compile(r"Lattice\s*\{\s*(\w+)(?:\[(\d+)\])?\s+(\w+)\s*\}\s*=?\s*@1(\(?)")
_BOX = re.compile(r"BoundingBox((?:\s+[-+.\deE]+){6})")
_START = re.compile(r"\n@1[ \t]*\r?\n")


def amira_stacks(path: Path, settings: FieldSettings) -> list[LabelledStack]:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES).decode("latin-1")
    encoding, size, array, start = (p.search(header) for p in (_FORMAT, _SIZE, _ARRAY, _START))
    if not (encoding and size and array and start and array[1] in _TYPES):
        raise AtlasError("It is not an AmiraMesh lattice.")
    if array[4]:
        raise AtlasError("Its lattice is compressed. Save it as plain binary or ASCII.")
    shape = *map(int, size.groups()[::-1]), int(array[2] or 1)
    dtype = np.dtype((">" if encoding[1] == "BINARY" else "<") + _TYPES[array[1]])
    if encoding[1] != "ASCII":
        values = lazy(shape, dtype, RawArray(path, start.end(), shape, dtype).__getitem__)
    elif len(words := path.read_bytes()[start.end() :].split()) >= math.prod(shape):
        values = np.array(words[: math.prod(shape)], dtype).reshape(shape)
    else:
        raise AtlasError(CUT_SHORT)

    box = _BOX.search(header[: start.end()])
    limits = np.array(box[1].split() if box else [0] * 6, float).reshape(3, 2)[::-1]
    z, y, x = (
        np.linspace(low, high, size) if high != low else low + np.arange(size)
        for (low, high), size in zip(limits, shape, strict=False)
    )
    # A flow with two components is 2D, so its third axis can only be time.
    across = "time" if shape[3] == 2 else "Slice"
    coordinates = {"y": xr.Variable("y", y), "x": xr.Variable("x", x)}
    if across == "Slice" or (box and z[-1] > z[0]):
        coordinates["z" if across == "Slice" else across] = xr.Variable(across, z)
    field = xr.Variable((across, "y", "x", "component"), values)
    if across == "Slice":
        field.attrs = {"grid_origin": np.zeros(3), "grid_directions": np.eye(3)[::-1]}
    return stacks_of(labelled(field, coordinates, array[3]), settings)
