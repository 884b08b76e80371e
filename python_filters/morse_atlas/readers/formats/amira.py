"""Uniform AmiraMesh lattices, such as Weinkauf's flow around a cylinder."""

import math
import re
from pathlib import Path

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.variables import Variable, Variables

_HEADER_BYTES = 2**16
_TYPES = {"byte": "u1", "short": "i2", "ushort": "u2", "int": "i4", "float": "f4", "double": "f8"}

_FORMAT = re.compile(r"# (?:AmiraMesh|Avizo)(?: 3D)? (BINARY-LITTLE-ENDIAN|BINARY|ASCII)")
_SIZE = re.compile(r"define\s+Lattice\s+(\d+)\s+(\d+)\s+(\d+)")
_ARRAY = re.compile(r"Lattice\s*\{\s*(\w+)(?:\[(\d+)\])?\s+(\w+)\s*\}\s*=?\s*@1(\(?)")
_BOX = re.compile(r"BoundingBox((?:\s+[-+.\deE]+){6})")
_START = re.compile(r"\n@1[ \t]*\r?\n")


def amira_variables(path: Path) -> Variables:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES).decode("latin-1")
    encoding, size, array, start = (p.search(header) for p in (_FORMAT, _SIZE, _ARRAY, _START))
    if not (encoding and size and array and start and array[1] in _TYPES):
        raise AtlasError("It is not an AmiraMesh lattice.")
    if array[4]:
        raise AtlasError("Its lattice is compressed. Save it as plain binary or ASCII.")
    width, height, count = map(int, size.groups())
    shape = count, height, width, int(array[2] or 1)
    dtype = np.dtype((">" if encoding[1] == "BINARY" else "<") + _TYPES[array[1]])
    offset, length, is_text = start.end(), math.prod(shape), encoding[1] == "ASCII"
    if path.stat().st_size < offset + length * (1 if is_text else dtype.itemsize):
        raise AtlasError("It is shorter than its header says. Copy it again.")
    words = path.read_bytes()[offset:].split()[:length] if is_text else []
    parsed = np.array(words, dtype).reshape(shape) if is_text else None

    def read(indices: np.ndarray) -> np.ndarray:
        return (np.memmap(path, dtype, "r", offset, shape) if parsed is None else parsed)[indices]

    box = _BOX.search(header)
    x0, x1, y0, y1, z0, z1 = (
        map(float, box[1].split()) if box else (0, width - 1, 0, height - 1, 0, 0)
    )
    axes = np.linspace(y0, y1, height), np.linspace(x0, x1, width)
    # A flow with two components is 2D, so its third axis can only be time.
    time = np.linspace(z0, z1, count) if z1 > z0 else np.arange(count)
    columns = {"Time": time} if shape[3] == 2 else {}
    return {array[3]: Variable(shape[:3], read, shape[3], axes, columns)}
