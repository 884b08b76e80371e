"""Point clouds of known shape, and the paper's formulas as plainly as they can be written."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist
from sklearn.datasets import make_moons, make_s_curve, make_swiss_roll

from morse_atlas.core.clouds.barcode import Barcode, Unresolved
from morse_atlas.core.clouds.settings import ShapeSettings
from morse_atlas.core.clouds.shapes import noisy_shape

COUNT = 1000
FIRST_SEED = 100_000  # The defaults were developed on seeds below 2,000.

Maker = Callable[[int], np.ndarray]


def seeds(count: int, first: int = FIRST_SEED) -> range:
    return range(first, first + count)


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


def drawn(make: Callable[[np.random.Generator], np.ndarray], noise: float = 0) -> Maker:
    def with_noise(seed: int) -> np.ndarray:
        random = np.random.default_rng(seed)
        points = make(random)
        return random.normal(points, noise) if noise else points

    return with_noise


def sphere(random: np.random.Generator, count: int, dimension: int = 3) -> np.ndarray:
    directions = random.normal(size=(count, dimension))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def circle(random: np.random.Generator, count: int) -> np.ndarray:
    return sphere(random, count, 2)


def trefoil(angles: np.ndarray) -> np.ndarray:
    return np.column_stack([on_circle(angles) + 2 * on_circle(-2 * angles), np.sin(3 * angles)])


def _complete_graph(random: np.random.Generator) -> np.ndarray:
    starts, ends = np.eye(5)[random.choice([*combinations(range(5), 2)], COUNT).T]
    return starts + random.random((COUNT, 1)) * (ends - starts)


def _spiral(random: np.random.Generator) -> np.ndarray:
    turns = random.uniform(0.5, 3, COUNT)
    return turns[:, None] / 3 * on_circle(2 * np.pi * turns)


def _bumps(random: np.random.Generator) -> np.ndarray:
    """A blob at 400 places in a square, as 300 sensors see it."""
    return np.exp(-50 * cdist(random.random((400, 2)), random.random((300, 2))) ** 2)


def _geodesics_on_a_sphere(random: np.random.Generator) -> np.ndarray:
    points = sphere(random, 400)
    return 2 * np.arcsin(cdist(points, points).clip(max=2) / 2)


def _geodesics_on_a_flat_torus(random: np.random.Generator) -> np.ndarray:
    points = random.random((500, 2))
    offsets = np.abs(points[:, None] - points)
    return np.linalg.norm(np.minimum(offsets, 1 - offsets), axis=2)


def triplicates(make: Maker, jitter: float, shuffled: bool = False) -> Maker:
    def measure(seed: int) -> np.ndarray:
        random = np.random.default_rng([seed, 1])
        points = random.normal(np.repeat(make(seed)[:200], 3, axis=0), jitter)
        return random.permutation(points) if shuffled else points

    return measure


_IN_A_ROW = np.arange(1500)[:, None] % 5 * [3, 0]

FINE_SHAPES: dict[str, tuple[Maker, tuple[int, ...]]] = {
    "Torus, noise 0.05": (shape("torus", 0.05), (1, 2, 1)),
    "Flat torus in 20 dimensions, noise 0.05": (
        drawn(lambda r: np.c_[circle(r, COUNT), circle(r, COUNT), np.zeros((COUNT, 16))], 0.05),
        (1, 2, 1),
    ),
    "Spheres of radius 1 and 0.4, noise 0.02": (
        drawn(lambda r: np.r_[sphere(r, 600), 0.4 * sphere(r, 400) + [2.2, 0, 0]], 0.02),
        (2, 0, 2),
    ),
    "Circles of radius 1 and 0.2, noise 0.03": (
        drawn(lambda r: np.r_[circle(r, 830), 0.2 * circle(r, 170) + [1.6, 0]], 0.03),
        (2, 2),
    ),
    "Five circles of 300 points, noise 0.08": (
        drawn(lambda r: circle(r, 1500) + _IN_A_ROW, 0.08),
        (5, 5),
    ),
    "Complete graph on five points, noise 0.02": (drawn(_complete_graph, 0.02), (1, 6)),
    "Circle with 30% outliers, noise 0.05": (
        drawn(lambda r: np.r_[circle(r, 700), r.uniform(-1.5, 1.5, (300, 2))], 0.05),
        (1, 1),
    ),
    "Circle of 300 points, no noise": (drawn(lambda r: circle(r, 300)), (1, 1)),
    "Circle of 200 triplicates, noise 0.1, jitter 0.02": (
        triplicates(shape("circle", 0.1), 0.02),
        (1, 1),
    ),
    "Bowl: a sphere without its top 15%": (
        drawn(lambda r: (points := sphere(r, COUNT))[points[:, 2] < 0.7]),
        (1, 0, 0),
    ),
    "Geodesic distances of 400 points on a sphere": (drawn(_geodesics_on_a_sphere), (1, 0, 1)),
    "Geodesic distances of 500 points on a flat torus": (drawn(_geodesics_on_a_flat_torus), (1, 2)),
}

NO_BLOBS: dict[str, Maker] = {
    "Two moons, noise 0.08": lambda seed: make_moons(COUNT, noise=0.08, random_state=seed)[0],
    "Two moons, noise 0.1": lambda seed: make_moons(COUNT, noise=0.1, random_state=seed)[0],
    "Swiss roll, noise 0.2": lambda seed: make_swiss_roll(COUNT, noise=0.2, random_state=seed)[0],
    "S-curve, noise 0.05": lambda seed: make_s_curve(COUNT, noise=0.05, random_state=seed)[0],
    "Spiral, noise 0.03": drawn(_spiral, 0.03),
    "C, noise 0.1": drawn(lambda r: on_circle(r.uniform(0, 5.3, COUNT)), 0.1),
    "Student's t, 2 degrees of freedom": drawn(lambda r: r.standard_t(2, (COUNT, 2))),
    "Exponential": drawn(lambda r: r.exponential(size=(COUNT, 2))),
    "Poisson counts, mean 3": drawn(lambda r: r.poisson(3, (COUNT, 2))),
    "Sheet of 400 points, bent through 300 dimensions": drawn(_bumps),
    "Gaussian of 200 triplicates, jitter 0.02": triplicates(shape("point", 1), 0.02),
    "The same, rows shuffled": triplicates(shape("point", 1), 0.02, shuffled=True),
}


def aperiodic_path(seed: int) -> np.ndarray:
    """157 steps of 2 or 3 numbers that are smooth over 4, 8 or 16 steps."""
    noise = np.random.default_rng(seed).normal(size=(357, 2 + seed % 2))
    return gaussian_filter(noise, (4 * 2 ** (seed % 3), 0))[100:257]


def agreement(turns: ArrayLike, radians: np.ndarray) -> float:
    """The mean resultant length of the difference of two angles, in the better direction."""
    found = np.exp(2j * np.pi * np.ravel(turns))
    return max(abs(np.mean(found * np.exp(sense * 1j * radians))) for sense in (1, -1))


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


def unresolved(verdicts: list[tuple[int, ...]]) -> int:
    """How many verdicts have an unresolved count. `==` does not tell it from a plain one."""
    return sum(any(isinstance(count, Unresolved) for count in betti) for betti in verdicts)


def loop_margin(barcode: Barcode) -> float:
    """The longest loop, over the longest of hole-free data."""
    return barcode.of_dimension(1)[0].length / barcode.null_lengths[1]
