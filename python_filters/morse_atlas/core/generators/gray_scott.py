"""Patterns of reaction and diffusion, by the Gray-Scott model (Pearson 1993)."""

import numpy as np

from morse_atlas.core.cache import cached_array
from morse_atlas.core.fields.collection import Stack, check_member_count
from morse_atlas.core.generators.noise import random_field
from morse_atlas.core.generators.settings import GrayScottSettings
from morse_atlas.core.kernels import kernel, subroutine

# The feed rate and the kill rate of each kind.
KINDS = {
    "Spots": (0.030, 0.0625),
    "Worms": (0.046, 0.0630),
    "Maze": (0.029, 0.0570),
    "Holes": (0.039, 0.0583),
    "Coral": (0.060, 0.0616),
    "Chaos": (0.017, 0.0505),
}

_REVISION = 2  # Part of the cache key: raise it with any change to the simulation.
_STEPS = 3000
_SCATTER = 0.0003  # How far a member's rates may lie from those of its kind.


@subroutine
def _wrap(grid: np.ndarray) -> None:
    """Fills the frame from the far side."""
    for y in range(len(grid)):
        grid[y, 0], grid[y, -1] = grid[y, -2], grid[y, 1]
    for x in range(grid.shape[1]):
        grid[0, x], grid[-1, x] = grid[-2, x], grid[1, x]


@subroutine
def _diffuse(grid: np.ndarray, rate: np.float32, result: np.ndarray) -> None:
    _wrap(grid)
    stride, values, out = grid.shape[1], grid.reshape(grid.size), result.reshape(grid.size)
    below, level, above, out = (
        values[1:],
        values[stride:],
        values[2 * stride + 1 :],
        out[stride + 1 :],
    )
    kept = np.float32(1) - np.float32(4) * rate
    for i in range(grid.size - 2 * stride - 2):
        out[i] = kept * level[i + 1] + rate * (below[i] + above[i] + level[i] + level[i + 2])


@kernel
def _react(u: np.ndarray, v: np.ndarray, feed: np.float32, kill: np.float32, steps: int) -> None:
    spread_u, spread_v = u.copy(), v.copy()
    us, vs, new_us, new_vs = u.ravel(), v.ravel(), spread_u.ravel(), spread_v.ravel()
    for _ in range(steps):
        _diffuse(u, np.float32(0.16), spread_u)
        _diffuse(v, np.float32(0.08), spread_v)
        for i in range(us.size):
            reaction = us[i] * vs[i] * vs[i]
            us[i] = new_us[i] - reaction + feed * (np.float32(1) - us[i])
            # The trace that is added keeps subnormal numbers away, which are slow.
            vs[i] = new_vs[i] + reaction - (feed + kill) * vs[i] + np.float32(1e-12)


def gray_scott(rng: np.random.Generator, size: int, feed: float, kill: float) -> np.ndarray:
    """The catalyst on a periodic square, long after it was sown in random patches."""
    is_sown = random_field(rng, (size + 2, size + 2), 12) > 0.8
    u, v = (np.where(is_sown, *values).astype(np.float32) for values in ((0.5, 1), (0.25, 0)))
    _react(u, v, np.float32(feed), np.float32(kill), _STEPS)
    return v[1:-1, 1:-1]


class GrayScottStack(Stack):
    """The kinds take turns, and each member is a simulation of its own.

    >>> GrayScottStack(GrayScottSettings(count=3)).columns["Pattern"].tolist()
    ['Spots', 'Worms', 'Maze']
    """

    name = "concentration"

    def __init__(self, settings: GrayScottSettings) -> None:
        check_member_count(count := settings.count)
        kinds, self.settings = np.arange(count) % len(KINDS), settings
        scatter = np.random.default_rng(settings.seed).uniform(-_SCATTER, _SCATTER, (count, 2))
        feed, kill = np.round(np.array([*KINDS.values()])[kinds] + scatter, 5).T
        columns = {"Pattern": np.array([*KINDS])[kinds], "Feed": feed, "Kill": kill}
        super().__init__((count, settings.size, settings.size), columns)

    def read(self, indices: np.ndarray) -> np.ndarray:
        return np.stack([*map(self._field, indices)])

    def _field(self, index: int) -> np.ndarray:
        size, seed = self.settings.size, self.settings.seed
        rates = self.columns["Feed"][index], self.columns["Kill"][index]
        return cached_array(
            f"gray-scott-{_REVISION}-{size}-{seed}-{index}",
            lambda: gray_scott(np.random.default_rng((seed, index)), size, *rates),
        )
