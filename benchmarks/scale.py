"""The largest jobs, each in a process of its own."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter

from benchmarks.measure import measured, print_table, real_data

_APPLIES = """
import psutil
from paraview.simple import *
fields = SyntheticFields(Count=40, Size=128)
scatter = LatentProjector(Input=LatentEncoder(Input=ArcRasterizer(Input=fields)), Method="pca")
sizes = []
for fields.Seed in range(550):
    scatter.UpdatePipeline()
    sizes.append(psutil.Process().memory_info().rss / 2**20)
print(max(sizes[-50:]) - max(sizes[:50]))
"""


def _jobs(folder: Path) -> Iterator[tuple[Any, ...]]:
    def embed(*arguments: Any) -> tuple[float, float]:
        return measured("morse-atlas", "embed", *arguments, "-o", folder / "map")[:2]

    if data := real_data():
        stacks = sorted((data / "em_tissue").iterdir())
        yield (
            "`embed`, 30,000 crops of 512 x 512 of microscopy",
            *embed(*stacks, "--crop", 512, "--crop-count", 1875),
        )
    yield "`embed synth:100000`", *embed("synth:100000")
    noise = np.random.default_rng(0).standard_normal((8192, 8192), np.float32)
    np.save(folder / "one.npy", gaussian_filter(noise, 2))
    yield "`embed`, one field of 8192 x 8192", *embed(folder / "one.npy")
    run = measured("pvpython", "-c", _APPLIES)
    yield f"500 Applies, which add {float(run.output.split()[-1]):.1f} MB", *run[:2]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Job", "Seconds", "Peak MB"], _jobs(Path(folder)))
