"""Whether the p-values of the confidence bands hold on data that they were not fitted to."""

from collections.abc import Iterator

import numpy as np

from benchmarks.denoise_cases import COUNT, Maker, drawn, on_circle, seeds
from benchmarks.measure import print_table
from morse_atlas.core.clouds.barcode import FEATURES
from morse_atlas.core.clouds.cycles import Walks
from morse_atlas.core.clouds.frames import without_noise_floor
from morse_atlas.core.clouds.geodesics import geodesic_diagrams
from morse_atlas.core.clouds.settings import BarcodeSettings

RUNS, FIRST_SEED = 100, 300_000
LEVELS = (0.01, 0.05, 0.25)


def _letter_l(random: np.random.Generator) -> np.ndarray:
    return random.random((COUNT, 2)) + random.choice([[0, 0], [1, 0], [2, 0], [0, 1]], COUNT)


def _three_branches(random: np.random.Generator) -> np.ndarray:
    return random.random((COUNT, 1)) * on_circle(2 * np.pi / 3 * random.integers(3, size=COUNT))


def _helix(random: np.random.Generator) -> np.ndarray:
    angles = random.uniform(0, 6 * np.pi, COUNT)
    return np.column_stack([on_circle(angles), angles / 6])


def _saddle(random: np.random.Generator) -> np.ndarray:
    x, y = random.uniform(-1, 1, (2, COUNT))
    return np.column_stack([x, y, x * x - y * y])


# No constant or rule may be chosen on these. Whoever does so must replace them.
HELD_OUT: dict[str, Maker] = {
    "Filled triangle, 100 points": drawn(lambda r: r.dirichlet([1, 1, 1], 100)[:, :2]),
    "Filled triangle, 5,000 points": drawn(lambda r: r.dirichlet([1, 1, 1], 5000)[:, :2]),
    "Filled L": drawn(_letter_l),
    "Three branches, noise 0.05": drawn(_three_branches, 0.05),
    "Log-normal": drawn(lambda r: r.lognormal(size=(COUNT, 2))),
    "Helix, noise 0.08": drawn(_helix, 0.08),
    "Saddle, noise 0.02": drawn(_saddle, 0.02),
    "Laplace in 3 dimensions": drawn(lambda r: r.laplace(size=(COUNT, 3))),
    "Filled cube in 6 dimensions": drawn(lambda r: r.random((COUNT, 6))),
    "Shares of 5 parts": drawn(lambda r: r.dirichlet([2] * 5, COUNT)),
}


def smallest_p_values(points: np.ndarray, seed: int) -> list[float]:
    """For each dimension, of the finite bars that the data support. Voids only in 3 dimensions."""
    settings = BarcodeSettings(2 if points.shape[1] == 3 else 1, seed=seed)
    diagrams = geodesic_diagrams(Walks(points, without_noise_floor(points, None)), settings)
    return [
        min((b.p_value for b in found.bars if b.is_candidate and b.death < np.inf), default=1)
        for found in diagrams
    ]


def rows() -> Iterator[tuple[object, ...]]:
    for name, make in HELD_OUT.items():
        p_values = np.array([smallest_p_values(make(s), s) for s in seeds(RUNS, FIRST_SEED)])
        counts = [", ".join(map(str, np.sum(p_values <= level, axis=0))) for level in LEVELS]
        yield name, *counts


def main() -> None:
    header = f"Of {RUNS} runs, with false {', '.join(FEATURES)}"
    print_table([header, *(f"p ≤ {level}" for level in LEVELS)], rows())
