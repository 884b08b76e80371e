"""An ensemble with two regimes: a plume that rises, and then leans to the left or to the right."""

import numpy as np

from morse_atlas.core.fields.collection import Stack, check_member_count

_STEPS, _HEIGHT, _WIDTH = 12, 128, 64


class EnsembleStack(Stack):
    """Drawn, not simulated. Each run meanders in its own way, and its regime is not a column.

    >>> EnsembleStack(runs=4).shape
    (48, 128, 64)
    """

    def __init__(self, runs: int) -> None:
        check_member_count(runs * _STEPS)
        run, step = np.divmod(np.arange(runs * _STEPS), _STEPS)
        super().__init__((len(run), _HEIGHT, _WIDTH), {"Run": run + 1, "Time": step.astype(float)})

    def read(self, indices: np.ndarray) -> np.ndarray:
        return np.stack([_speed(*divmod(int(index), _STEPS)) for index in indices])


def leans_right(run: int) -> bool:
    """For runs counted from 0. One of each two does."""
    return bool(np.random.default_rng((0, run // 2)).integers(2) == run % 2)


def _speed(run: int, step: int) -> np.ndarray:
    phase, strength, pace = np.random.default_rng((1, run)).uniform((0, 0.9, 0.97), (7, 1.1, 1.03))
    y, x = np.ogrid[0 : 1 : _HEIGHT * 1j, -0.25 : 0.25 : _WIDTH * 1j]
    top = pace * (0.4 + 0.45 * step / (_STEPS - 1))
    lean = strength * (0.45 if leans_right(run) else -0.45)

    def axis_at(height: np.ndarray | float) -> np.ndarray:
        return lean * np.maximum(height - 0.3, 0) ** 2 + 0.008 * height * np.sin(
            14 * height + phase
        )

    along = (1 + np.tanh((y - 0.1) / 0.03)) * (1 + np.tanh((top - y) / 0.04)) * (1 + y) / 6
    speed = along * np.exp(-(((x - axis_at(y)) / (0.025 + 0.02 * y)) ** 2))
    for side in -1, 1:  # The two eddies of the plume's head.
        radius = np.hypot(x - axis_at(top) - 0.07 * side, y - top + 0.03) / 0.04
        speed += 0.8 * radius * np.exp(-(radius**2))
    noise = np.random.default_rng((2, run, step)).normal(0, 0.002, speed.shape)
    return (speed + noise).astype(np.float32)
