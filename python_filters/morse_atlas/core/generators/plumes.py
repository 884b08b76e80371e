"""Volumes of plumes that sway as they rise, each shedding one head after another."""

import numpy as np

from morse_atlas.core.fields.collection import Stack

PERIOD = 40  # In steps.

_SHAPE = 64, 48, 48
_SOURCES = (0.3, 0.3), (0.7, 0.35), (0.45, 0.72)  # As shares of the floor's sides.


class PlumeStack(Stack):
    """Drawn, not simulated.

    >>> PlumeStack(steps=5).shape
    (5, 64, 48, 48)
    """

    def __init__(self, steps: int) -> None:
        super().__init__((steps, *_SHAPE), {"Time": np.arange(steps, dtype=float)})

    def read(self, indices: np.ndarray) -> np.ndarray:
        return np.stack([_temperature(int(step)) for step in indices])


def _temperature(step: int) -> np.ndarray:
    z, y, x = np.ix_(*((np.arange(side, dtype=np.float32) + 0.5) / side for side in _SHAPE))
    warmth = 0.002 * np.random.default_rng(step).standard_normal(_SHAPE, np.float32)
    for number, (foot_y, foot_x) in enumerate(_SOURCES):
        turn = np.float32(2 * np.pi) * (z - step / PERIOD + number / len(_SOURCES))
        heads = np.exp(3 * (np.cos(2 * turn) - 1))
        axis_y, axis_x = foot_y + 0.16 * z * np.sin(turn), foot_x + 0.16 * z * np.cos(turn)
        squared = ((y - axis_y) ** 2 + (x - axis_x) ** 2) / (0.05 + 0.05 * z * heads) ** 2
        warmth += (0.5 + 0.5 * heads) * (1 - 0.4 * z) * np.exp(-np.minimum(squared, 20))
    return warmth
