"""Kloke and Carlsson's experiments, with density thresholding beside them. 4 minutes."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import morse_atlas as ma
from benchmarks.denoise_cases import by_the_formulas, seeds, shape
from benchmarks.measure import print_table
from morse_atlas.core.clouds.barcode import Barcode
from morse_atlas.core.clouds.cloud import Cloud, Data
from morse_atlas.core.clouds.denoising import denoised
from morse_atlas.core.clouds.density import thresholded
from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings, DensitySettings
from morse_atlas.core.clouds.verdict import barcode_of

RUNS = 20

# Shape, noise, sigma, the paper's k for thresholding, and the dimension to look at.
EXPERIMENTS = (
    ("circle", 0.7, 0.6, 75, 1),
    ("sphere", 0.3, 0.35, 30, 2),
    ("point", 0.7, 0.6, 75, 1),
)


def stands_out(barcode: Barcode, noise: float) -> bool:
    """What the eye takes for a hole: a bar thrice as long as the next, and not a speck."""
    first, second, *_ = [bar.length for bar in barcode.of_dimension(barcode.max_dimension)] + [0, 0]
    return first > max(3 * second, noise / 10)


def experiments() -> Iterator[tuple[object, ...]]:
    for name, noise, sigma, neighbours, top in EXPERIMENTS:
        moving = DenoiseSettings(sigma=sigma, omega=0.1, step=0.05, iterations=200, subset=100)
        treatments: dict[str, Callable[[Data], Cloud]] = {
            f"De-noised, sigma {sigma}": partial(denoised, settings=moving),
            f"Densest 30%, k = {neighbours}": partial(
                thresholded, settings=DensitySettings(neighbours, 30)
            ),
        }
        for label, treat in treatments.items():
            clouds = [treat(Data.of(shape(name, noise)(seed))) for seed in seeds(RUNS)]
            barcodes = [barcode_of(cloud, BarcodeSettings(top)) for cloud in clouds]
            own = [barcode_of(cloud, BarcodeSettings(top, significance=False)) for cloud in clouds]
            yield (
                f"{name.title()}, noise {noise}",
                label,
                float(np.median([np.sqrt(cloud.points.var(axis=0).sum()) for cloud in clouds])),
                sum(stands_out(barcode, noise) for barcode in own),
                sum(barcode.betti_numbers[top] == 1 for barcode in barcodes),
            )


def agreement() -> Iterator[tuple[object, ...]]:
    rows = np.arange(100)
    for offset in (0, 10**6):
        points = shape("circle", 0.7)(seeds(1)[0]) + offset
        expected = by_the_formulas(points, rows, sigma=0.6, omega=0.1, step=0.05, iterations=200)
        given = {"sigma": 0.6, "omega": 0.1, "step": 0.05, "iterations": 200, "subset": rows}
        found = (ma.denoise(points, precision=p, **given) for p in ("auto", "single"))
        yield offset, *(float(np.abs(moved - expected).max()) for moved in found)


def main() -> None:
    print_table(["Offset", "Largest difference from the formulas", "In single"], agreement())
    header = [f"Of {RUNS} runs", "Treatment", "Median radius", "One bar stands out", "Significant"]
    print_table(header, experiments())
