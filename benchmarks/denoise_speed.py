"""Time for one gradient and for a verdict, and memory for a million points. 1 minute."""

import sys
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

import morse_atlas as ma
from benchmarks.denoise_cases import shape
from benchmarks.measure import measured, print_table, real_data, timed
from morse_atlas.core.clouds.gaussians import Gaussians

PROBES, SOURCES = 500, 50_000
DIMENSIONS = (2, 4, 8, 16, 17, 32, 64, 128, 256, 512)

_MILLION = (
    "import numpy, morse_atlas;"
    "morse_atlas.denoise(numpy.random.default_rng(0).normal(size=(10**6, 8)), {})"
)
_VERDICT = (
    "import morse_atlas; from benchmarks.denoise_cases import shape;"
    "assert morse_atlas.betti_numbers(shape('circle', {})(0)) == (1, 1)"
)
_OCTANE = (
    "import numpy, morse_atlas;"
    "points = numpy.loadtxt({!r}, delimiter=',');"
    "assert morse_atlas.betti_numbers(points, max_dimension=2) == (1, 1, 2)"
)


def by_cdist(probes: np.ndarray, sources: np.ndarray, sigma: float) -> np.ndarray:
    weights = cdist(probes, sources, "sqeuclidean")
    weights *= -0.5 / sigma**2
    return _gradient(np.exp(weights, out=weights), probes, sources, sigma)


def by_blas(probes: np.ndarray, sources: np.ndarray, sigma: float) -> np.ndarray:
    weights = (probes / sigma**2) @ sources.T
    weights -= np.einsum("ij,ij->i", sources, sources) / (2 * sigma**2)
    weights -= np.einsum("ij,ij->i", probes, probes)[:, None] / (2 * sigma**2)
    return _gradient(np.exp(weights, out=weights), probes, sources, sigma)


def _gradient(
    weights: np.ndarray, probes: np.ndarray, sources: np.ndarray, sigma: float
) -> np.ndarray:
    return (weights @ sources - weights.sum(axis=1)[:, None] * probes) / (len(sources) * sigma**2)


def gradient_row(dimension: int) -> tuple[object, ...]:
    sources = np.random.default_rng(0).normal(size=(SOURCES, dimension))
    probes, sigma = sources[:PROBES].copy(), 0.5 * dimension**0.5
    gaussians, singles = Gaussians(sources, sigma), sources.astype(np.float32)
    ours, (_, found) = timed(lambda: gaussians.at(probes), 15 if dimension < 32 else 4)
    blas, expected = timed(lambda: by_blas(singles[:PROBES], singles, sigma), 4)
    assert np.abs(found - expected).max() < 1e-3 * np.abs(expected).max()
    row = dimension, 1000 * ours, 1000 * blas, blas / ours
    if dimension != 8:
        return *row, "", ""
    scipy, _ = timed(lambda: by_cdist(probes, sources, sigma), 4)
    return *row, 1000 * scipy, scipy / ours


def main() -> None:
    header = ["Dimension", "Ours, ms", "float32 BLAS, ms", "Times as fast"]
    print_table([*header, "float64 cdist, ms", "Times as fast"], map(gradient_row, DIMENSIONS))

    ma.betti_numbers(shape("circle", 0.1)(0), level=0.2)  # So that compiling is not timed.
    circles = {noise: partial(ma.betti_numbers, shape("circle", noise)(0)) for noise in (0.1, 0.35)}
    print_table(
        ["Loops of a circle of 1,000 points, noise", "Seconds"],
        ((noise, timed(call, 3)[0]) for noise, call in circles.items()),
    )
    jobs = {
        "Verdict on a circle of 1,000 points, noise 0.1": _VERDICT.format(0.1),
        "The same at noise 0.35": _VERDICT.format(0.35),
        "De-noise 1,000,000 points in 8 dimensions": _MILLION.format(""),
        "The same, moving 2,000 of them once": _MILLION.format("subset=2000, iterations=1"),
    }
    if data := real_data():
        path = data / "clouds" / "pointsCycloOctane.csv"
        jobs["Cyclo-octane with voids"] = _OCTANE.format(str(path))
    print_table(
        ["Whole process", "Seconds", "Peak MB"],
        ((name, *measured(sys.executable, "-c", code)[:2]) for name, code in jobs.items()),
    )
