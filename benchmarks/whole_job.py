"""`embed` of 10,000 fields from a file, as a whole process, beside the release before."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import morse_atlas as ma
from benchmarks.measure import measured, print_table

RELEASE, COUNT, REPEATS = "c3202fb", 10_000, 3


def unpack_release(folder: Path) -> None:
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)


def _write_inputs(folder: Path) -> None:
    fields = ma.read_fields(f"synth:{COUNT}")
    whole = np.lib.format.open_memmap(folder / "fields.npy", "w+", np.float32, (COUNT, 256, 256))
    for batch in fields.batches():
        whole[batch] = fields.read(batch)
    whole.flush()
    np.save(folder / "few.npy", whole[:50])
    unpack_release(folder)


def _rows(folder: Path) -> Iterator[tuple[Any, ...]]:
    for name, options in ("Threshold 0.04", ["--threshold", 0.04]), ("Defaults", []):
        # Each in its own environment, and in turns, so that both meet the same machine.
        commands = [
            (root / "run", "morse-atlas", "embed", *options, "-o", folder / f"map{number}")
            for number, root in enumerate((folder, Path(__file__).parents[1]))
        ]
        for command in commands:
            measured(*command, folder / "few.npy", PYTHONPATH="")  # Compiles the kernels.
        turns = [
            [measured(*command, folder / "fields.npy", PYTHONPATH="") for command in commands]
            for _ in range(REPEATS)
        ]
        theirs, ours = map(min, zip(*turns, strict=True))
        yield name, theirs.seconds, ours.seconds, theirs.seconds / ours.seconds, ours.peak_megabytes


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        _write_inputs(folder := Path(name))
        print_table(["", f"{RELEASE}, s", "Today, s", "Times as fast", "Peak MB"], _rows(folder))
