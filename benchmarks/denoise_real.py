"""The default verdict on real patches. 2 minutes."""

import numpy as np
from scipy.spatial import KDTree

from benchmarks.denoise_cases import loop_margin, seeds
from benchmarks.measure import print_table, real_data
from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.density import thresholded
from morse_atlas.core.clouds.settings import DensitySettings
from morse_atlas.core.clouds.verdict import barcode_of_points
from morse_atlas.readers.points import read_points

RUNS = 4


def verdicts(name: str, points: np.ndarray) -> tuple[object, ...]:
    barcodes = [barcode_of_points(points, seed=seed) for seed in seeds(RUNS)]
    right = sum(barcode.betti_numbers == (1, 1) for barcode in barcodes)
    return name, right, min(map(loop_margin, barcodes))


def main() -> None:
    if not (data := real_data()):
        return
    natural, published, ranges = (
        read_points(data / "patches" / f"{name}.mat")[0]
        for name in ("n50000Dct", "nk300c30Dct", "pointsRange")
    )
    print_table(
        [f"Of {RUNS} seeds", "Betti numbers (1, 1)", "Least length over the null's"],
        [verdicts("50,000 natural patches", natural), verdicts("15,000 range patches", ranges)],
    )
    kept = thresholded(Data.of(natural), DensitySettings(300, 30)).points
    found = np.sum(KDTree(kept).query(published)[0] < 1e-6)
    print(f"Density Threshold keeps {found:,} of the {len(published):,} published rows.")
