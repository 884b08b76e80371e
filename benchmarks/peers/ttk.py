"""TTK 0.9.9, which runs in an environment of its own."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

import numpy as np


def ttk_python() -> Path | None:
    path = Path(os.environ.get("MORSE_ATLAS_TTK_PYTHON", ""))
    return path if path.is_file() else None


def run_ttk(
    fields: Iterable[np.ndarray], threshold: float, folder: Path, job: str = "separatrices"
) -> tuple[float, list[Path]]:
    """TTK's seconds on all cores, without files and start-up, and the files of the driver's job."""
    named = {str(number): field for number, field in enumerate(fields)}
    np.savez(folder / "fields.npz", **named)
    driver = Path(__file__).with_name("ttk_driver.py")
    command = [ttk_python(), "-I", driver, job, folder / "fields.npz", threshold, folder]
    output = subprocess.check_output([*map(str, command)], text=True)
    return float(output.split()[-1]), [folder / f"{name}.vtu" for name in named]
