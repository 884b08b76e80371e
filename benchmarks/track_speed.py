"""Feature tracking beside TTK 0.9.9 and tobac, and as the work grows."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import xarray
from vtkmodules.vtkFiltersSources import vtkSphereSource
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

import morse_atlas as ma
from benchmarks.measure import measured, print_table, real_data, timed
from benchmarks.peers.tobac import run_tobac, tobac_python
from benchmarks.peers.ttk import run_ttk
from morse_atlas.core.generators.noise import random_field
from morse_atlas.core.reporting import muted
from morse_atlas.readers.vtk_data import points_of

_TOLERANCE = 1  # TTK's threshold, in percent of the range.


def drifting(steps: int, length: float, out: np.ndarray | None = None) -> np.ndarray:
    """Return 256 x 256 fields that move by half a sample a step, and slowly change."""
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


def beside_ttk(data: Path, folder: Path) -> list[object]:
    street = ma.read_fields(data / "vortex_street").read(slice(None))
    theirs = min(run_ttk(street, _TOLERANCE, folder, "tracks")[0] for _ in range(3))
    ours = seconds_and_points(street)[0]
    return ["Vortex street, both kinds", "TTK 0.9.9", theirs, ours, theirs / ours]


def beside_tobac(data: Path, folder: Path) -> Iterator[list[object]]:
    theirs = run_tobac(file := data / "storms/era5.nc", folder)[0]
    for name, given in ("in memory", xarray.load_dataset(file)), ("with our reading", file):
        ours = timed(partial(ma.track_features, given, array="msl", kind="minima"), 5)[0]
        yield [f"Storms, {name}", "tobac", theirs, ours, theirs / ours]


def on_a_mesh(folder: Path, steps: int = 40) -> list[object]:
    """Time a step on a sphere of 160,000 vertices. Neither side counts preparing the mesh."""
    (sphere := vtkSphereSource()).SetThetaResolution(400)
    sphere.SetPhiResolution(402)
    sphere.Update()
    mesh, writer, random = sphere.GetOutput(), vtkXMLPolyDataWriter(), np.random.default_rng(0)
    writer.SetInputData(mesh)
    writer.SetDataModeToBinary()  # That of TTK's environment cannot read appended data.
    writer.SetFileName(str(folder / "mesh.vtp"))
    writer.Write()
    points = points_of(mesh)
    angles = (points @ random.normal(0, 12, (3, 30)) + random.uniform(0, 7, 30)).astype("f4")
    fields = np.array([np.sin(angles + np.float32(step / 20)).sum(axis=1) for step in range(steps)])
    theirs = (
        run_ttk(fields[:4, np.newaxis], 0.032 * np.ptp(fields[0]), folder, "segmentation")[0] / 3
    )
    x, y, z = points.T
    places = {"lon": ("ncol", np.degrees(np.arctan2(y, x)), {"units": "degrees_east"})}
    places["lat"] = "ncol", np.degrees(np.arctan2(z, np.hypot(x, y))), {"units": "degrees_north"}
    given = xarray.DataArray(fields, places | {"time": np.arange(steps)}, ("time", "ncol"), "f")
    ours = timed(partial(ma.track_features, ma.read_fields(given)), 3)[0] / steps
    return ["A step on 160,000 vertices", "TTK 0.9.9", theirs, ours, theirs / ours]


def main() -> None:
    with tempfile.TemporaryDirectory() as name, muted():
        folder, data = Path(name), real_data()
        rows = [on_a_mesh(folder), *([beside_ttk(data, folder)] if data else [])]
        rows += beside_tobac(data, folder) if data and tobac_python() else []
        print_table(["Seconds", "Peer", "Theirs", "Ours", "Ratio"], rows)
        sizes = {
            "200 steps": (200, 48),
            "Ten times the steps": (2000, 48),
            "Ten times the features": (200, 14),
        }
        rows = [[name, *seconds_and_points(drifting(*size))] for name, size in sizes.items()]
        print_table(["In memory", "Seconds", "Points"], rows)
        path = folder / "steps.npy"
        stored = np.lib.format.open_memmap(path, "w+", np.float32, (10_000, 256, 256))
        drifting(len(stored), 48, stored)
        stored.flush()
        command = "-m", "morse_atlas", "track", path, "--slices-are-time", "-o", folder / "tracks"
        whole = measured(sys.executable, *command)[:2]
        print_table(["From a file", "Seconds", "Peak MB"], [["10,000 steps", *whole]])
