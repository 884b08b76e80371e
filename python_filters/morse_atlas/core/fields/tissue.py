"""Two generated volumes of tissue, which stand in where a user has no microscopy of their own."""

import numpy as np

from morse_atlas.core.fields.collection import Stack, check_member_count
from morse_atlas.core.fields.membranes import membranes

_SIDE = 768
# Cell size and grain.
_VOLUMES = {"Generated, coarse": (80.0, 9.0), "Generated, fine": (55.0, 11.0)}


class TissueStack(Stack):
    def __init__(self, count: int) -> None:
        check_member_count(count)
        volume, depth = np.divmod(np.arange(count), max(-(-count // len(_VOLUMES)), 1))
        super().__init__(
            (count, _SIDE, _SIDE), {"Source": np.array([*_VOLUMES])[volume], "Slice": depth}
        )

    def read(self, indices: np.ndarray) -> np.ndarray:
        textures = [_VOLUMES[name] for name in self.columns["Source"][indices]]
        rngs = map(np.random.default_rng, indices)
        return np.stack(
            [membranes(rng, (_SIDE, _SIDE), *t) for rng, t in zip(rngs, textures, strict=True)]
        )
