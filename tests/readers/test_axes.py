"""Which axes make a plane, and the roles of the others."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import morse_atlas as ma
from tests.readers.support import EAST, NORTH, columns_of, fields_of, places_of, write
from tests.support import smooth_fields

FIELDS = smooth_fields(3, 6, 8)
DOWN = {"units": "m", "positive": "down"}


@pytest.mark.parametrize(
    ("dimensions", "beside"),
    [
        ("time node level", {}),
        ("Time nCells nVertLevels", {}),
        ("time lev ncol", {}),
        ("time nz1 n2", {"nz1": ("nz1", range(6), DOWN)}),
        ("time a b", {"lonA": ("a", np.ones(6), {"units": "rad"}), "latA": ("a", np.ones(6))}),
        ("time a x", {"e": ("a", np.ones(6), EAST), "n": ("a", np.ones(6), NORTH)}),
        ("time station depth", {"depth": ("depth", range(8), DOWN)}),
        ("time p k", {"p": ("p", range(6), {"units": "hPa"})}),
        ("member time x", {}),
        ("time level lat", {"lat": ("lat", range(8), NORTH)}),
    ],
)
def test_cells_stations_levels_and_times_make_no_plane(dimensions, beside):
    write("a.nc", **beside, f=(dimensions, FIELDS))
    with pytest.raises(ma.AtlasError, match=r"[Ss]et axes|scattered points"):
        ma.read_fields("a.nc")
    assert np.array_equal(np.sort(fields_of("a.nc", axes="ryx"), 1), np.sort(FIELDS, 1))


@pytest.mark.parametrize("plane", ["j i", "height width", "z x", "eta xi", "row lon", "lat column"])
def test_space_and_undescribed_axes_make_one(plane):
    assert np.array_equal(fields_of(write("a.nc", f=(f"cell {plane}", FIELDS))), FIELDS)


@pytest.mark.parametrize("stated", [DOWN, {"units": "hPa"}, {"standard_name": "depth"}])
@pytest.mark.parametrize("step", [1, -1])
def test_what_counts_downwards_is_drawn_so_and_stays_where_it_lies(stated, step):
    depths = (10.0 * np.arange(6) ** 2)[::step]
    values = np.broadcast_to(depths, (8, 6))
    write("a.nc", k=("k", depths, stated), lat=("lat", range(8), NORTH), f=("lat k", values))
    fields = ma.read_fields("a.nc")
    assert fields.field(0)[:, 0].tolist() == [250, 160, 90, 40, 10, 0]
    assert np.allclose(fields.geometry(0).points(*np.indices((6, 8)))[..., 1], fields.field(0))


@pytest.mark.parametrize(
    ("name", "stated", "role"),
    [
        *((name, {}, "run") for name in ("run", "Realization", "member", "ensemble", "number")),
        ("m", {"standard_name": "realization"}, "run"),
        *((name, {}, "level") for name in ("sample", "foo", "Source", "sim", "lat")),
        ("pressure", {"units": "hPa"}, "level"),
        ("channel", {}, "channel"),
    ],
)
def test_only_a_declared_axis_is_a_run(name, stated, role):
    write("a.nc", **{name: (name, [3, 5, 9], stated)}, f=(f"{name} y x", FIELDS))
    assert places_of("a.nc") == {name: role} and columns_of("a.nc")[name] == [3, 5, 9]


def test_a_table_of_bounds_is_not_taken_for_the_field_of_a_mesh():
    write("a.nc", f=("time face", FIELDS[0]), limits=("kind end", np.ones((5, 2))))
    with pytest.raises(ma.AtlasError, match="Which array is the field"):
        ma.read_fields("a.nc")


def test_letters_declare_roles():
    np.save("a.npy", np.zeros((2, 3, 4, 5, 6, 7)))
    assert places_of("a.npy", axes="rtzcyx") == {
        "Run": "run",
        "Slice": "level",
        "Channel": "channel",
    }


def test_stacks_that_are_no_steps_are_runs_and_lone_fields_are_independent():
    for name in "a", "b", "out_1", "out_2":
        write(f"{name}.nc", f=("pressure y x", FIELDS))
        write(f"{name}.nc4", f=("y x", FIELDS[0]))
    assert len({*columns_of("*.nc")["Run"]}) == 4 and places_of("[ab].nc4") == {}
    levels = xr.DataArray(FIELDS, dims=("pressure", "y", "x"))
    assert places_of([levels, levels]) == {"Run": "run", "pressure": "level"}
    assert places_of([levels[0].drop_vars([]), levels[1]]) == places_of([FIELDS, FIELDS]) == {}


@given(st.permutations(["member", "time", "pressure", "lat", "lon"]), st.sets(st.integers(0, 23)))
def test_any_order_of_axes_gives_the_fields_that_the_columns_name(order, skipped):
    values = np.random.default_rng(0).random((2, 3, 4, 5, 6))
    array = xr.DataArray(values, dims=("member", "time", "pressure", "lat", "lon"))
    fields = ma.read_fields(array.transpose(*order)).take(np.array([*{*range(24)} - skipped, 23]))
    read = np.concatenate([fields.read(batch) for batch in fields.batches()])
    rows = tuple(fields.columns[name] for name in ("member", "Time", "pressure"))
    assert np.array_equal(read, values[rows])


def test_times_may_be_spelled_as_text_or_as_numbers():
    days = ["2019-12-30", "2020-01-01", "2020-03-01"]
    stamps = np.array([list(f"{day}_00:00:00") for day in days], "S1")
    write("a.nc", Stamps=("Time letter", stamps), f=("Time y x", FIELDS))
    write("b.nc", date=("date", [int(d.replace("-", "")) for d in days]), f=("date y x", FIELDS))
    for columns in map(columns_of, ("a.nc", "b.nc")):
        assert columns["Date"] == days and np.diff(columns["Time"]).tolist() == [2, 60]


def test_forecasts_are_one_series_for_each_start():
    valid = {"units": "hours since 2020-01-01", "standard_name": "time"}
    field = "time step y x", np.stack([FIELDS] * 2), {"coordinates": "valid"}
    for starts, places in ([0, 6], {"time": "level"}), ([0, 18], {}):
        times = np.add.outer(starts, [0, 6, 12])
        write("a.nc", valid=("time step", times, valid), f=field)
        assert columns_of("a.nc")["Time"] == times.ravel().tolist() and places_of("a.nc") == places


def test_hdf5_labels_name_axes_whose_scales_lie_elsewhere():
    h5py = pytest.importorskip("h5py", reason="needs the extra: pip install h5py")
    with h5py.File("a.h5", "w") as file:
        file["out/b"] = FIELDS.swapaxes(1, 2)
        for axis, label, values in zip(file["out/b"].dims, "txz", ([0, 1, 4], range(8), range(6))):  # noqa: B905
            file[f"axes/{label}_1a"], axis.label = np.array(values) / 2, label
            file[f"axes/{label}_1a"].make_scale()
            axis.attach_scale(file[f"axes/{label}_1a"])
    assert np.array_equal(fields_of("a.h5"), FIELDS) and columns_of("a.h5")["Time"] == [0, 0.5, 2]


def test_numbered_groups_are_runs_if_each_has_its_times_and_else_steps():
    h5py = pytest.importorskip("h5py", reason="needs the extra: pip install h5py")
    with h5py.File("a.h5", "w") as runs, h5py.File("b.h5", "w") as steps:
        for number in 7, 12:
            runs[f"{number}/f"], runs[f"{number}/axes/t"] = FIELDS + number, [0, 2, 3]
            steps[f"{number}/f"] = FIELDS[0]
            steps[str(number)].attrs["time"] = number / 2
    assert columns_of("a.h5")["Time"] == [0, 2, 3] * 2 and places_of("a.h5") == {"Group": "run"}
    assert np.array_equal(fields_of("a.h5")[3:], FIELDS + 12)
    assert columns_of("b.h5")["Time"] == [3.5, 6] and places_of("b.h5") == {}


def test_the_valid_range_tells_unsigned_bytes_and_holds_after_xarray_has_unpacked():
    stored = np.array([[0, 100], [200, 255]], "u1")
    write("a.nc", f=("y x", stored.view("i1"), {"valid_range": np.array([0, 250], "i2")}))
    assert np.array_equal(fields_of("a.nc")[0], [[0, 100], [200, np.nan]], equal_nan=True)
    stated = {"scale_factor": -0.5, "valid_max": np.int16(200)}
    with xr.open_dataset(write("b.nc", f=("y x", stored.astype("i2"), stated))) as dataset:
        for given_ in "b.nc", dataset["f"]:
            assert np.array_equal(fields_of(given_)[0], [[0, -50], [-100, np.nan]], equal_nan=True)
        assert not np.isnan(fields_of(1000 * dataset["f"])).any()
