"""Feature tracking beside TTK 0.9.9's, beside the map of the same file, and as the work grows."""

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

_TOLERANCE = 1  # TTK's threshold, in percent of the range.


def drifting(steps: int, length: float, out: np.ndarray | None = None) -> np.ndarray:
    """256 x 256 fields that move by half a sample a step, and slowly change."""
    rng = np.random.default_rng(0)
    first, second = (random_field(rng, (256, 1024), length, decay=12) for _ in range(2))
    fields = np.empty((steps, 256, 256), np.float32) if out is None else out
    for step in range(steps):
        columns = (np.arange(256) + step // 2) % 1024
        fields[step] = (
            np.cos(step / 100) * first[:, columns] + np.sin(step / 100) * second[:, columns]
        )
    return fields


def seconds_and_points(fields: np.ndarray) -> tuple[float, int]:
    seconds, found = timed(partial(ma.track_features, fields, slices_are_time=True), 5)
    return seconds, len(found.points["Feature"])


def main() -> None:
    with tempfile.TemporaryDirectory() as name, muted():
        folder = Path(name)
        if data := real_data():
            street = ma.read_fields(data / "vortex_street").read(slice(None))
            theirs = min(run_ttk(street, _TOLERANCE, folder, "tracks")[0] for _ in range(3))
            ours = seconds_and_points(street)[0]
            print_table(
                ["Vortex street, s", "TTK 0.9.9", "Ours", "Ratio"],
                [["Both kinds", theirs, ours, theirs / ours]],
            )
        sizes = {
            "200 steps": (200, 48),
            "Ten times the steps": (2000, 48),
            "Ten times the features": (200, 14),
        }
        rows = ([name, *seconds_and_points(drifting(*size))] for name, size in sizes.items())
        print_table(["In memory", "Seconds", "Points"], rows)
        stored = np.lib.format.open_memmap(
            path := folder / "steps.npy", "w+", np.float32, (10_000, 256, 256)
        )
        drifting(len(stored), 48, stored)
        stored.flush()
        rows = (
            [
                command,
                *measured(
                    sys.executable,
                    "-m",
                    "morse_atlas",
                    command,
                    path,
                    "--slices-are-time",
                    "-o",
                    folder / command,
                )[:2],
            ]
            for command in ("embed", "track")
        )
        print_table(["10,000 steps from a file", "Seconds", "Peak MB"], rows)
