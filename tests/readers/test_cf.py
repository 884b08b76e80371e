"""netCDF, HDF5 and DataArrays, by the CF conventions."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.fields.vorticity import EARTH_RADIUS
from morse_atlas.core.members import PLACE
from tests.readers.support import EAST, NORTH, columns_of, fields_of, write
from tests.support import dice, smooth_fields

xr = pytest.importorskip("xarray", reason="needs xarray")
h5py = pytest.importorskip("h5py", reason="needs the extra: pip install h5py")
netCDF4 = pytest.importorskip("netCDF4", reason="needs the extra: pip install netCDF4")

FIELDS = smooth_fields(3, 6, 8)


def in_both_libraries(name):
    return name, shutil.copy(name, name.replace(".nc", ".h5"))


@pytest.mark.parametrize("order", [*map("".join, itertools.permutations("abc"))])
def test_axes_are_known_by_their_coordinates(order):
    stored = np.einsum(f"abc->{order}", FIELDS[:, ::-1])
    write(
        "a.nc",
        "model/surface",
        a=("a", [0, 6, 12], {"units": "hours since 2020-02-28 18:00"}),
        b=("b", np.arange(6.0)[::-1], NORTH),
        c=("c", np.arange(8.0), {"standard_name": "longitude"}),
        f=(" ".join(order), stored),
    )
    for name in in_both_libraries("a.nc"):
        assert np.array_equal(fields_of(name, array="f"), FIELDS)
        assert columns_of(name)["Date"] == [
            "2020-02-28 18:00",
            "2020-02-29 00:00",
            "2020-02-29 06:00",
        ]


def test_times_count_from_each_files_own_date():
    for name, day in ("mon", 1), ("tue", 2), ("wed", 3):
        time = "time", [0, 12], {"units": f"hours since 2020-01-0{day}"}
        write(f"{name}.nc", time=time, f=("time y x", FIELDS[:2]))
        shutil.copy(f"{name}.nc", f"part{day}.nc4")
    for inputs in ("*.nc", "*.nc4"):
        columns = ma.read_fields(inputs).columns
        assert columns["Time"].tolist() == [0, 12, 24, 36, 48, 60] and not columns.named(*PLACE)


@pytest.mark.parametrize(
    ("units", "calendar", "date"),
    [
        ("days since 2000-01-01", "360_day", "2000-02-30"),
        ("days since 2000-01-01", "noleap", "2000-03-01"),
        ("days since 2000-01-01", "standard", "2000-02-29"),
        ("months since 2000-01-01", "standard", "2004-12-01"),
    ],
)
def test_calendars(units, calendar, date):
    time = "", 59.0, {"units": units, "calendar": calendar}
    write("a.nc", valid=time, f=("y x", FIELDS[0], {"coordinates": "valid"}))
    assert columns_of("a.nc")["Date"] == [date]


def test_files_with_the_same_times_are_runs_and_levels_are_places():
    for member in (1, 2):
        time, level = ("t", [5.0, 6, 7]), ("p", [850, 500])
        write(f"m{member}.nc", t=time, p=level, f=("t p y x", np.stack([FIELDS] * 2, 1)))
    columns = ma.read_fields("m*.nc").columns
    assert columns.named(*PLACE) == ["Run", "p"] and columns["Time"][:3].tolist() == [5, 5, 6]


@pytest.mark.parametrize(
    ("longitudes", "kept", "periodic"),
    [
        ([350, 355, 0, 5, 10, 15, 20, 25], 8, False),
        (np.arange(8) * 45 - 180, 8, True),
        (np.arange(8) * 45 % 360 + 22.5, 8, True),
        ((np.arange(8) * 45 + 90) % 360, 8, True),
        (np.linspace(0, 360, 8), 7, True),
        (np.arange(8) * 40, 8, False),
    ],
)
def test_longitudes_may_wrap_and_close(longitudes, kept, periodic):
    write(
        "a.nc",
        lon=("lon", longitudes, EAST),
        lat=("lat", range(6), NORTH),
        f=("lat lon", FIELDS[0]),
    )
    assert np.array_equal(fields_of("a.nc")[0], FIELDS[0, :, :kept])
    assert ma.read_fields("a.nc").geometry(0).periodic == (False, periodic)
    assert ma.read_fields("a.nc", periodic="y").geometry(0).periodic == (True, False)
    assert ma.read_fields("a.nc", crop=4).geometry(0).periodic == (False, False)


def test_a_curved_ocean_grid_loses_its_halo():
    j, i = np.mgrid[:6, -1:13]
    east, north = (30 * i + 2 * j + 80) % 360 - 180.0, 10 * j + 3 * np.cos(i * np.pi / 6)
    field = "y x", np.cos(i * np.pi / 6), {"coordinates": "glam gphi"}
    write("a.nc", glam=("y x", east, EAST), gphi=("y x", north, NORTH), f=field)
    geometry = ma.read_fields("a.nc").geometry(0)
    assert geometry.shape == (6, 12) and geometry.periodic == (False, True)
    assert np.allclose(np.diff(geometry.nodes[..., 0]), 30)


STORED = np.array([[-5, 0], [100, 127]], "i2")


@pytest.mark.parametrize(
    ("stored", "attributes", "expected"),
    [
        (STORED, {"scale_factor": 0.1, "valid_min": -2.0, "valid_max": 30.0}, STORED / 10),
        (STORED, {"scale_factor": 0.1, "valid_max": 10.0}, [[-0.5, 0], [10, np.nan]]),
        (
            STORED,
            {"add_offset": 3.0, "valid_range": np.array([0, 120], "i2")},
            [[np.nan, 3], [103, np.nan]],
        ),
        (
            STORED,
            {"_FillValue": -5, "missing_value": 127, "scale_factor": 2},
            [[np.nan, 0], [200, np.nan]],
        ),
        (STORED.astype("i1"), {"_Unsigned": "true"}, [[251, 0], [100, 127]]),
        (np.array([[255, 0], [1, 2]], "u1"), {}, [[255, 0], [1, 2]]),
        (np.array([[1e20, 0], [1, 2]], "f4"), {"missing_value": 1e20}, [[np.nan, 0], [1, 2]]),
        (np.array([[9.96921e36, 0], [1, 2]], "f4"), {}, [[np.nan, 0], [1, 2]]),
    ],
)
def test_values_are_unpacked_alike_from_netcdf_and_hdf5(stored, attributes, expected):
    for name in in_both_libraries(write("a.nc", f=("y x", stored, attributes))):
        assert np.allclose(fields_of(name)[0], expected, equal_nan=True)


@pytest.mark.parametrize("curved", [False, True])
def test_vorticity_is_on_the_sphere(curved):
    """A solid rotation about an axis through the equator, which crosses the poles and the seam."""
    east, north = np.meshgrid(np.arange(0, 360, 3.0), np.arange(90, -91, -3.0))
    positions = {"lon": ("lon", east[0], EAST), "lat": ("lat", north[:, 0], NORTH)}
    if curved:
        east, north = east + north / 4, 0.8 * north
        positions = {"a": ("lat lon", east, EAST), "b": ("lat lon", north, NORTH)}
    lon, lat = np.radians([east, north])
    u, v = -np.cos(lon) * np.sin(lat), np.sin(lon)
    write("a.nc", **positions, u10=("lat lon", u), v10=("lat lon", v))
    stated = {"flow_axes": "east-north"} if curved else {}
    found = fields_of("a.nc", quantity="vorticity", **stated)[0, ::-1] * EARTH_RADIUS
    assert np.abs(found - np.abs(2 * np.cos(lon) * np.cos(lat))).max() < (0.15 if curved else 0.03)


def test_a_table_of_stations_is_no_field_until_axes_says_so():
    write("a.nc", time=("time", range(6)), f=("time station", FIELDS[0]))
    with pytest.raises(ma.AtlasError, match=r"\(time 6, station 8\) are y and x\? Set axes"):
        ma.read_fields("a.nc")
    assert np.array_equal(fields_of("a.nc", axes="yx"), FIELDS[:1])


def test_hdf5_follows_links_and_notices_when_their_file_changes():
    with h5py.File("data.h5", "w") as data, h5py.File("a.h5", "w") as file:
        data["raw"], file["raw"] = FIELDS, h5py.ExternalLink("data.h5", "raw")
        file["loop"], file["lost"] = h5py.SoftLink("/"), h5py.ExternalLink("gone.h5", "raw")
        file["time"] = [0.5, 1, 4]
    assert np.array_equal(fields_of("a.h5"), FIELDS) and columns_of("a.h5")["Time"] == [0.5, 1, 4]
    opened = ma.read_fields("a.h5")
    Path("data.h5").write_bytes(b"")
    with pytest.raises(ma.AtlasError, match=r"data\.h5: It has changed"):
        opened.field(0)


@pytest.mark.parametrize("undecoded", [False, True])
def test_a_dataarray_is_read_as_its_file_is(undecoded):
    write(
        "a.nc",
        time=("time", [0, 1, 5], {"units": "days since 2001-01-01"}),
        lon=("lon", np.arange(8) * 45, EAST),
        lat=("lat", -np.arange(6), NORTH),
        f=("lon time lat", FIELDS.transpose(2, 0, 1)),
    )
    with xr.open_dataset("a.nc", decode_times=not undecoded) as dataset:
        array = dataset["f"].convert_calendar("noleap") if not undecoded else dataset["f"]
        for given in dataset, dataset["f"], array:
            assert np.array_equal(fields_of(given), FIELDS[:, ::-1])
            assert columns_of(given)["Date"] == columns_of("a.nc")["Date"]
        assert np.array_equal(ma.arc_images(array), ma.arc_images(ma.read_fields("a.nc")))


def test_a_dataarray_keeps_names_of_members():
    array = xr.DataArray(FIELDS, {"model": ["a", "b", "c"]}, ("model", "row", "column"))
    assert columns_of(array)["model"] == ["a", "b", "c"]
    assert columns_of(xr.DataArray(FIELDS))["Slice"] == [0, 1, 2]


def test_real_ocean(data):
    ostia, nemo = (ma.read_fields(data / "ocean" / name) for name in ("ostia*", "nemo*"))
    assert ostia.columns["Date"][0][:7] == "2006-04" and len(set(ostia.columns["Date"])) == 54
    assert nemo.columns["Date"].tolist() == ["2015-01-16", "2015-02-16"]
    for fields in ostia, nemo:
        assert fields.geometry(0).periodic == (False, True) and not fields.columns.named(*PLACE)
        assert 0.1 < np.isnan(fields.field(0)).mean() < 0.6


def test_the_nodes_of_a_mesh_are_no_axis_of_a_grid():
    nodes = {"lon": ("n", np.arange(8.0), EAST), "lat": ("n", np.arange(8.0), NORTH)}
    with pytest.raises(ma.AtlasError, match="lists scattered points"):
        ma.read_fields(write("a.nc", **nodes, f=("time level n", FIELDS)))


def test_an_ancillary_array_is_read_only_by_name():
    write("a.nc", f=("y x", FIELDS[0], {"ancillary_variables": "error"}), error=("y x", FIELDS[1]))
    assert np.array_equal([fields_of("a.nc")[0], fields_of("a.nc", array="error")[0]], FIELDS[:2])


def test_a_snapshots_own_time_counts_unless_it_is_a_placeholder():
    for step in (1, 2):
        with h5py.File(f"a{step}.h5", "w") as file:
            file["f"], file["nt"], file.attrs["time"] = FIELDS[0], 99, step / 4
        np.savez(f"a{step}.npz", f=FIELDS[0], t=step / 4)
        write(f"a{step}.nc", time=("time", [0.0]), f=("time y x", FIELDS[:1]))
    assert columns_of("*.h5")["Time"] == columns_of("*.npz")["Time"] == [0.25, 0.5]
    assert columns_of("*.nc")["Time"] == [1, 2]


@pytest.mark.parametrize("name", ["ostia_monthly.nc", "nemo_1m_20150101-20150201_grid-T.nc"])
def test_the_ocean_has_no_seam_and_no_arcs_on_land(data, name):
    fields = ma.read_fields(data / "ocean" / name).take(np.arange(1))
    height, width = (field := fields.field(0)).shape
    exact = {"threshold": 0.5, "resolution": width, "resolution_y": height}
    turned = ma.read_fields(np.roll(field, 100, axis=1), periodic="x")
    drawn, moved = (ma.arc_images(given, **exact)[0] for given in (fields, turned))
    assert dice(np.roll(drawn, 100, axis=1), moved) > 0.99
    assert drawn.any() and not drawn[np.isnan(field)].any()


def test_numbered_groups_are_steps():
    with h5py.File("a.h5", "w") as file:
        for step, field in zip((2, 10, 100), FIELDS, strict=True):
            file[f"step_{step}/f"], file[f"step_{step}/g"] = field, -field
    assert np.array_equal(fields_of("a.h5", array="f"), FIELDS)
    assert columns_of("a.h5", array="f")["Time"] == [2, 10, 100]
    assert np.array_equal(fields_of("a.h5", array="step_10/g"), -FIELDS[1:2])


def test_years_and_dates_as_text_are_times():
    years = xr.DataArray(FIELDS, {"year": [1990, 2000, 2010]}, ("year", "y", "x"))
    assert columns_of(years)["Time"] == columns_of(years)["year"] == [1990, 2000, 2010]
    dates = ["2020-01-01", "2020-01-02", "2020-01-05"]
    assert columns_of(years.rename(year="time").assign_coords(time=dates))["Date"] == dates
