"""What a user waits for: start-up, each feature as a function and as a filter, and the commands."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from scipy.ndimage import gaussian_filter

from benchmarks.features import FEATURES
from benchmarks.measure import Process, measured, print_table

SMALL, LARGE = 100, 5000
SMALL_CLOUD, LARGE_CLOUD = 1000, 200_000
# The input of a feature, by the first word of its name.
_INPUTS = {
    "De-noising": "_cloud.npy",
    "Tracks": "_steps.npy",
    "Volumes": "_volumes.npy",
    "Mesh": "_mesh.nc",
    "Statistics": "_runs.npy",
    "Matches": "_runs.npy",
}

_SELECT = """
import time
from paraview.simple import *
LoadState({!r})
inspector = FindSource("Inspector")
inspector.UpdatePipeline()
start = time.perf_counter()
pairs = [part for row in range(0, 900, 3) for part in (-1, row)]
chosen = IDSelectionSource(IDs=pairs, FieldType=1)
inspector.Input.SMProxy.SetSelectionInput(1, chosen.SMProxy, 0)
inspector.UpdatePipeline()
print(time.perf_counter() - start)
"""


def _write_inputs(folder: Path) -> None:
    """Noisy random fields, series and volumes, and a noisy ring in eight dimensions."""
    rng = np.random.default_rng(2027)
    for name, count, side in ("small", SMALL, 64), ("large", LARGE, 192):
        noise = rng.standard_normal((count, side, side), np.float32)
        np.save(folder / f"{name}.npy", gaussian_filter(noise, (0, 6, 6)) + 0.001 * noise)
        steps = gaussian_filter(noise, (8, 6, 6)) + 0.0001 * noise
        np.save(folder / f"{name}_steps.npy", steps)
        np.save(folder / f"{name}_runs.npy", steps.reshape(10, -1, side, side))
        (folder / f"{name}.csv").write_text("\n".join(["kind", *rng.choice(["a", "b"], count)]))
    for name, count, vertices in ("small", 20, 5000), ("large", 200, 160_000):
        _drifting_waves(rng, count, vertices).to_netcdf(folder / f"{name}_mesh.nc")
    for name, shape in ("small", (10, 32, 32, 32)), ("large", (200, 80, 80, 80)):
        noise = rng.standard_normal(shape, np.float32)
        np.save(folder / f"{name}_volumes.npy", gaussian_filter(noise, (0, 5, 5, 5)))
    for name, count in ("small", SMALL_CLOUD), ("large", LARGE_CLOUD):
        angles, points = rng.uniform(0, 2 * np.pi, count), rng.normal(0, 0.25, (count, 8))
        points[:, :2] += np.column_stack([np.cos(angles), np.sin(angles)])
        np.save(folder / f"{name}_cloud.npy", points)


def _drifting_waves(rng: np.random.Generator, count: int, points: int) -> xr.Dataset:
    """Smooth random waves on scattered points of a globe, which turn eastwards."""
    east, north = rng.uniform(0, 2 * np.pi, points), np.arcsin(rng.uniform(-1, 1, points))
    waves, phases, fields = rng.normal(0, 6, (3, 30)), rng.uniform(0, 2 * np.pi, 30), []
    for angle in east - 0.02 * np.arange(count)[:, np.newaxis]:
        places = np.cos(north) * np.cos(angle), np.cos(north) * np.sin(angle), np.sin(north)
        fields.append(np.cos(np.float32(np.transpose(places) @ waves + phases)).sum(axis=1))
    axes = {
        "time": np.arange(count),
        "lon": ("ncol", np.degrees(east), {"units": "degrees_east"}),
        "lat": ("ncol", np.degrees(north), {"units": "degrees_north"}),
    }
    return xr.Dataset({"height": (("time", "ncol"), fields)}, axes)


def _features(folder: Path) -> Iterator[tuple[Any, ...]]:
    for feature in FEATURES:
        kind = _INPUTS.get(feature.split()[0], ".npy")
        arguments = feature, *(str(folder / f"{size}{kind}") for size in ("small", "large"))
        code = f"from benchmarks.features import compare; compare(*{arguments!a})"
        run = measured("pvpython", "-c", code)
        seconds = json.loads(run.output.splitlines()[-1])
        yield feature, *seconds, seconds[3] / seconds[2], run.peak_megabytes


def _best(*command: Any, **environment: str) -> Process:
    return min(measured(*command, **environment) for _ in range(3))


def _commands(folder: Path) -> Iterator[tuple[str, float, float | str]]:
    def embed(name: Any) -> tuple[Any, ...]:
        return "morse-atlas", "embed", name, "-o", folder / "map"

    yield "`morse-atlas --help`", *_best("morse-atlas", "--help")[:2]
    start = "pvpython", "-c", "import paraview.simple"
    yield "pvpython without the plugin", *_best(*start, PV_PLUGIN_PATH="")[:2]
    yield "pvpython with the plugin", *_best(*start)[:2]
    small, cache = embed(folder / "small.npy"), {"MORSE_ATLAS_CACHE": str(folder / "cache")}
    yield "`embed`, small, with an empty cache", *measured(*small, **cache)[:2]
    cache["MORSE_ATLAS_CACHE"] += "2"
    yield "Compiling ahead", *measured("python", "-m", "morse_atlas.api.warm_up", **cache)[:2]
    for turn in "first", "second":
        yield f"`embed`, small, the {turn} time after that", *measured(*small, **cache)[:2]
    for size in "small", "large":
        fields, labels = folder / f"{size}.npy", folder / f"{size}.csv"
        jobs = {
            "embed --subtract mean": (fields, "-o", folder / "map"),
            "embed --volumes": (folder / f"{size}_volumes.npy", "-o", folder / "map"),
            "embed --model pattern": (fields, "-o", folder / "map"),
            "embed": (fields, "--labels", labels, "-o", folder / "map"),
            "predict": (folder / "map", "--by", "kind", "--runs", "Slice", "-o", folder / "guess"),
            "report": (folder / "map", "-o", folder / "map.html"),
            "track": (folder / f"{size}_mesh.nc", "-o", folder / "tracks"),
            "track --axes rtyx": (folder / f"{size}_runs.npy", "-o", folder / "tracks"),
            "statistics": (folder / "tracks", "-o", folder / "statistics"),
            "match": (folder / "tracks", "-o", folder / "matches"),
            "denoise": (folder / f"{size}_cloud.npy", "-o", folder / "shape"),
        }
        for words, rest in jobs.items():
            yield f"`{words}`, {size}", *measured("morse-atlas", *words.split(), *rest)[:2]
    yield "`embed synth:10000`", *measured(*embed("synth:10000"))[:2]
    selecting = measured("pvpython", "-c", _SELECT.format(str(folder / "map/view.pvsm")))
    yield "Its `view.pvsm`, in pvpython", *selecting[:2]
    yield "From a selection there to the gallery", float(selecting.output.split()[-1]), ""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        _write_inputs(folder := Path(name))
        sizes = [
            f"{way}, {size}, s" for size in ("small", "large") for way in ("Function", "Filter")
        ]
        print_table(["Feature", *sizes, "Ratio, large", "Peak MB"], _features(folder))
        print_table(["Whole process", "Seconds", "Peak MB"], _commands(folder))
