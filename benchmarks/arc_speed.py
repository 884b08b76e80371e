"""Fields to arc images, beside TTK 0.9.9, both on all cores."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import morse_atlas as ma
from benchmarks.measure import print_table, real_data, timed
from benchmarks.peers.ttk import run_ttk
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.generators.synthetic import synthetic_fields


def _cases() -> Iterator[tuple[str, np.ndarray, float]]:
    yield (
        "SYNTH, 256 x 256",
        synthetic_fields(SyntheticSettings(300, seed=31)).read(slice(None)),
        0.04,
    )
    if data := real_data():
        for size, count, threshold in (64, 100, 30), (512, 4, 130):
            crops = ma.read_fields(data / "em_tissue/stack2", crop=size, crop_count=count)
            yield f"Microscopy, {size} x {size}", crops.read(slice(None)), threshold


def _row(name: str, fields: np.ndarray, threshold: float) -> tuple[Any, ...]:
    with tempfile.TemporaryDirectory() as folder:
        theirs, _ = run_ttk(fields, threshold, Path(folder))
    ours, _ = timed(partial(ma.arc_images, fields, threshold=threshold), repeats=4)
    return name, len(fields), 1000 * theirs / len(fields), 1000 * ours / len(fields), theirs / ours


def main() -> None:
    header = ["Fields", "Count", "TTK 0.9.9, ms each", "Morse Atlas, ms each", "Times as fast"]
    print_table(header, (_row(*case) for case in _cases()))
