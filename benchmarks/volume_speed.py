"""Volumes beside TTK 0.9.9, and the memory of the largest ones."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import morse_atlas as ma
from benchmarks.measure import measured, print_table, real_data, timed
from benchmarks.peers.ttk import run_ttk
from morse_atlas.core.generators.noise import random_field
from morse_atlas.core.reporting import muted

_SHARE = 0.03  # Of the range: the threshold of the exact lines.
_FOR_TTK = 5


def random_volumes(count: int, side: int, length: float, decay: float = 8) -> np.ndarray:
    rng = np.random.default_rng(0)
    return np.stack([random_field(rng, (side,) * 3, length, decay) for _ in range(count)])


def speed_row(name: str, volumes: np.ndarray, folder: Path) -> list:
    threshold = _SHARE * float(np.ptp(volumes, axis=(1, 2, 3)).mean())
    some = volumes[:: len(volumes) // _FOR_TTK]
    theirs = run_ttk(some, threshold, folder)[0] / len(some)
    lines = partial(ma.arc_images, volumes, volumes=True)
    ours = [
        timed(work, 3)[0] / len(volumes)
        for work in (lambda: ma.encode(lines()), partial(lines, threshold=threshold))
    ]
    return [
        name,
        1000 * theirs,
        *(v for seconds in ours for v in (1000 * seconds, theirs / seconds)),
    ]


def memory_row(name: str, shape: tuple[int, ...], folder: Path) -> list:
    path = folder / "volumes.npy"
    stored = np.lib.format.open_memmap(path, "w+", np.float32, shape)
    for number in range(len(stored)):
        stored[number] = random_field(np.random.default_rng(number), shape[1:], shape[1] / 5)
    stored.flush()
    command = "-m", "morse_atlas", "embed", path, "--volumes", "-o", folder / "map"
    return [name, *measured(sys.executable, *command)[:2]]


def main() -> None:
    collections = {"Smooth": random_volumes(100, 64, 16), "Rough": random_volumes(100, 64, 8, 3)}
    if data := real_data():
        fingers = ma.read_fields(data / "fingers", volumes=True)
        collections["Fingers"] = np.stack([*map(fingers.field, range(len(fingers)))] * 5)
    with tempfile.TemporaryDirectory() as name, muted():
        folder = Path(name)
        header = ["64³, ms each", "TTK 0.9.9", "To the latent", "Ratio", "Exact lines", "Ratio"]
        print_table(header, (speed_row(*item, folder) for item in collections.items()))
        jobs = [
            ("One of 512³", (1, 512, 512, 512), folder),
            ("1,000 of 64³", (1000, 64, 64, 64), folder),
        ]
        print_table(["embed", "Seconds", "Peak MB"], (memory_row(*job) for job in jobs))
