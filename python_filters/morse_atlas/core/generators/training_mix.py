"""The generated fields that the shipped models learn from: sparse to dense, smooth to rough.

Some have what real simulations have: a flat background, walls, or round-off. Every field is scaled
so that the one persistence threshold `THRESHOLD` suits it.
"""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np

from morse_atlas.core.fields.collection import Collection, Stack, check_member_count
from morse_atlas.core.generators.membranes import membranes
from morse_atlas.core.generators.noise import random_field
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.generators.synthetic import SyntheticStack
from morse_atlas.core.generators.textures import log_uniform, texture
from morse_atlas.core.parameters import MAX_SEED

THRESHOLD = 0.04
SYNTH_SHARE = 0.25
HOLED_SHARE = 0.08  # Of twins.

Shape = tuple[int, ...]
# A scene is a field in units of its persistence threshold.
Scene = Callable[[np.random.Generator, Shape], np.ndarray]


def _side(shape: Shape) -> float:
    return float(math.prod(shape) ** (1 / len(shape)))


def _random(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    size = _side(shape)
    calm = len(shape) - 1  # The lines of a volume as rough as an image would fill it.
    length, stretch = log_uniform(rng, 3 * calm, size * calm), max(log_uniform(rng, 0.3, 4), 1)
    field = random_field(rng, shape, length, log_uniform(rng, 1.5 * calm, 12), stretch)
    if rng.random() < 0.3:  # Calm and busy regions.
        field *= np.exp(random_field(rng, shape, size / 2))
    if rng.random() < 0.2:  # Creases, as in a magnitude.
        field = np.abs(field)
    return field * log_uniform(rng, 0.8, 40)


def _tissue(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    image = membranes(rng, shape, log_uniform(rng, 15, 100), grain=rng.uniform(8, 32))
    return image / np.float32(rng.uniform(20, 70))


def _wake(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """The speed or the vorticity magnitude of two rows of opposed, spreading vortices."""
    spacing = min(shape) * log_uniform(rng, 0.15, 1.2)
    y, x = ((np.arange(side, dtype=np.float32) - side / 2) / spacing for side in shape)
    heading = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.15) if len(x) == len(y) else 0
    places = ((x + 1j * y[:, None]) * np.exp(1j * heading)).astype(np.complex64)
    phase, middle, gap = rng.uniform(-1, 1), rng.normal(0, 0.2), rng.uniform(0.1, 0.5)
    core, spreading = rng.uniform(0.2, 0.7), rng.uniform(0, 0.1)
    velocity = np.full(places.shape, rng.uniform(1, 6), np.complex64)
    vorticity = np.zeros(places.shape, np.float32)
    reach = int(x[-1]) + 3
    for number in range(-reach, reach + 1):
        side = 1 if number % 2 else -1
        offsets = places - complex(number + phase, middle + side * gap)
        squared = offsets.real**2 + offsets.imag**2 + 1e-6
        profile = np.exp(-np.minimum(squared / (core * (1 + spreading) ** number) ** 2, 40))
        velocity -= 1j * side * offsets * ((1 - profile) / squared)
        vorticity += side * profile
    field = np.abs(velocity if rng.random() < 0.7 else vorticity)
    return field / field.std() * log_uniform(rng, 10, 1000)


def _waves(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """Two or three crossing waves, more or less bent."""
    size = _side(shape)
    places = np.indices(shape, np.float32)[::-1] / size
    bend = random_field(rng, shape, size / 2) * rng.uniform(0, 1.5)
    field = np.zeros(shape, np.float32)
    for _ in range(rng.integers(2, 4)):
        wave = (rng.normal(0, 1, len(shape)) * log_uniform(rng, 8, 40) / (len(shape) - 1)).tolist()
        field += np.sin(sum(map(np.multiply, wave, places)) + bend + rng.uniform(0, 2 * np.pi))
    return field * log_uniform(rng, 3, 100)


def _tubes(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """A tangle of tubes and rings of varying strength, where two random fields both vanish."""
    length = _side(shape) * log_uniform(rng, 0.4, 2)
    distances = np.hypot(*(random_field(rng, shape, length) for _ in range(2)))
    strength = np.exp(rng.uniform(0, 0.7) * random_field(rng, shape, length))
    return strength * np.exp(-((distances / rng.uniform(0.3, 1)) ** 2)) * log_uniform(rng, 5, 60)


def _blobs(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """From one to some dozens, more or less long, which may touch."""
    field, size = np.zeros(shape, np.float32), _side(shape) * log_uniform(rng, 0.04, 0.14)
    lowest = rng.choice([-1, 0.2, 0.2])
    for _ in range(int(log_uniform(rng, 1, 60))):
        offsets = (
            (np.arange(n, dtype=np.float32) - rng.uniform(0, n)) / (size * log_uniform(rng, 0.7, 2))
            for n in shape
        )
        field += rng.uniform(lowest, 1) * math.prod(
            np.ix_(*(np.exp(-np.minimum(d**2 / 2, 20)) for d in offsets))
        )
    return field * log_uniform(rng, 5, 60)


def _layered(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """A disturbed gradient or front along one axis, as in convection and mixing."""
    height = (
        np.indices(shape, np.float32, sparse=True)[axis := rng.integers(len(shape))] / shape[axis]
    )
    bend = random_field(rng, shape, _side(shape) * log_uniform(rng, 0.2, 0.8))
    front = (height - rng.uniform(0, 1) + bend * log_uniform(rng, 0.02, 0.4)) / log_uniform(
        rng, 0.05, 1
    )
    return np.tanh(front) * log_uniform(rng, 10, 100)


def _on_flat_ground(rng: np.random.Generator, field: np.ndarray) -> np.ndarray:
    """The field only in patches, as a plume or a front leaves most of its domain at rest."""
    patches = random_field(rng, field.shape, _side(field.shape) * rng.uniform(0.3, 1))
    envelope = np.clip((patches - rng.uniform(-0.5, 1.3)) * rng.uniform(1, 4), 0, 1)
    return (field - field.mean() + field.std() * rng.normal(0, 1.5)) * envelope**2


def _with_walls(rng: np.random.Generator, field: np.ndarray, wall: float) -> np.ndarray:
    """One or two boxes or discs of this value."""
    axes = [np.linspace(0, side, side, dtype=np.float32) for side in field.shape]
    field = field - field.min()
    for _ in range(rng.integers(1, 3)):
        along = [np.abs(v - rng.uniform(0, v[-1])) / (v[-1] * rng.uniform(0.04, 0.3)) for v in axes]
        reach = np.maximum if rng.random() < 0.6 else np.hypot
        field[reduce(reach, np.ix_(*along)) < 1] = wall
    return field


def _generated(rng: np.random.Generator, scene: Scene, shape: Shape) -> np.ndarray:
    field = scene(rng, shape).astype(np.float32) * rng.choice([1, 1, -1])
    if scene is not _tissue and rng.random() < 0.35:
        field = _on_flat_ground(rng, field)
    if rng.random() < 0.4:
        field = field + rng.uniform(0, 1.2) * rng.random(shape, np.float32)
    if rng.random() < 0.15:  # Round-off, as in a field saved in 6 to 12 bits.
        step = np.ptp(field) / 2 ** rng.uniform(6, 12) + 1e-9
        field = step * np.rint(field / step)
    if rng.random() < 0.12:
        field = _with_walls(rng, field, rng.choice([0, np.nan]))
    return (THRESHOLD * field).astype(np.float32)


# Family, scene, samples along each pixel, and share of the members that are not SYNTH.
_FLAT_PARTS: list[tuple[str, Scene, int, float]] = [
    ("Random", _random, 1, 0.24),
    ("Random", _random, 2, 0.18),
    ("Random", _random, 4, 0.06),
    ("Membranes", _tissue, 1, 0.18),
    ("Membranes", _tissue, 2, 0.04),
    ("Membranes", _tissue, 4, 0.03),
    ("Wake", _wake, 1, 0.20),
    ("Waves", _waves, 2, 0.07),
]
_VOLUME_PARTS: list[tuple[str, Scene, int, float]] = [
    ("Random", _random, 1, 0.3),
    ("Tubes", _tubes, 1, 0.3),
    ("Blobs", _blobs, 1, 0.2),
    ("Layers", _layered, 1, 0.15),
    ("Waves", _waves, 1, 0.05),
]


class SceneStack(Stack):
    """Each field follows from the key and its own number, whatever the count or the order."""

    def __init__(self, family: str, scene: Scene, shape: tuple[int, ...], key: tuple[int, ...]):
        super().__init__(shape, {"Family": family, "Variant": 0})
        self.scene, self.key = scene, key

    def read(self, indices: np.ndarray) -> np.ndarray:
        streams = (np.random.default_rng((*self.key, index)) for index in indices)
        return np.stack([_generated(rng, self.scene, self.shape[1:]) for rng in streams])


class TwinStack(Stack):
    """Random kinds of pattern, each realized twice in a row. Some of the fields have holes."""

    def __init__(self, kinds: int, shape: Shape, key: tuple[int, ...]) -> None:
        super().__init__((2 * kinds, *shape))
        self.key = key

    def read(self, indices: np.ndarray) -> np.ndarray:
        return np.stack([*map(self._field, indices)])

    def _field(self, index: int) -> np.ndarray:
        kind, chance = (
            np.random.default_rng((*self.key, index // 2, k)) for k in (0, 1 + index % 2)
        )
        field = texture(kind, chance, self.shape[1:])
        return _with_walls(chance, field, np.nan) if chance.random() < HOLED_SHARE else field


def _scenes(count: int, seed: int, pixels: Shape) -> list[Stack]:
    """`count` fields for images of this shape, of all the parts."""
    parts = _FLAT_PARTS if len(pixels) == 2 else _VOLUME_PARTS
    ends = np.rint(count * np.cumsum([share for *_, share in parts])).astype(int)
    return [
        SceneStack(family, scene, (size, *(fine * side for side in pixels)), (seed, part, *pixels))
        for part, ((family, scene, fine, _), size) in enumerate(
            zip(parts, np.diff(ends, prepend=0), strict=True)
        )
        if size
    ]


def _with_bases(stacks: list[Stack]) -> Collection:
    mix = Collection.of(stacks)
    return mix.with_columns({"Base": np.cumsum(mix.columns["Variant"] == 0) - 1})


def training_mix(count: int, seed: int = 0) -> Collection:
    """`count` square fields, with the columns Family, Base and Variant."""
    check_member_count(count)
    scenes = int((1 - SYNTH_SHARE) * count)
    # From the far end of the seeds, so that the SYNTH sets people try stay unseen.
    synth = SyntheticSettings(count=count - scenes, variants=1, seed=MAX_SEED - seed)
    return _with_bases([*_scenes(scenes, seed, (64, 64)), SyntheticStack(synth)])


def mix_of_shape(count: int, seed: int, pixels: Shape) -> Collection:
    """`count` fields for a wide image or for a volume. SYNTH has none such."""
    check_member_count(count)
    return _with_bases(_scenes(count, seed, pixels))
