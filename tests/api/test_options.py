"""An option changes only what it names, whichever other option it is given with."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
import xarray as xr

import morse_atlas as ma
from morse_atlas.core.members import MemberTable
from morse_atlas.core.time.series import series_of
from tests.support import connected, grid, result, write_vtk

RUNS, STEPS, HEIGHT = 8, 4, 12
SIDE = ["1", "3", "5", "7"]
PLAIN = {
    "labels": None,
    "crop": 0,
    "subtract": "none",
    "mask_value": None,
    "volumes": False,
    "format": "ensemble.nc",
    "interface": "python",
}
OTHERS = {
    "labels": ["Run", "MemberId", "order"],
    "crop": [HEIGHT],
    "subtract": ["mean"],
    "mask_value": [0.0, -1.0, 9999.0],
    "volumes": [True],
    "format": ["run{run}.nc", "run{run}_t{time}.npy", "run{run}_t{time}.vti"],
    "interface": ["command", "filters"],
}
DRAWING = {"resolution": 16, "model": "fields", "method": "pca"}


@cache
def ensemble(volumes):
    """A high crosses each half of the domain, further north in every second run. Land is NaN."""
    random = np.random.default_rng(0)
    run, time, z, y, x = np.ogrid[:RUNS, :STEPS, :HEIGHT, :HEIGHT, : 2 * HEIGHT]
    north = 4.5 + 2.5 * (run % 2) + random.normal(0, 0.3, run.shape)
    squares = (x % HEIGHT - 4 - time) ** 2 + (y - north) ** 2 + (z - 6) ** 2
    fields = np.round(5 + np.exp(-squares / 4), 3)  # So anomalies of exactly 0 are common.
    fields[..., :2, :3] = np.nan
    return (fields if volumes else fields[:, :, 6]).astype(np.float32)


def labelled(fields):
    axes = (*("run", "time", "z")[: fields.ndim - 2], "y", "x")
    return xr.DataArray(
        fields, dict(zip(axes, map(np.arange, fields.shape), strict=True)), axes, "f"
    )


def written(folder, chosen):
    """Write the ensemble as the choices say, and return its file names and reading options."""
    fields, name = ensemble(chosen["volumes"]), chosen["format"]
    options = {option: chosen[option] for option in ("crop", "subtract", "volumes")}
    if chosen["mask_value"] is not None:
        options["mask_value"] = chosen["mask_value"]
        fields = np.nan_to_num(fields, nan=chosen["mask_value"])
    if name == "ensemble.nc":
        labelled(fields).to_netcdf(folder / name)
    for run, time in np.ndindex(RUNS, STEPS):
        path = folder / name.format(run=run, time=time)
        if name == "run{run}.nc" and not time:
            labelled(fields)[run].drop_vars("run").to_netcdf(path)
        elif path.suffix == ".npy":
            np.save(path, fields[run, time])
        elif path.suffix == ".vti":
            write_vtk(path, grid(fields[run, time]))
    if key := chosen["labels"]:
        count = RUNS if key == "Run" else RUNS * STEPS * (2 if chosen["crop"] else 1)
        key = "run" if key == "Run" and name == "ensemble.nc" else key
        rows = [f"{key},dose", *(f"{row},{0.5 + row % 3}" for row in range(count))]
        options["labels"] = str(folder / "labels.csv")
        lines = (row.partition(",")[2] if key == "order" else row for row in rows)
        (folder / "labels.csv").write_text("\n".join(lines))
    return str(folder / name), options


def run_column(columns):
    (name,) = [name for name in columns.named("run") if name.lower() == "run"]
    return name


def in_python(source, options, *_):
    atlas = ma.embed(source, **options, **DRAWING)
    compared = ma.compare(atlas, run_column(atlas.columns), side=SIDE)
    return atlas.columns, compared.p_values, ma.track_features(source, **options).points


def by_command(source, options, folder, cli):
    def words(options):
        flags = {
            f"--{name.replace('_', '-')}": value
            for name, value in options.items()
            if value is not False
        }
        return [flag if value is True else f"{flag}={value}" for flag, value in flags.items()]

    cli("embed", source, *words(options | DRAWING), "-o", folder / "map")
    columns = ma.load(folder / "map").columns
    cli(
        "compare",
        folder / "map",
        "--by",
        run_column(columns),
        "--side",
        *SIDE,
        "-o",
        folder / "sides",
    )
    cli("track", source, *words(options), "-o", folder / "tracks")
    return columns, ma.load(folder / "sides").p_values, ma.load(folder / "tracks").points


def by_filters(source, options, *_):
    from morse_atlas.core.analysis.comparison import Comparison
    from morse_atlas.core.features.tracks import Tracks
    from morse_atlas.core.models.latents import Latents
    from morse_atlas.filters.catalog import FILTERS
    from morse_atlas.filters.records import attached

    def made(label, *upstream, **properties):
        (kind,) = [kind for kind in FILTERS if kind.label == label]
        return connected(kind(), *upstream, **properties)

    given = {name.title().replace("_", ""): value for name, value in options.items()}
    masking = (
        {"MaskValueMode": "Value", "MaskValue": given.pop("MaskValue")}
        if "MaskValue" in given
        else {}
    )
    reader = made("Field Collection Reader", FileNames=source, **given)
    arcs = made("Arc Rasterizer", reader, Resolution=16, **masking)
    latents = made("Latent Encoder", arcs, Model="fields")
    columns = attached(result(latents), Latents).columns
    compared = made("Group Comparison", latents, By=run_column(columns))
    compared.SetSide(*SIDE)
    tracker = made("Feature Tracker", reader, **masking)
    tracks = attached(result(tracker), Tracks)
    return columns, attached(result(compared), Comparison).p_values, tracks.points


INTERFACES = {"python": in_python, "command": by_command, "filters": by_filters}


@cache
def expected(crop, subtract, volumes):
    """The results of an array in memory, whose mean NumPy takes away."""
    fields = ensemble(volumes)
    mean = fields.mean(axis=(0, 1), dtype=float).astype(np.float32) if subtract == "mean" else 0
    return in_python(labelled(fields - mean), {"crop": crop, "volumes": volumes, "mask_value": 1e9})


def pairs(seed):
    random = np.random.default_rng(seed)
    for names in combinations(OTHERS, 2):
        yield {name: OTHERS[name][random.integers(len(OTHERS[name]))] for name in names}


def roles_in(columns: MemberTable):
    """Return the role of each column that places a member and varies, whatever its case."""
    placing = columns.named("identity", "run", "time", "level", "channel", "crop")
    names = [
        name
        for name in placing
        if len({*columns[name]}) > 1 and name not in ("File", "Field", "Source")
    ]
    return {name.lower(): columns.roles[name] for name in names}


@pytest.mark.parametrize(
    "pair", [*pairs(0)], ids=lambda pair: ",".join(f"{k}={v}" for k, v in pair.items())
)
def test_roles_series_p_values_and_tracks_stay(pair, tmp_path, cli):
    chosen = PLAIN | pair
    if chosen["interface"] == "filters" or chosen["format"].endswith(".vti"):
        pytest.importorskip("vtkmodules", reason="needs VTK")
    columns, p_values, points = INTERFACES[chosen["interface"]](
        *written(tmp_path, chosen), tmp_path, cli
    )
    plain, their_p_values, their_points = expected(
        chosen["crop"], chosen["subtract"], chosen["volumes"]
    )

    assert roles_in(columns) == roles_in(plain)
    assert columns.roles.get("dose") == ("label" if chosen["labels"] else None)
    assert np.array_equal(series_of(columns), series_of(plain))
    assert {*map(len, series_of(columns))} == {STEPS}
    # Four runs against four have 35 pairs of relabellings, of which the true one differs most.
    assert p_values.min() == pytest.approx(1 / 35) and np.allclose(p_values, their_p_values)
    assert np.bincount(points["Feature"]).max() == STEPS
    for name in "Feature", "MemberId", "X", "Y", "Persistence":
        assert points[name] == pytest.approx(their_points[name], abs=1e-4), name
