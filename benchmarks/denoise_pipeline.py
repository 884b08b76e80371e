"""False holes through Topological Denoise and Persistence Barcode in ParaView. 3 minutes."""

import tempfile
from pathlib import Path

import numpy as np
from paraview import simple

from benchmarks.denoise_cases import HOLE_FREE, seeds
from benchmarks.measure import print_table
from morse_atlas.readers.vtk_data import rows_of
from morse_atlas.views.checked import errors_fail
from morse_atlas.views.scene import fetch, port

RUNS = 40
OTHER_SEEDS = 10_000  # Than those of the other benchmarks.


def has_hole(points: np.ndarray, seed: int) -> bool:
    with tempfile.TemporaryDirectory() as folder, errors_fail():
        np.save(path := Path(folder, "points.npy"), points)
        reader = simple.PointCloudReader(FileName=str(path))
        moved = simple.TopologicalDenoise(Input=reader, Seed=seed)
        bars = simple.PersistenceBarcode(Input=moved, MaxDimension=points.shape[1] - 1, Seed=seed)
        _, *holes, _ = rows_of(fetch(port(bars, "Betti"))).values()
        for source in (bars, moved, reader):
            simple.Delete(source)
    return bool(np.any(holes))


def main() -> None:
    rows = [
        (name, sum(has_hole(make(seed + OTHER_SEEDS), seed) for seed in seeds(RUNS)))
        for name, make in HOLE_FREE.items()
    ]
    print_table([f"Of {RUNS} runs in ParaView", "False loop or void"], rows)
