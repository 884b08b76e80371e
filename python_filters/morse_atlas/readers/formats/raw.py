"""Arrays that lie uncompressed in a file: NumPy's, AmiraMesh's and many of HDF5 and TIFF."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from morse_atlas.core.errors import AtlasError

CUT_SHORT = "It is shorter than its header says. Copy it again."


@dataclass(frozen=True)
class RawArray:
    """It is indexed as a NumPy array is, and reads only that part."""

    path: Path
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype
    order: Literal["C", "F"] = "C"

    def __post_init__(self) -> None:
        if self.path.stat().st_size < self.offset + math.prod(self.shape) * self.dtype.itemsize:
            raise AtlasError(CUT_SHORT)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getitem__(self, key: Any) -> np.ndarray:
        parts = key if isinstance(key, tuple) else (key, *[slice(None)] * (self.ndim - 1))
        if self.order == "C" and all(isinstance(p, slice) and p.step in (1, None) for p in parts):
            spans = [range(size)[part] for size, part in zip(self.shape, parts, strict=True)]
            shape, start = tuple(map(len, spans)), 0
            first = next((k for k, size in enumerate(shape) if size > 1), self.ndim)
            if shape[first + 1 :] == self.shape[first + 1 :]:
                for span, size in zip(spans, self.shape, strict=True):
                    start = start * size + span.start
                return self._piece(self.offset + start * self.dtype.itemsize, shape)
        return np.array(self._whole()[key])

    def _whole(self) -> np.ndarray:
        return np.memmap(self.path, self.dtype, "r", self.offset, self.shape, self.order)

    def _piece(self, start: int, shape: tuple[int, ...]) -> np.ndarray:
        # Unlike a memory map, this releases the GIL and survives a file that shrinks meanwhile.
        with self.path.open("rb") as file:
            file.seek(start)
            if file.readinto((block := np.empty(shape, self.dtype)).data) < block.nbytes:
                raise AtlasError(CUT_SHORT)
        return block
