"""The generated fields that the shipped models learn from: sparse to dense, smooth to rough.

Every field is scaled so that the one persistence threshold `THRESHOLD` suits it. Members come in
pairs with one Base: the same scene through a slightly moved window, with fresh noise.
"""

from collections.abc import Callable

import numpy as np

from morse_atlas.core.fields.collection import Collection, Stack, check_member_count
from morse_atlas.core.generators.membranes import membranes
from morse_atlas.core.generators.noise import random_field
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.generators.synthetic import SyntheticStack
from morse_atlas.core.parameters import MAX_SEED

THRESHOLD = 0.04
SYNTH_SHARE = 0.3
VARIANTS = 2

# A scene is a square field in units of its persistence threshold.
Scene = Callable[[np.random.Generator, int], np.ndarray]


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _random(rng: np.random.Generator, size: int) -> np.ndarray:
    shape = (size, size)
    length, stretch = _log_uniform(rng, 3, size), max(_log_uniform(rng, 0.3, 4), 1)
    field = random_field(rng, shape, length, decay=_log_uniform(rng, 1.5, 12), stretch=stretch)
    if rng.random() < 0.3:  # Calm and busy regions.
        field *= np.exp(random_field(rng, shape, size / 2))
    if rng.random() < 0.2:  # Creases, as in a magnitude.
        field = np.abs(field)
    return field * _log_uniform(rng, 0.8, 40)


def _tissue(rng: np.random.Generator, size: int) -> np.ndarray:
    image = membranes(rng, (size, size), _log_uniform(rng, 15, 100), grain=rng.uniform(8, 32))
    return image / np.float32(rng.uniform(20, 70))


def _wake(rng: np.random.Generator, size: int) -> np.ndarray:
    """The speed or the vorticity magnitude of two rows of opposed, spreading vortices."""
    spacing = size * _log_uniform(rng, 0.15, 1.2)
    axis = (np.arange(size, dtype=np.float32) - size / 2) / spacing
    heading = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.15)
    places = ((axis + 1j * axis[:, None]) * np.exp(1j * heading)).astype(np.complex64)
    phase, middle, gap = rng.uniform(-1, 1), rng.normal(0, 0.2), rng.uniform(0.1, 0.5)
    core, spreading = rng.uniform(0.2, 0.7), rng.uniform(0, 0.1)
    velocity = np.full(places.shape, rng.uniform(1, 6), np.complex64)
    vorticity = np.zeros(places.shape, np.float32)
    reach = int(axis[-1]) + 3
    for number in range(-reach, reach + 1):
        side = 1 if number % 2 else -1
        offsets = places - complex(number + phase, middle + side * gap)
        squared = offsets.real**2 + offsets.imag**2 + 1e-6
        profile = np.exp(-np.minimum(squared / (core * (1 + spreading) ** number) ** 2, 40))
        velocity -= 1j * side * offsets * ((1 - profile) / squared)
        vorticity += side * profile
    field = np.abs(velocity if rng.random() < 0.7 else vorticity)
    return field / field.std() * _log_uniform(rng, 10, 1000)


def _waves(rng: np.random.Generator, size: int) -> np.ndarray:
    """Two or three crossing waves, more or less bent."""
    y, x = np.indices((size, size), np.float32) / size
    bend = random_field(rng, (size, size), size / 2) * rng.uniform(0, 1.5)
    field = np.zeros((size, size), np.float32)
    for _ in range(rng.integers(2, 4)):
        along_x, along_y = (rng.normal(0, 1, 2) * _log_uniform(rng, 8, 40)).tolist()
        field += np.sin(along_x * x + along_y * y + bend + rng.uniform(0, 2 * np.pi))
    return field * _log_uniform(rng, 3, 100)


# Family, scene, field size, and share of the members that are not SYNTH.
_PARTS: list[tuple[str, Scene, int, float]] = [
    ("Random", _random, 64, 0.18),
    ("Random", _random, 128, 0.12),
    ("Random", _random, 256, 0.12),
    ("Membranes", _tissue, 64, 0.22),
    ("Membranes", _tissue, 128, 0.04),
    ("Membranes", _tissue, 256, 0.05),
    ("Wake", _wake, 64, 0.20),
    ("Waves", _waves, 128, 0.07),
]


class SceneStack(Stack):
    """Each field follows from the key and its own number, whatever the count or the order."""

    def __init__(self, family: str, scene: Scene, size: int, count: int, key: tuple[int, ...]):
        base, variant = np.divmod(np.arange(count), VARIANTS)
        super().__init__((count, size, size), {"Family": family, "Base": base, "Variant": variant})
        self.scene, self.key = scene, key

    def read(self, indices: np.ndarray) -> np.ndarray:
        bases, variants = np.divmod(indices, VARIANTS)
        views = {base: self._views(base) for base in np.unique(bases)}
        return np.stack([views[b][v] for b, v in zip(bases, variants, strict=True)])

    def _views(self, base: int) -> list[np.ndarray]:
        rng = np.random.default_rng((*self.key, base))
        size = self.shape[1]
        margin = size // 8
        scene = self.scene(rng, size + margin).astype(np.float32)
        noise = rng.uniform(0, 1.2) * rng.integers(2)
        corners = rng.binomial(margin, 0.5, (VARIANTS, 2))
        views = (scene[y : y + size, x : x + size] for y, x in corners)
        return [THRESHOLD * (view + noise * rng.random(view.shape, np.float32)) for view in views]


def training_mix(count: int, seed: int = 0) -> Collection:
    """`count` members, with the columns Family, Base and Variant."""
    check_member_count(count)
    shares = np.array([share for *_, share in _PARTS]) * (1 - SYNTH_SHARE)
    counts = (shares * count).astype(int).tolist()
    stacks: list[Stack] = [
        SceneStack(family, scene, size, counts[part], key=(seed, 2, part))
        for part, (family, scene, size, _) in enumerate(_PARTS)
        if counts[part]
    ]
    # From the far end of the seeds, so that the SYNTH sets people try stay unseen.
    synth = SyntheticSettings(count=count - sum(counts), seed=MAX_SEED - seed)
    mix = Collection.of([*stacks, SyntheticStack(synth)])
    return mix.with_columns({"Base": np.cumsum(mix.columns["Variant"] == 0) - 1})
