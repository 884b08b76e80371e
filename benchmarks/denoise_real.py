"""The default verdict on real clouds of known shape. 4 minutes."""

from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from benchmarks.denoise_cases import loop_margin, seeds
from benchmarks.measure import print_table, real_data
from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.density import thresholded
from morse_atlas.core.clouds.settings import DensitySettings
from morse_atlas.core.clouds.verdict import barcode_of_points
from morse_atlas.readers.points import read_points

RUNS = 10

# The file, its columns and the known Betti numbers.
CLOUDS: dict[str, tuple[str, list[str], tuple[int, ...]]] = {
    "Cyclo-octane": ("clouds/pointsCycloOctane.csv", [], (1, 1, 2)),
    "Torus grid": ("clouds/pointsTorusGrid.mat", [], (1, 2, 1)),
    "Cell cycle": ("clouds/pallium_scVI_IPC.h5", ["scVI"], (1, 1)),
    "Natural patches": ("patches/n50000Dct.mat", [], (1, 1)),
    "Range patches": ("patches/pointsRange.mat", [], (1, 1)),
}


def verdicts(name: str, data: Path) -> tuple[object, ...]:
    file, columns, betti = CLOUDS[name]
    points, top = read_points(data / file, columns)[0], len(betti) - 1
    barcodes = [barcode_of_points(points, max_dimension=top, seed=seed) for seed in seeds(RUNS)]
    right = sum(barcode.betti_numbers == betti for barcode in barcodes)
    sources = ", ".join(sorted({barcode.sources[1] for barcode in barcodes}))
    return name, betti, right, sources, min(map(loop_margin, barcodes))


def main() -> None:
    if not (data := real_data()):
        return
    header = [f"Of {RUNS} seeds", "Betti numbers", "Right", "Loops seen in", "Least margin"]
    print_table(header, (verdicts(name, data) for name in CLOUDS))
    natural, published = (
        read_points(data / "patches" / f"{name}.mat")[0] for name in ("n50000Dct", "nk300c30Dct")
    )
    kept = thresholded(Data.of(natural), DensitySettings(300, 30)).points
    found = np.sum(KDTree(kept).query(published)[0] < 1e-6)
    print(f"Density Threshold keeps {found:,} of the {len(published):,} published rows.")
