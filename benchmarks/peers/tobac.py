"""tobac, which runs in an environment of its own."""

import os
import subprocess
from pathlib import Path

import pandas


def tobac_python() -> Path | None:
    path = Path(os.environ.get("MORSE_ATLAS_TOBAC_PYTHON", ""))
    return path if path.is_file() else None


def run_tobac(file: Path, folder: Path) -> tuple[float, pandas.DataFrame]:
    """Return tobac's seconds for a file's lows, without reading and start-up, and its tracks."""
    driver, table = Path(__file__).with_name("tobac_driver.py"), folder / "tobac.csv"
    output = subprocess.check_output(
        [*map(str, [tobac_python(), "-I", driver, file, table])], text=True
    )
    return float(output.split()[-1]), pandas.read_csv(table)
