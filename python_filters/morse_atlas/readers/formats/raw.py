"""Arrays that lie uncompressed in a file: NumPy's, AmiraMesh's and many TIFF stacks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.labelled import Key

CUT_SHORT = "It is shorter than its header says. Copy it again."


@dataclass(frozen=True)
class RawArray:
    path: Path
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype
    order: Literal["C", "F"] = "C"

    def __post_init__(self) -> None:
        if self.path.stat().st_size < self.offset + math.prod(self.shape) * self.dtype.itemsize:
            raise AtlasError(CUT_SHORT)

    def read(self, keys: Sequence[Key]) -> list[np.ndarray]:
        return [self._block(key) for key in keys]

    def _block(self, key: Key) -> np.ndarray:
        shape = [part.stop - part.start for part in key]
        first = next((k for k, size in enumerate(shape) if size > 1), 0)
        if self.order == "F" or tuple(shape[first + 1 :]) != self.shape[first + 1 :]:
            whole = np.memmap(self.path, self.dtype, "r", self.offset, self.shape, self.order)
            return np.array(whole[key])
        # Unlike a memory map, this releases the GIL and survives a file that shrinks meanwhile.
        block, start = np.empty(shape, self.dtype), 0
        for part, size in zip(key, self.shape, strict=True):
            start = start * size + part.start
        with self.path.open("rb") as file:
            file.seek(self.offset + start * self.dtype.itemsize)
            if file.readinto(block.data) < block.nbytes:
                raise AtlasError(CUT_SHORT)
        return block
