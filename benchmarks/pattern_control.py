"""What the arcs add: the network of `pattern`, trained briefly on arcs and on plain fields.

Both learn from the same twins for the same epochs, and are scored as in `pattern_quality`.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import morse_atlas as ma
from benchmarks.pattern_quality import Vectors, print_scores
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.generators.training_mix import TwinStack
from morse_atlas.core.models.baseline import standardized_fields
from morse_atlas.core.reporting import muted

KINDS, EPOCHS, SIDE = 4000, 5, 128


def _arcs(fields: np.ndarray, side: int) -> np.ndarray:
    return ma.arc_images(fields, drawn_for="patterns", resolution=side)


def _values(fields: np.ndarray, side: int) -> np.ndarray:
    """The standardized field, in one channel below its mean and in another above it."""
    drawing = ArcSettings(drawn_for="patterns", resolution=side)
    scores = standardized_fields(Collection.from_arrays(fields), drawing).reshape(-1, side, side)
    return np.clip(np.stack([-scores, scores], axis=1) / 3, 0, 1)


def main() -> None:
    twins = TwinStack(KINDS, (SIDE, SIDE), (0,)).read(np.arange(2 * KINDS))
    methods: dict[str, Vectors] = {}
    with tempfile.TemporaryDirectory() as folder, muted():
        for name, images_of in ("Given arcs", _arcs), ("Given the field", _values):
            pairs = images_of(twins, SIDE).reshape(KINDS, 2, 2, SIDE, SIDE).swapaxes(1, 2)
            model = Path(folder) / f"{name}.pt"
            ma.train(
                pairs.reshape(KINDS, 2, -1, SIDE), model, architecture="pattern", epochs=EPOCHS
            )
            encode = partial(ma.encode, model=model)
            methods[name] = lambda fields, a=encode, b=images_of: a(b(fields, 160))  # type: ignore[misc]
        print_scores(methods)
