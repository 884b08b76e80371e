"""Point clouds of known shape, and the paper's formulas as plainly as they can be written."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter

from morse_atlas.core.clouds.barcode import Barcode
from morse_atlas.core.clouds.settings import ShapeSettings
from morse_atlas.core.clouds.shapes import noisy_shape

COUNT = 1000
FIRST_SEED = 100_000  # The defaults were developed on seeds below 2,000.

Maker = Callable[[int], np.ndarray]


def seeds(count: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + count)


def shape(name: str, noise: float, dimension: int = 0) -> Maker:
    return lambda seed: noisy_shape(ShapeSettings(name, COUNT, noise, dimension, seed))  # type: ignore[arg-type]


def on_circle(angles: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def ring_of_clusters(clusters: int, noise: float) -> Maker:
    def make(seed: int) -> np.ndarray:
        random = np.random.default_rng(seed)
        centres = on_circle(2 * np.pi * random.integers(clusters, size=COUNT) / clusters)
        return random.normal(centres, noise)

    return make


def _ball(seed: int) -> np.ndarray:
    cube = np.random.default_rng(seed).uniform(-1, 1, (3 * COUNT, 3))
    return cube[np.linalg.norm(cube, axis=1) < 1][:COUNT]


HOLE_FREE: dict[str, Maker] = {
    "Gaussian": shape("point", 1),
    "Gaussian, stretched 3 to 1": lambda seed: shape("point", 1)(seed) * [3, 1],
    "Filled disc": shape("disc", 0),
    "Filled square": lambda seed: np.random.default_rng(seed).random((COUNT, 2)),
    "Filled ball": _ball,
}


def random_fields(smoothness: float, seed: int, modes: int = 0) -> np.ndarray:
    """157 fields of 50 x 50, smooth over this many time steps; with `modes`, mixes of so few."""
    random = np.random.default_rng(seed)
    if not modes:
        return gaussian_filter(random.normal(size=(357, 50, 50)), (smoothness, 6, 6))[100:257]
    patterns = gaussian_filter(random.normal(size=(modes + 1, 50, 50)), (0, 6, 6))
    weights = gaussian_filter(random.normal(size=(357, modes)), (smoothness, 0))[100:257]
    return patterns[0] + np.tensordot(weights / weights.std(), patterns[1:], 1)


def mean_gradient(probes: np.ndarray, sources: np.ndarray, sigma: float) -> np.ndarray:
    offsets = sources[None] - probes[:, None]
    weights = np.exp(-np.sum(offsets**2, axis=2, keepdims=True) / (2 * sigma**2))
    return np.mean(weights * offsets, axis=1) / sigma**2


def by_the_formulas(
    data: np.ndarray, rows: np.ndarray, sigma: float, omega: float, step: float, iterations: int
) -> np.ndarray:
    def gradient(subset: np.ndarray) -> np.ndarray:
        return mean_gradient(subset, data, sigma) - omega * mean_gradient(subset, subset, sigma)

    subset = data[rows]
    longest = np.linalg.norm(gradient(subset), axis=1).max()
    for _ in range(iterations):
        subset = subset + step * gradient(subset) / longest
    return subset


def loop_margin(barcode: Barcode) -> float:
    """The longest loop, over the longest of hole-free data."""
    return barcode.of_dimension(1)[0].length / barcode.null_lengths[1]
