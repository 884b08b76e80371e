"""Zarr, GRIB, text matrices, .h5ad, and files without a suffix."""

import json
import pickle
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
import xarray as xr
from PIL import Image

import morse_atlas as ma
from morse_atlas.readers.points import read_points
from tests.readers.support import columns_of, fields_of, places_of, write
from tests.support import ROOT, grid, smooth_fields, write_vtk

FIELDS = smooth_fields(4, 6, 8)


def needs(module):
    return pytest.importorskip(module, reason=f"needs an extra: pip install {module}")


def test_zarr_is_read_as_netcdf_is_with_its_groups():
    needs("zarr")
    time = np.datetime64("2020-02-27", "ns") + np.arange(4) * np.timedelta64(1, "D")
    holed = np.where(FIELDS > 0.2, np.nan, FIELDS)
    data = xr.Dataset({"f": (("time", "lat", "lon"), holed)}, {"time": time, "lat": -np.arange(6)})
    packed = {"f": {"dtype": "i2", "scale_factor": 0.001, "_FillValue": -999}}
    data.to_zarr("in/a.zarr", group="model/surface", encoding=packed)
    shutil.copytree("in/a.zarr", "store")
    for name in "in/a.zarr", "in", "store":
        assert np.allclose(fields_of(name), holed[:, ::-1], atol=1e-3, equal_nan=True)
        assert columns_of(name)["Date"][2] == "2020-02-29"
    assert np.isnan(pickle.loads(pickle.dumps(ma.read_fields("store"))).field(0)).any()


def test_a_bare_zarr_array_is_read_as_npy_is():
    needs("zarr").save("a.zarr", FIELDS)
    assert np.array_equal(fields_of("a.zarr"), FIELDS)


def test_a_zarr_store_of_pickles_is_not_opened():
    needs("zarr")
    Path("a.zarr/x").mkdir(parents=True)
    Path("a.zarr/.zgroup").write_text('{"zarr_format": 2}')
    Path("a.zarr/x/.zarray").write_text(json.dumps({"shape": [1], "filters": [{"id": "pickle"}]}))
    with pytest.raises(ma.AtlasError, match="pickles, which are never loaded"):
        ma.read_fields("a.zarr")


def write_grib(name, messages):
    """Each message is its keys and its values, whose first row is the northernmost."""
    eccodes = needs("eccodes")
    plane = {"Ni": 8, "Nj": 6, "iDirectionIncrementInDegrees": 2, "jDirectionIncrementInDegrees": 2}
    for word, ends in ("latitude", (10, 0)), ("longitude", (0, 14)):
        plane |= {
            f"{word}Of{w}GridPointInDegrees": ends[k] for k, w in enumerate(("First", "Last"))
        }
    with Path(name).open("wb") as file:
        for keys, values in messages:
            message = eccodes.codes_grib_new_from_samples("regular_ll_pl_grib2")
            for key, value in (plane | {"dataDate": 20200101, "dataTime": 0} | keys).items():
                eccodes.codes_set(message, key, value)
            eccodes.codes_set(message, "bitmapPresent", 1)
            eccodes.codes_set_values(message, np.nan_to_num(values.astype(float), nan=9999).ravel())
            eccodes.codes_write(message, file)
            eccodes.codes_release(message)
    return name


def test_grib_gives_valid_times_levels_and_holes_and_leaves_no_index():
    needs("cfgrib")
    holed = np.where(FIELDS > 0.2, np.nan, FIELDS)
    keys = [{"shortName": "t", "step": step, "level": p} for step in (0, 6) for p in (850, 500)]
    other = {"shortName": "msl", "typeOfLevel": "meanSea"}, FIELDS[0]
    for name in "a.grib2", "model.t00z.f006":
        write_grib(name, [*zip(keys, holed, strict=True), other])
        with pytest.raises(ma.AtlasError, match=r"Set array to one of .*/t', .*/msl'"):
            ma.read_fields(name)
        assert np.allclose(fields_of(name, array="t"), holed[:, ::-1], atol=1e-3, equal_nan=True)
        assert columns_of(name, array="t")["Date"][1:3] == ["2020-01-01 00:00", "2020-01-01 06:00"]
        assert places_of(name, array="t") == {"isobaricInhPa": "level"}
    assert len([*Path().iterdir()]) == 2


def test_grib_forecasts_from_several_starts_keep_all_their_fields():
    needs("cfgrib")
    keys = [{"dataTime": start, "step": step} for start in (0, 600) for step in (0, 6)]
    write_grib("a.grib", zip(keys, FIELDS, strict=True))
    assert np.allclose(fields_of("a.grib"), FIELDS[:, ::-1], atol=1e-3)
    assert np.diff(columns_of("a.grib")["Time"]).tolist() == [6 * 3600, 0, 6 * 3600]
    assert places_of("a.grib")["ForecastStart"] == "level"
    for odd in [*keys[:3], keys[3] | {"level": 500}], [*keys[:3], keys[0]]:
        write_grib("a.grib", zip(odd, FIELDS, strict=True))
        with pytest.raises(ma.AtlasError, match=r"Its 4 messages of .* would give [38] members"):
            ma.read_fields("a.grib")


@pytest.mark.parametrize(("name", "module"), [("a.zarr", "zarr"), ("a.grib", "cfgrib")])
def test_a_missing_engine_is_named(name, module, monkeypatch):
    Path("a.zarr").mkdir(), Path("a.zarr/.zgroup").touch(), Path("a.grib").write_text("GRIB")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ma.AtlasError, match=f"pip install {module}$"):
        ma.read_fields(name)


BYTES = (128 + 200 * FIELDS[0]).clip(0, 255).astype(np.uint8)
WRITERS = {
    "a.nc": lambda path: write(path, f=("y x", BYTES)),
    "classic.nc": lambda path: xr.DataArray(BYTES * 1.0).to_netcdf(path, engine="scipy"),
    "a.npy": lambda path: np.save(path, BYTES),
    "a.tif": lambda path: tifffile.imwrite(path, BYTES[::-1] * 1.0),
    "a.png": lambda path: Image.fromarray(BYTES[::-1]).save(path),
    "a.vti": lambda path: write_vtk(path, grid(BYTES)),
    "a.vtk": lambda path: write_vtk(path, grid(BYTES * 1.0)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_without_a_suffix_is_known_by_its_content(name):
    needs("netCDF4"), needs("vtkmodules")
    WRITERS[name](Path(name))
    Path("in").mkdir(), Path("in/README").write_text("Notes.\n")
    for hour in "09", "10":
        shutil.copy(name, f"in/out_d01_2020-06-01_{hour}:30:00")
    assert np.array_equal(fields_of("in"), [BYTES] * 2)
    assert columns_of("in/out*")["Date"] == ["2020-06-01 09:30", "2020-06-01 10:30"]
    with pytest.raises(ma.AtlasError, match="README: Its kind is not known"):
        ma.read_fields("in/README")


@pytest.mark.parametrize(
    "save",
    [
        np.savetxt,
        lambda name, field: np.savetxt(name, field, delimiter=",", newline=",\n"),
        lambda name, field: np.savetxt(name, field, delimiter=",", header="Speed, at noon"),
        lambda name, field: pd.DataFrame(field).to_csv(name),
        lambda name, field: pd.DataFrame(field).to_csv(name, index=False),
        lambda name, field: pd.DataFrame(field[::-1], np.arange(6)[::-1] / 2).to_csv(
            name, sep="\t"
        ),
        lambda name, f: pd.DataFrame(f).to_csv(
            name, sep=";", decimal=",", header=False, index=False
        ),
    ],
)
def test_a_text_matrix_is_a_field_as_its_npy_would_be(save):
    holed = np.where(FIELDS > 0.3, np.nan, FIELDS)
    holed[0, 0, :2] = np.nan
    for step, field in enumerate(holed):
        save(f"f_{step}.csv", field)
    assert np.allclose(fields_of("."), holed, equal_nan=True)
    np.save("f.npy", FIELDS[0])
    assert len(ma.read_fields(".")) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 0 1.5\n0 1 2.5\n1 0 3.5\n1 1 4.5\n", "may be a list of points"),
        ("a,b,c,d,e\n1,2,3,4,5\n1,2,3,4,5\n", "'a' is not plainly a number"),
        (",1,2,4,8\n1,0,0,0,0\n3,0,0,0,0\n", "may be values or coordinates"),
        ("1,2,3,4,5\n1,2,3,4,5\n1,2,3\n1,2,3,4,5\n", "has 3 cells"),
    ],
)
def test_a_table_is_no_matrix(text, cause):
    Path("a.txt").write_text(text)
    with pytest.raises(ma.AtlasError, match=rf"^\S*a\.txt: [^:]*{cause}"):
        ma.read_fields("a.txt")


def test_h5ad_gives_x_or_an_embedding_with_the_cells_columns():
    from scipy.sparse import csr_matrix

    anndata, counts = needs("anndata"), np.maximum(FIELDS.reshape(24, 8), 0)
    cells = pd.DataFrame({"kind": pd.Categorical(["b", "a"] * 12)}, [*map(str, range(24))])
    anndata.AnnData(csr_matrix(counts), cells).write_h5ad("a.h5ad")
    points, others = read_points("a.h5ad")
    assert np.array_equal(points, counts) and others["kind"][:2].tolist() == ["b", "a"]
    anndata.AnnData(counts, cells, obsm={"X_pca": counts[:, :3]}).write_h5ad("a.h5ad")
    with pytest.raises(ma.AtlasError, match="Set columns to one of 'obsm/X_pca', 'X'"):
        read_points("a.h5ad")
    cells["X"] = np.arange(24) / 7
    anndata.AnnData(counts, cells, obsm={"X_pca": counts[:, :3]}).write_h5ad("a.h5ad")
    for name, width in ("X_pca", 3), ("obsm/X_pca", 3), ("X", 8):
        assert np.array_equal(read_points("a.h5ad", [name])[0], counts[:, :width])


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.nc", "a.h5", "a.zarr", "a.tif"])
def test_a_large_stack_is_never_whole_in_memory(name, monkeypatch):
    monkeypatch.setattr("morse_atlas.readers.formats.numpy_files._MAX_UNPACKED_BYTES", 0)
    stack = np.arange(4096, dtype="f4")[:, None, None] + np.zeros((32, 32), "f4")
    array = xr.DataArray(stack, dims=("time", "y", "x"), name="f")
    needs("zarr" if name == "a.zarr" else "netCDF4")
    writers = {"a.npy": np.save, "a.npz": np.savez_compressed, "a.tif": tifffile.imwrite}
    writers |= {"a.zarr": lambda *_: array.to_zarr(name, encoding={"f": {"chunks": (64, 32, 32)}})}
    writers.get(name, lambda *_: array.to_netcdf(name, engine="netcdf4"))(name, stack)
    ma.read_fields(name).field(0)  # Imports do not count.
    tracemalloc.start()
    fields = ma.read_fields(name)
    corners = [fields.read(batch)[:, 0, 0].tolist() for batch in fields.batches()]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.concatenate(corners).tolist() == [*range(4096)] and peak < stack.nbytes / 2


def test_help_and_the_arcs_modules_import_no_xarray():
    script = (
        "import sys, morse_atlas.core.arcs.images, morse_atlas.cli.embed;"
        "import morse_atlas.readers.fields;"
        "assert not {'xarray', 'pandas', 'vtkmodules'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT / "python_filters")


def test_each_file_of_an_ome_set_stands_for_its_own_planes():
    names = ["first.ome.tif", "later.ome.tif"]
    sizes = 'SizeX="8" SizeY="6" SizeC="2" SizeZ="1" SizeT="2" TimeIncrement="5"'
    planes = "".join(
        f'<TiffData FirstT="{t}" PlaneCount="2">'
        f'<UUID FileName="{name}">urn:uuid:{t}</UUID></TiffData>'
        for t, name in enumerate(names)
    )
    pixels = f'<Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="float" {sizes}>{planes}</Pixels>'
    for t, name in enumerate(names):
        text = f'<?xml version="1.0"?><OME UUID="urn:uuid:{t}"><Image>{pixels}</Image></OME>'
        tifffile.imwrite(name, FIELDS[2 * t :][:2], description=text, metadata=None)
    assert np.array_equal(fields_of("*.tif"), FIELDS[:, ::-1])
    assert columns_of("*.tif")["Time"] == [0, 0, 5, 5] and places_of("*.tif") == {
        "Channel": "channel"
    }
