"""Noisy samples of shapes whose Betti numbers are known."""

from collections.abc import Callable

import numpy as np

from morse_atlas.core.clouds.settings import ShapeSettings
from morse_atlas.core.errors import AtlasError

Sampler = Callable[[int, np.random.Generator], np.ndarray]


def noisy_shape(settings: ShapeSettings) -> np.ndarray:
    """Points spread uniformly over the shape, in the first coordinates, plus Gaussian noise."""
    random = np.random.default_rng(settings.seed)
    shape = _SAMPLERS[settings.shape](settings.count, random)
    dimension = settings.dimension or max(shape.shape[1], 2)
    if dimension < shape.shape[1]:
        raise AtlasError(f"A {settings.shape} needs dimension {shape.shape[1]} or more.")
    points = random.normal(0, settings.noise, (settings.count, dimension))
    points[:, : shape.shape[1]] += shape
    return points


def _sphere(count: int, random: np.random.Generator, dimension: int = 3) -> np.ndarray:
    directions = random.normal(size=(count, dimension))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _circle(count: int, random: np.random.Generator) -> np.ndarray:
    return _sphere(count, random, 2)


def _point(count: int, _: np.random.Generator) -> np.ndarray:
    return np.zeros((count, 1))


def _figure_eight(count: int, random: np.random.Generator) -> np.ndarray:
    return _circle(count, random) + random.choice([-1, 1], (count, 1)) * [1, 0]


def _disc(count: int, random: np.random.Generator) -> np.ndarray:
    return _circle(count, random) * np.sqrt(random.random((count, 1)))


def _torus(count: int, random: np.random.Generator) -> np.ndarray:
    # The outside of the tube has more area than the inside: invert the area up to each angle.
    angles = np.linspace(0, 2 * np.pi, 1024)
    tube = np.interp(random.uniform(0, 4 * np.pi, count), 2 * angles + np.sin(angles), angles)
    return np.column_stack([_circle(count, random) * (2 + np.cos(tube))[:, None], np.sin(tube)])


_SAMPLERS: dict[str, Sampler] = {
    "circle": _circle,
    "sphere": _sphere,
    "point": _point,
    "figure_eight": _figure_eight,
    "torus": _torus,
    "disc": _disc,
}
