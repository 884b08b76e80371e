"""Generated headers are read as each format's own library reads them, and lose nothing."""

import pickle
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest
import tifffile
import xarray as xr
from scipy.spatial.transform import Rotation

import morse_atlas as ma
from tests.readers.support import columns_of, fields_of, places_of, write
from tests.readers.test_engines import needs, write_grib

VOLUME = np.random.default_rng(0).random((5, 6, 7)).astype("f4")


def volume(path, **options):
    """The first volume of a file, and the place of each of its samples."""
    fields = pickle.loads(pickle.dumps(ma.read_fields(path, volumes=True, **options)))
    return fields.field(0), fields.geometry(0).points(*np.indices(fields.geometry(0).shape))


def steps(path, **options):
    places = volume(path, **options)[1]
    return np.abs(places[1, 1, 1] - places[0, 0, 0])[::-1]


@pytest.mark.parametrize("seed", range(12))
def test_nifti_lies_where_nibabel_says(seed):
    nibabel, rng, affine = needs("nibabel"), np.random.default_rng(seed), np.eye(4)
    turn = Rotation.from_rotvec(rng.normal(0, 0.1, 3)).as_matrix()[:, rng.permutation(3)]
    affine[:3] = np.c_[turn * rng.choice([-2, -0.5, 1, 3], 3), rng.normal(0, 50, 3)]
    values = np.stack([VOLUME, 2 - VOLUME], -1) if seed % 3 else VOLUME
    image = (nibabel.Nifti2Image if seed % 4 else nibabel.Nifti1Image)(values, None)
    (image.set_qform if seed % 2 else image.set_sform)(affine, 1)
    image.set_data_dtype("i2")
    image.to_filename(path := "a.nii" + ".gz" * (seed > 5))
    expected = nibabel.as_closest_canonical(nibabel.load(path))
    data = expected.get_fdata().T.reshape(-1, *expected.shape[2::-1])
    places = nibabel.affines.apply_affine(expected.affine, np.indices(expected.shape[:3]).T)
    assert np.allclose(fields_of(path, volumes=True), data, atol=1e-6)
    assert np.allclose(fields_of(path), np.concatenate(data), atol=1e-6)
    assert np.allclose(volume(path)[1], places, atol=1e-4)


@pytest.mark.parametrize(
    ("axes", "dtype"),
    [*zip(permutations((1, 2, 3)), ["i1", ">i2", "f2", ">f4", "u2", "f4"], strict=True)],
)
def test_mrc_lies_where_its_header_says(axes, dtype):
    stored = (100 * VOLUME - 50 * (dtype != "u2")).astype(dtype)
    with needs("mrcfile").new("a.mrc", stored) as file:
        file.header.maps, file.header.mapr, file.header.mapc = axes
        file.voxel_size, file.header.origin = (1, 2, 3), (10, 20, 30)
    values, places = volume("a.mrc")
    assert np.array_equal(values, stored.transpose([axes.index(k) for k in (3, 2, 1)]))
    assert np.allclose(places, np.indices(values.shape[::-1]).T * [1, 2, 3] + [10, 20, 30])
    Path("a.mrc").write_bytes(Path("a.mrc").read_bytes()[:-1])
    with pytest.raises(ma.AtlasError, match="shorter than its header says"):
        ma.read_fields("a.mrc")


def test_each_volume_of_an_mrc_stack_is_a_run():
    needs("mrcfile").new("a.mrc", np.stack([VOLUME, -VOLUME])).close()
    assert np.array_equal(fields_of("a.mrc", volumes=True), [VOLUME, -VOLUME])
    assert places_of("a.mrc", volumes=True) == {"run": "run"}


@pytest.mark.parametrize(("west", "north", "by_column"), [*product((0, 1), repeat=3)])
def test_grib_values_lie_where_eccodes_says(west, north, by_column):
    eccodes, _ = needs("eccodes"), needs("cfgrib")
    keys = {"iScansNegatively": west, "jScansPositively": north, "jPointsAreConsecutive": by_column}
    for word, ends in (
        ("latitude", (10, 0)[:: 1 - 2 * north]),
        ("longitude", (0, 14)[:: 1 - 2 * west]),
    ):
        keys |= {f"{word}Of{w}GridPointInDegrees": ends[k] for k, w in enumerate(("First", "Last"))}
    with Path(write_grib("a.grib", [(keys, np.arange(48.0))])).open("rb") as file:
        expected = np.zeros((6, 8))
        for point in eccodes.codes_grib_get_data(eccodes.codes_grib_new_from_file(file)):
            expected[round(point["lat"] / 2), round(point["lon"] / 2)] = point["value"]
    assert np.array_equal(fields_of("a.grib")[0], expected)


def test_grib_totals_members_and_forecasts_in_files_are_all_kept():
    needs("cfgrib")
    plane, rain = np.zeros((6, 8)), {"productDefinitionTemplateNumber": 8, "shortName": "tp"}
    for spans, places in (["0-6", "6-12"], 1), (["0-6", "6-12", "0-12"], 2):
        write_grib("a.grib", [(rain | {"stepRange": span}, plane) for span in spans])
        assert len(ma.read_fields("a.grib")) == len(spans) and len(places_of("a.grib")) == places
    kinds = [
        {"productDefinitionTemplateNumber": 1, "typeOfProcessedData": 3 + k, "number": k}
        for k in (0, 1)
    ]
    assert places_of(write_grib("a.grib", [(k, plane) for k in kinds]))["number"] == "run"
    for day in 1, 2:
        keys = [{"dataDate": 20200100 + day, "step": step} for step in (0, 12, 24, 36)]
        write_grib(f"f{day}.grib", [(k, plane) for k in keys])
    assert len(ma.read_fields("f*.grib")) == 8


def test_netcdf_forecasts_from_different_starts_are_no_restarts():
    for day in 1, 2:
        clock = {"units": f"hours since 2020-01-0{day} 0:00 -6:00"}
        start = "", 0, clock | {"standard_name": "forecast_reference_time"}
        field = "time y x", VOLUME[:4], {"coordinates": "start"}
        write(f"f{day}.nc", time=("time", [0, 12, 24, 36], clock), start=start, f=field)
    columns = columns_of("*.nc")
    assert len(columns["Time"]) == 8 and columns["ForecastStart"][0] == "2020-01-01 06:00:00"


def test_z_has_the_spacing_and_units_that_a_file_states():
    np.savez("a.npz", f=VOLUME, z=np.arange(5), y=np.arange(6) / 10, x=np.arange(7) / 10)
    tifffile.imwrite(
        "a.tif", VOLUME, imagej=True, resolution=(10, 10), metadata={"axes": "ZYX", "unit": "um"}
    )
    sizes = {"PhysicalSizeX": 0.1, "PhysicalSizeY": 0.1, "PhysicalSizeZ": 1000}
    tifffile.imwrite(
        "a.ome.tif", VOLUME, metadata={"axes": "ZYX", "PhysicalSizeZUnit": "nm", **sizes}
    )
    along = {n: (n, np.arange(k) / 10, {"units": "km"}) for n, k in (("y", 6), ("x", 7))}
    write("a.nc", z=("z", np.arange(5) * 1e3, {"units": "m"}), **along, f=("z y x", VOLUME))
    with needs("h5py").File("a.h5", "w") as file:
        file.create_dataset("raw", data=VOLUME).attrs["resolution"] = 1, 0.1, 0.1
    for path in sorted(Path().iterdir()):
        assert steps(path) == pytest.approx([1, 0.1, 0.1]), path


def test_the_curl_is_right_where_z_counts_down():
    depth, y, x = np.indices((5, 6, 7), float)
    along = {n: (n, np.arange(k), {"units": "m"}) for n, k in (("y", 6), ("x", 7))}
    along["depth"] = "depth", np.arange(5), {"units": "m", "positive": "down"}
    flow = {n: (("depth", "y", "x"), v) for n, v in zip("uvw", (-depth, 0 * y, -x), strict=True)}
    assert volume(xr.Dataset(flow, along), quantity="vorticity")[0] == pytest.approx(2)


@pytest.mark.parametrize("matrix", [[[2, 0, 10], [0, 1, 40]], [[2, 0.3, 10], [0.2, -1, 40]]])
def test_a_geotiff_lies_where_its_transformation_says(matrix):
    whole = np.eye(4)
    whole[:2, [0, 1, 3]] = matrix
    j, i = np.indices((6, 7)) + 0.5
    x, y = np.tensordot(matrix, [i, j, 0 * i + 1], 1)
    tags = [(34264, "d", 16, whole.ravel()), (34735, "H", 8, (1, 1, 0, 1, 1024, 0, 1, 2))]
    tifffile.imwrite("a.tif", x + 100 * y, metadata=None, extratags=tags)
    fields = ma.read_fields("a.tif")
    assert np.allclose(
        fields.field(0), fields.geometry(0).points(*np.indices((6, 7))) @ [1, 100, 0]
    )


def test_unwritten_shorts_of_netcdf_are_holes():
    values = np.where(VOLUME > 0.9, -32767, 5).astype("i2")
    assert np.array_equal(np.isnan(fields_of(write("a.nc", f=("z y x", values)))), VOLUME > 0.9)


def test_one_array_of_a_zarr_store_keeps_its_axes_and_holes():
    needs("zarr")
    data = xr.Dataset(dict.fromkeys("fg", (("y", "x", "time"), VOLUME)), {"time": np.arange(7) / 2})
    data.where(data < 0.9).to_zarr("a.zarr", encoding={"f": {"_FillValue": -9.0}})
    expected = np.moveaxis(np.where(VOLUME < 0.9, VOLUME, np.nan), -1, 0)
    assert np.array_equal(fields_of("a.zarr/f"), expected, equal_nan=True)
    assert columns_of("a.zarr/f")["Time"][1] == 0.5


def test_a_pyramid_is_its_finest_level_with_its_axes():
    zarr, values = needs("zarr"), np.stack([VOLUME, -VOLUME])
    zarr.save_group("a.zarr", **{"0": values, "1": values[..., ::2, ::2]})
    moves = [[{"type": "scale", "scale": [5, 3, k, k]}] for k in (1, 2)]
    levels = [{"path": str(k), "coordinateTransformations": moves[k]} for k in (0, 1)]
    axes = [{"name": name} for name in "tzyx"]
    zarr.open_group("a.zarr").attrs["multiscales"] = [{"axes": axes, "datasets": levels}]
    assert np.array_equal(fields_of("a.zarr", volumes=True), values)
    assert columns_of("a.zarr", volumes=True)["Time"] == [0, 5]
    assert steps("a.zarr").tolist() == [3, 1, 1] and steps("a.zarr/1").tolist() == [3, 2, 2]


def test_levels_in_files_of_their_own_make_the_same_volume():
    down = {"units": "m", "positive": "down"}
    for k, layer in enumerate(VOLUME):
        write(f"z{k}.nc", depth=("depth", [10.0 * k], down), f=("depth y x", [layer]))
    write("all.nc", depth=("depth", 10.0 * np.arange(5), down), f=("depth y x", VOLUME))
    assert np.array_equal(volume("z*.nc")[0], volume("all.nc")[0])
