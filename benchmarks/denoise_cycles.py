"""Whether collections of fields are found cyclic, from their latents and times. 5 minutes."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

import morse_atlas as ma
from benchmarks.denoise_cases import aperiodic_path, loop_margin, random_fields, seeds
from benchmarks.measure import print_table, real_data
from morse_atlas.core.clouds.verdict import barcode_of_points
from morse_atlas.readers.fields import read_fields


def verdicts(name: str, sequences: Iterable[Any]) -> tuple[object, ...]:
    return judged(name, (ma.encode(ma.arc_images(fields)) for fields in sequences))


def judged(name: str, latents: Iterable[np.ndarray]) -> tuple[object, ...]:
    barcodes = [barcode_of_points(rows, times=np.arange(len(rows))) for rows in latents]
    margins = [loop_margin(barcode) for barcode in barcodes if barcode.betti_numbers[1]]
    return name, len(barcodes), len(margins), min(margins, default="")


def rows() -> Iterator[tuple[object, ...]]:
    if data := real_data():
        crops = read_fields(data / "vortex_street", crop=50)
        tracks = (crops.take(np.flatnonzero(crops.columns["Crop"] == crop)) for crop in range(8))
        yield verdicts("Vortex street, each crop position", tracks)
    yield verdicts("Independent random fields", (random_fields(0, seed) for seed in seeds(20)))
    smooth = zip(seeds(30), [2, 4, 8, 16, 30] * 6, strict=True)
    yield verdicts("Smooth over 2 to 30 steps", (random_fields(t, seed) for seed, t in smooth))
    mixes = (random_fields((4, 8)[k % 2], s, (2, 3, 5)[k % 3]) for k, s in enumerate(seeds(45)))
    yield verdicts("Smooth mixes of 2 to 5 patterns", mixes)
    yield judged("Smooth paths of 2 or 3 numbers", map(aperiodic_path, seeds(100)))


def main() -> None:
    header = ["Fields", "Sequences", "With a significant loop", "Least length over the null's"]
    print_table(header, list(rows()))
