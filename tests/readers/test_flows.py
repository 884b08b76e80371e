"""Vorticity, from what a file states of distances and directions."""

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.fields.vorticity import EARTH_RADIUS
from tests.readers.support import EAST, NORTH, fields_of, write

J, I = np.indices((20, 30), float)  # noqa: E741
DEGREE = EARTH_RADIUS * np.pi / 180
SPEED = {"units": "m s-1"}


def curl(name, **options):
    return fields_of(name, quantity="vorticity", **options)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (None, None),
        (("x", np.arange(30)), ("y", np.arange(20))),
        (("x", np.arange(30.0), {"units": "m"}), None),
        (("x", np.arange(30.0), EAST), ("y", np.arange(20.0), {"units": "m"})),
    ],
    ids=["no coordinates", "counts", "one coordinate", "degrees by metres"],
)
def test_speeds_need_distances(x, y):
    stated = {name: axis for name, axis in (("x", x), ("y", y)) if axis}
    write("a.nc", **stated, u=("y x", -50 * J, SPEED), v=("y x", 200 * I, SPEED))
    with pytest.raises(ma.AtlasError, match="Set spacing"):
        curl("a.nc")
    assert np.allclose(curl("a.nc", spacing=(200, 50)), 2)


def test_a_spacing_keeps_the_direction_of_the_rows():
    write("a.nc", y=("y", -J[:, 0]), u=("y x", 5 * J, SPEED), v=("y x", 2 * I, SPEED))
    assert np.allclose(curl("a.nc", spacing=(2, 5)), 2)


@pytest.mark.parametrize(("units", "metres"), [("m/s", 1), ("cm s-1", 0.01), ("meter second-1", 1)])
def test_units_of_length_are_matched(units, metres):
    x, y = ("x", 2.0 * I[0], {"units": "km"}), ("y", 50 * J[:, 0], {"units": "metres"})
    u, v = (("y x", speed / metres, {"units": units}) for speed in (-50 * J, 2000 * I))
    assert np.allclose(curl(write("a.nc", x=x, y=y, u=u, v=v)), 2)


def test_bare_arrays_are_one_apart_unless_planes_of_x_and_y_lie_beside_them():
    np.savez("a.npz", u=-J, v=I)
    np.savez("b.npz", u=-J / 2, v=3 * I, x=3 * I, y=J / 2)
    assert np.allclose(curl("a.npz"), 2) and np.allclose(curl("b.npz"), 2)


@pytest.mark.parametrize("moves", [False, True])
def test_positions_may_repeat_for_each_time(moves):
    shift = np.reshape([0, 1, 2], (3, 1, 1)) * moves
    east, north, ones = I / 10 + shift, J / 10 - 1 + 0 * shift, np.ones((3, 1, 1))
    u, v = (("t j i", ones * speed * DEGREE / 10) for speed in (-J, I))
    write("a.nc", e=("t j i", east, EAST), n=("t j i", north, NORTH), u=u, v=v)
    if moves:
        with pytest.raises(ma.AtlasError, match="Set spacing"):
            curl("a.nc")
    else:
        assert np.allclose(curl("a.nc"), 2, rtol=0.01)


@pytest.mark.parametrize("degrees", [20, 60, 135])
@pytest.mark.parametrize("rows", [1, -1], ids=["rising", "falling"])
def test_components_on_a_turned_grid_point_as_stated(degrees, rows):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    x, y = (I - 15) / 20, rows * (J - 10) / 20
    east, north = cos * x - sin * y, sin * x + cos * y
    placed = {"e": ("j i", east, EAST), "n": ("j i", north, NORTH)}
    for axes, name, flow in (
        ("grid", "x_wind", (-y, x)),
        ("east-north", "eastward_wind", (-north, east)),
    ):
        u, v = (("j i", DEGREE * speed) for speed in flow)
        with pytest.raises(ma.AtlasError, match="Set flow_axes"):
            curl(write("a.nc", **placed, u=u, v=v))
        assert np.allclose(curl("a.nc", flow_axes=axes), 2, rtol=0.01)
        write("a.nc", **placed, u=(*u, {"standard_name": name}), v=v)
        assert np.allclose(curl("a.nc"), 2, rtol=0.01)


def test_a_flow_along_a_grid_may_cross_the_pole():
    x, y = (I - 14.5) * 2e4, (J - 9.5) * 2e4
    east, north = np.degrees(np.arctan2(y, x)), 90 - np.hypot(x, y) / DEGREE
    write("a.nc", e=("j i", east, EAST), n=("j i", north, NORTH), u=("j i", -y), v=("j i", x))
    assert np.allclose(curl("a.nc", flow_axes="grid", periodic="none"), 2, rtol=0.01)


def test_eastward_speeds_on_a_projection_need_longitudes():
    x, y = (("x", I[0], {"standard_name": "projection_x_coordinate"}), ("y", J[:, 0]))
    write("a.nc", x=x, y=y, u=("y x", -J, {"standard_name": "eastward_wind"}), v=("y x", I))
    with pytest.raises(ma.AtlasError, match="Set flow_axes"):
        curl("a.nc")
    assert np.allclose(curl("a.nc", flow_axes="grid"), 2)


@pytest.mark.parametrize(
    ("first", "last"), [(-0.5, 0.5), (0.5, -0.5), (-0.5, -0.5), (0.5, 0.5)], ids=str
)
def test_staggered_components_meet_on_one_grid(first, last):
    """The stream function is x times y squared, so the vorticity is 2 x wherever it is taken."""
    centres = {"xc": np.arange(30.0), "yc": np.arange(20.0)}
    along = centres | {n[0] + "f": np.arange(first, c[-1] + last + 1) for n, c in centres.items()}
    axes = {n: (n, at + 5, {"axis": n[0].upper(), "units": "m"}) for n, at in along.items()}
    u = 2 * np.outer(along["yc"] + 5, along["xf"] + 5)
    v = -np.outer((along["yf"] + 5) ** 2, np.ones(30))
    fields = ma.read_fields(
        write("a.nc", **axes, u=("yc xf", u), v=("yf xc", v)), quantity="vorticity"
    )
    assert np.allclose(fields.field(0), 2 * fields.geometry(0).x)


def test_components_on_unrelated_grids_are_refused():
    for shape in (20, 30), (10, 30):
        write("a.nc", u=("a b", -J), v=("c d", np.ones(shape)))
        with pytest.raises(ma.AtlasError, match="neither on one grid nor half a step apart"):
            curl("a.nc")


def turning(name, **options):
    """The curl and Q of a flow."""
    return (fields_of(name, quantity=quantity, **options) for quantity in ("curl", "q"))


@pytest.mark.parametrize("rows", [1, -1], ids=["rising", "falling"])
@pytest.mark.parametrize("seed", range(3))
def test_a_linear_flow_has_the_curl_and_q_of_its_matrix(seed, rows):
    slopes = np.random.default_rng(seed).normal(size=(3, 3))
    z, y, x = np.indices((5, 6, 7)) * np.reshape([0.5, 2.0 * rows, 3], (3, 1, 1, 1))
    flow = np.tensordot(slopes, [x, y, z], 1)
    axes = {"x": x[0, 0], "y": y[0, :, 0], "z": z[:, 0, 0]}
    axes = {name: (name, at, {"units": "m"}) for name, at in axes.items()}
    for count, options in (2, {}), (3, {"volumes": True}):
        parts = {name: ("z y x", part) for name, part in zip("uvw"[:count], flow, strict=False)}
        signed, q = turning(write(f"{count}.nc", **axes, **parts), **options)
        assert np.allclose(signed, slopes[1, 0] - slopes[0, 1])
        assert np.allclose(q, -np.trace(slopes[:count, :count] @ slopes[:count, :count]) / 2)


@pytest.mark.parametrize("layout", ["grid", "points"])
def test_a_globe_that_spins_eastward_is_cyclonic_in_the_north(layout):
    north, east = np.meshgrid(np.arange(88.0, -89, -4), np.arange(0.0, 360, 4), indexing="ij")
    u = EARTH_RADIUS * np.cos(np.radians(north))
    if layout == "grid":
        placed = {"lon": ("lon", east[0], EAST), "lat": ("lat", north[:, 0], NORTH)}
        write("a.nc", **placed, u=("lat lon", u), v=("lat lon", 0 * u))
    else:
        placed = {"lon": ("ncol", east.ravel(), EAST), "lat": ("ncol", north.ravel(), NORTH)}
        write("a.nc", **placed, u=("ncol", u.ravel()), v=("ncol", 0 * u.ravel()))
    latitudes = ma.read_fields("a.nc", array="u").geometry(0).y
    signed, q = (field[0, abs(latitudes) < 85].T for field in turning("a.nc"))
    sine = np.sin(np.radians(latitudes[abs(latitudes) < 85]))
    assert np.allclose(signed, 2 * sine, atol=0.04) and np.allclose(q, sine**2, atol=0.04)
