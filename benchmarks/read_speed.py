"""How fast each format is opened and read, beside another version of the project.

The other version is the checkout at MORSE_ATLAS_BASELINE, or else commit 13422c2, from git. The
two take turns, each case in a process of its own on one thread. Imports are left out.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

RELEASE = "13422c2"
ROOT = Path(__file__).parents[1]
STACK, SERIES, SIDE, REPEATS, ROUNDS = 10_000, 200, 64, 3, 2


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


def _hdf5(path: Path, fields: np.ndarray, **options: Any) -> None:
    import h5py

    with h5py.File(path, "w") as file:
        file.create_dataset("f", data=fields, **options)


def _amira(path: Path, fields: np.ndarray) -> None:
    header = (
        f"# AmiraMesh BINARY-LITTLE-ENDIAN 2.1\ndefine Lattice {SIDE} {SIDE} {len(fields)}\n"
        "Lattice { float Data } @1\n@1\n"
    )
    path.write_bytes(header.encode() + fields.tobytes())


def _vtk(path: Path, fields: np.ndarray) -> None:
    from vtkmodules import vtkIOImage, vtkIOLegacy, vtkIOXML

    from morse_atlas.filters.convert import to_image

    if path.suffix == ".vti":
        (writer := vtkIOXML.vtkXMLImageDataWriter()).SetCompressorTypeToLZ4()
    elif path.suffix == ".vtk":
        (writer := vtkIOLegacy.vtkDataSetWriter()).SetFileTypeToBinary()
    else:
        writer = vtkIOImage.vtkNIFTIImageWriter()
    writer.SetInputData(to_image("f", fields))
    writer.SetFileName(str(path))
    writer.Write()


def _zarr(path: Path, fields: np.ndarray) -> None:
    import xarray

    chunks = {"f": {"chunks": (min(len(fields), 64), SIDE, SIDE)}}
    xarray.Dataset({"f": (("z", "y", "x"), fields)}).to_zarr(path, encoding=chunks)


def _grib(path: Path, fields: np.ndarray) -> None:
    import eccodes

    message = eccodes.codes_grib_new_from_samples("regular_ll_sfc_grib2")
    keys = {"Ni": SIDE, "Nj": SIDE, "longitudeOfLastGridPoint": (SIDE - 1) * 10**6}
    keys |= {"latitudeOfFirstGridPoint": (SIDE - 1) * 10**6, "iDirectionIncrement": 10**6}
    eccodes.codes_set_key_vals(message, keys | {"jDirectionIncrement": 10**6})
    with path.open("wb") as file:
        for step, field in enumerate(fields, int("".join(filter(str.isdigit, path.stem)) or 0)):
            eccodes.codes_set(message, "step", step)
            eccodes.codes_set_values(message, field.ravel().astype(float))
            eccodes.codes_write(message, file)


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
        "-deflated.h5": partial(_hdf5, compression="gzip", chunks=(1, SIDE, SIDE)),
        ".nc": _netcdf,
        "-packed.nc": lambda path, fields: _netcdf(path, fields, True, format="NETCDF3_CLASSIC"),
        ".am": _amira,
        ".vti": _vtk,
        ".vtk": _vtk,
        ".nii": _vtk,
        ".zarr": _zarr,
        ".grib": _grib,
        ".txt": lambda path, fields: np.savetxt(path, fields[0]),
        ".png": picture,
        ".jpg": picture,
    }
    noise = np.random.default_rng(0).normal(size=(STACK, SIDE, SIDE)).astype(np.float32)
    fields, cases = gaussian_filter(noise, (0, 4, 4)), {}
    for number, (ending, write) in enumerate(writers.items()):
        (home := folder / str(number)).mkdir()
        if ending not in (".txt", ".png", ".jpg"):
            write(home / f"stack{ending}", fields)
            cases[f"{ending}, one file"] = str(home / f"stack{ending}")
        for step in range(SERIES):
            write(home / f"step_{step}{ending}", fields[step : step + 1])
        cases[f"{ending}, a file each"] = str(home / f"step_*{ending}")
    return cases


def _measured(pattern: str) -> tuple[float, float]:
    """CPU microseconds for each field, to open the files and read all, and the MB that it takes."""
    import morse_atlas as ma

    def read(name: str) -> float:
        if name == pattern:  # Other files first, so that no cache of the reader's holds this one.
            read(str(Path(name).with_name("step_1?[!0-9]*")))
        start = time.process_time()
        collection = ma.read_fields(name)
        for batch in collection.batches():
            np.array(collection.read(batch), np.float32).sum()
        return 1e6 * (time.process_time() - start) / len(collection)

    try:
        read(str(Path(pattern).with_name("step_1[!0-9]*")))
    except ma.AtlasError:
        return np.nan, np.nan
    Path("/proc/self/clear_refs").write_text("5")  # The peak counts from here.
    before = _peak_megabytes()
    first, grown = read(pattern), _peak_megabytes() - before
    return min([first, *(read(pattern) for _ in range(REPEATS - 1))]), grown


def _peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1000


def _baseline(folder: Path) -> Path:
    if checkout := os.environ.get("MORSE_ATLAS_BASELINE"):
        return Path(checkout)
    archive = subprocess.check_output(["git", "archive", RELEASE, "python_filters"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def _in_a_process(checkout: Path, pattern: str) -> list[float]:
    paths = os.pathsep.join([str(checkout / "python_filters"), *sys.path])
    environment = os.environ | {"PYTHONPATH": paths, "OMP_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output([sys.executable, __file__, pattern], env=environment))


def main() -> None:
    from benchmarks.measure import print_table

    with tempfile.TemporaryDirectory() as scratch:
        cases, checkouts, rows = _write(Path(scratch)), (_baseline(Path(scratch)), ROOT), []
        for case, pattern in cases.items():
            rounds = [[_in_a_process(c, pattern) for c in checkouts] for _ in range(ROUNDS)]
            (old, old_peak), (new, new_peak) = np.min(rounds, axis=0)
            rows.append((case, old, new, new / old, old_peak, new_peak))
    print(
        f"CPU microseconds for each field of {SIDE} x {SIDE}, best of {ROUNDS * REPEATS}. One file"
        f" holds {STACK:,} fields, or {STACK * SIDE**2 * 4 / 1e6:.0f} MB; a series has {SERIES}.\n"
    )
    print_table(["Files", "Baseline", "This version", "Ratio", "Baseline's MB", "MB"], rows)


if __name__ == "__main__":
    print(json.dumps(_measured(sys.argv[1])))
