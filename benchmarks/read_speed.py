"""How fast each format is opened and read, beside another version of the project.

The other version is the checkout at MORSE_ATLAS_BASELINE, or else the first release, from git.
Each version runs in a process of its own, on one thread; imports are left out of the figures.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

RELEASE = "9c9db2d"
ROOT = Path(__file__).parents[1]
STACK, SERIES, SIDE, REPEATS = 100, 50, 256, 7


def _netcdf(path: Path, fields: np.ndarray, packed: bool = False, **options: Any) -> None:
    import netCDF4

    with netCDF4.Dataset(path, "w", **options) as file:
        first = int("".join(filter(str.isdigit, path.stem)) or 0)
        for name, units, values in (
            ("time", "hours since 2000-01-01", first + np.arange(len(fields))),
            ("lat", "degrees_north", np.linspace(60, -60, SIDE)),
            ("lon", "degrees_east", np.linspace(0, 200, SIDE)),
        ):
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", name)[:] = values
            file[name].units = units
        field = file.createVariable("f", "i2" if packed else "f4", file.dimensions, fill_value=-999)
        field.setncatts({"scale_factor": 0.001, "add_offset": 1.0} if packed else {})
        field[:] = fields


def _hdf5(path: Path, fields: np.ndarray) -> None:
    import h5py

    with h5py.File(path, "w") as file:
        file["f"] = fields


def _amira(path: Path, fields: np.ndarray) -> None:
    header = (
        f"# AmiraMesh BINARY-LITTLE-ENDIAN 2.1\ndefine Lattice {SIDE} {SIDE} {len(fields)}\n"
        "Lattice { float Data } @1\n@1\n"
    )
    path.write_bytes(header.encode() + fields.tobytes())


def _vti(path: Path, fields: np.ndarray) -> None:
    from vtkmodules.vtkIOXML import vtkXMLImageDataWriter

    from morse_atlas.filters.convert import to_image

    writer = vtkXMLImageDataWriter()
    writer.SetInputData(to_image("f", fields))
    writer.SetFileName(str(path))
    writer.SetCompressorTypeToLZ4()
    writer.Write()


def _write(folder: Path) -> dict[str, str]:
    """Each case's name, and its files as a pattern."""
    import tifffile
    from PIL import Image
    from scipy.ndimage import gaussian_filter

    def picture(path: Path, fields: np.ndarray) -> None:
        Image.fromarray((128 + 999 * fields[0]).clip(0, 255).astype(np.uint8)).save(path)

    writers: dict[str, Callable[[Path, np.ndarray], None]] = {
        ".npy": np.save,
        ".npz": np.savez,
        "-deflated.npz": np.savez_compressed,
        ".tif": tifffile.imwrite,
        "-deflated.tif": lambda path, fields: tifffile.imwrite(path, fields, compression="zlib"),
        ".h5": _hdf5,
        ".nc": _netcdf,
        "-packed.nc": lambda path, fields: _netcdf(path, fields, True, format="NETCDF3_CLASSIC"),
        ".am": _amira,
        ".vti": _vti,
        ".png": picture,
        ".jpg": picture,
    }
    noise = np.random.default_rng(0).normal(size=(STACK, SIDE, SIDE)).astype(np.float32)
    fields, cases = gaussian_filter(noise, (0, 4, 4)), {}
    for number, (ending, write) in enumerate(writers.items()):
        (home := folder / str(number)).mkdir()
        if write is not picture:
            write(home / f"stack{ending}", fields)
            cases[f"{ending}, one file"] = str(home / f"stack{ending}")
        for step in range(SERIES):
            write(home / f"step_{step}{ending}", fields[step : step + 1])
        cases[f"{ending}, a file each"] = str(home / f"step_*{ending}")
    return cases


def _milliseconds_per_field(pattern: str) -> float:
    """To open the files and get every value into memory, where the arcs are drawn from."""
    import morse_atlas as ma

    start = time.process_time()
    collection = ma.read_fields(pattern)
    for batch in collection.batches():
        np.array(collection.read(batch), np.float32).sum()
    return 1000 * (time.process_time() - start) / len(collection)


def _baseline(folder: Path) -> Path:
    if checkout := os.environ.get("MORSE_ATLAS_BASELINE"):
        return Path(checkout)
    archive = subprocess.check_output(["git", "archive", RELEASE, "python_filters"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def main() -> None:
    from benchmarks.measure import print_table

    with tempfile.TemporaryDirectory() as scratch:
        cases, found = _write(Path(scratch)), []
        for checkout in _baseline(Path(scratch)), ROOT:
            paths = os.pathsep.join([str(checkout / "python_filters"), *sys.path])
            environment = os.environ | {"PYTHONPATH": paths, "OMP_NUM_THREADS": "1"}
            command = [sys.executable, __file__, *cases.values()]
            found.append(json.loads(subprocess.check_output(command, env=environment)))
    print(f"CPU milliseconds for each field of {SIDE} x {SIDE}, best of {REPEATS}.\n")
    rows = ((case, old, new, old / new) for case, old, new in zip(cases, *found, strict=True))
    print_table(["Files", "Baseline", "This version", "Speed-up"], rows)


if __name__ == "__main__":
    # Round after round, so that no case finds its own file in a cache of the reader's.
    rounds = [[*map(_milliseconds_per_field, sys.argv[1:])] for _ in range(REPEATS)]
    print(json.dumps(np.min(rounds, axis=0).tolist()))
