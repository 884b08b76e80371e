"""Two generated volumes of tissue, which stand in where a user has no microscopy of their own."""

import numpy as np

from morse_atlas.core.cache import cached_array
from morse_atlas.core.fields.collection import Stack, check_member_count
from morse_atlas.core.generators.membranes import membranes

_REVISION = 1  # Part of the cache key: raise it with any change to the membranes.
_SHAPE = 768, 768
# Cell size and grain.
_VOLUMES = {"Generated, coarse": (80.0, 9.0), "Generated, fine": (55.0, 11.0)}


class TissueStack(Stack):
    def __init__(self, count: int) -> None:
        check_member_count(count)
        volume, depth = np.divmod(np.arange(count), max(-(-count // len(_VOLUMES)), 1))
        super().__init__(
            (count, *_SHAPE), {"Source": np.array([*_VOLUMES])[volume], "Slice": depth}
        )

    def read(self, indices: np.ndarray) -> np.ndarray:
        return np.stack([*map(self._slice, indices)])

    def _slice(self, index: int) -> np.ndarray:
        size, grain = _VOLUMES[self.columns["Source"][index]]
        key = f"tissue-{_REVISION}-{index}-{size}-{grain}"
        return cached_array(
            key, lambda: membranes(np.random.default_rng(index), _SHAPE, size, grain)
        )
