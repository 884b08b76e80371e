"""Regions have true places and sizes, and are the same on a grid, a globe and a mesh."""

import numpy as np
import pytest
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import binary_dilation, binary_erosion
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import morse_atlas as ma
from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.features.tracks import positions_of, track
from morse_atlas.core.features.world import EARTH_RADIUS
from morse_atlas.core.fields.collection import ArrayStack, Collection
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.surfaces import Surface, on_unit_sphere
from tests.blobs import blob_fields, straight
from tests.support import smooth_fields

SEEDS = st.integers(0, 999)
EAST, NORTH = {"units": "degrees_east"}, {"units": "degrees_north"}


def on_mesh(values, points, triangles, **options):
    """The tracks of (step, vertex)."""
    stack = ArrayStack(np.zeros((len(values), 2, 2)), {"Time": np.arange(len(values))})
    stack.fields, stack.shape = values[:, None], (len(values), 1, len(points))
    surface = Surface(points, triangles.astype(np.int32))
    stack.geometries = [Geometry(np.zeros(1), np.arange(len(points) + 0.0), surface=surface)]
    return track(Collection.of([stack]), TrackSettings(**options))


def triangulated(height, width):
    """A grid's samples and TTK's triangles."""
    y, x = np.indices((height, width), float).reshape(2, -1)
    corners = np.arange(height * width).reshape(height, width)[:-1, :-1].reshape(-1, 1)
    return np.c_[x, y, 0 * x], (corners + np.array([0, 1, width, 1, width + 1, width])).reshape(
        -1, 3
    )


def on_globe(values, north, east):
    places = {
        "time": np.arange(len(values)),
        "lat": ("lat", north, NORTH),
        "lon": ("lon", east, EAST),
    }
    return xarray.DataArray(values, places, ("time", "lat", "lon"))


def caps(directions, centres, width=0.15):
    """Gaussians of the angle from (step, cap, 3), at unit vectors (..., 3)."""
    angles = np.arccos(np.einsum("sck,...k->sc...", centres, directions).clip(-1, 1))
    return np.exp(-0.5 * (angles / width) ** 2).sum(axis=1)


def wandering(turn):
    """Three centres, of which one crosses the pole unless they are turned."""
    step = np.arange(8.0)
    east = np.c_[0 * step, 150 + 8 * step, 300 - 5 * step]
    return on_unit_sphere(east, np.c_[69 + 6 * step, 10 + 0 * step, -40 + 3 * step]) @ turn.T


@settings(max_examples=20)
@given(SEEDS, st.floats(5, 14), st.floats(0.1, 10), st.floats(-50, 50))
def test_a_gaussian_has_its_place_area_and_integral(seed, width, spacing, ground):
    centre = np.random.default_rng(seed).uniform(60, 68, 2)
    field = ground + 3 * blob_fields(centre[None, None], (128, 128), width)[0].astype(float)
    found = ma.track_features(field, spacing=(spacing, spacing)).points
    area, above = 2 * np.pi * np.log(2) * (width * spacing) ** 2, np.pi * (width * spacing) ** 2
    assert np.r_[found["Y"], found["X"]] == pytest.approx(spacing * centre, abs=0.02 * spacing)
    assert found["Area"] == pytest.approx([area], rel=0.02)
    assert found["Radius"] == pytest.approx([np.sqrt(area / np.pi)], rel=0.01)
    assert found["Integral"] - ground * found["Area"] == pytest.approx([3 * above], rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_the_highest_peak_is_judged_by_its_own_noise_too(seed):
    field = 0.3 * blob_fields(np.array([[[24, 20]]]), (48, 96), 4)[0]
    field[:, 50:] += np.random.default_rng(seed).normal(0, 0.2, (48, 46)) * np.hanning(92)[:46]
    assert ma.track_features(field, kind="maxima").points["PeakX"].tolist() == [20]


def test_a_ball_has_its_volume_whatever_the_unit_of_z():
    fields = blob_fields(straight(3, [(20, 22, 20), (22, 22, 24)]), (44, 44, 48), 5)
    axes = {n: (n, np.arange(size) / 10, {"units": "km"}) for n, size in (("y", 44), ("x", 48))}
    axes |= {"z": ("z", np.arange(44) * 100.0, {"units": "m"}), "time": np.arange(3)}
    found = ma.track_features(xarray.DataArray(fields, axes, ("time", "z", "y", "x")), volumes=True)
    radius = 0.5 * np.sqrt(2 * np.log(2))
    assert found.points["Radius"] == pytest.approx([radius] * 3, rel=0.02)
    assert found.features["MeanSpeed"] == pytest.approx([np.hypot(0.1, 0.2)], rel=0.01)
    assert (found.regions(0) == 0).sum() == pytest.approx(1000 * found.points["Volume"][0], 0.03)


@settings(max_examples=10)
@given(SEEDS)
def test_every_measure_follows_from_the_label_image(seed):
    field, other = smooth_fields(2, 40, 50, seed)
    x = np.cumsum(np.random.default_rng(seed).uniform(1, 2, 50))
    both = xarray.Dataset(
        {"f": (("y", "x"), field), "g": (("y", "x"), other)}, {"x": x, "y": 2.0 * np.arange(40)}
    )
    found, sizes = (
        ma.track_features(both, array="f", measure=["f", "g"]),
        2 * np.gradient(x) + 0 * field,
    )
    for row, (feature, kind) in enumerate(
        zip(found.points["Feature"], found.points["Kind"], strict=True)
    ):
        inside = found.regions(0, kind[:-2] + "a") == feature
        area, own = sizes[inside].sum(), other[inside]
        rim = binary_dilation(inside, np.ones((3, 3))) & ~binary_erosion(inside, np.ones((3, 3)))
        assert abs(found.points["Area"][row] - area) < sizes[rim].sum() / 4
        assert (
            abs(found.points["g_mean"][row] - sizes[inside] @ own / area) <= np.ptp(own) / 3 + 1e-6
        )
        expected = {
            "g_min": own.min(),
            "g_max": own.max(),
            "Integral": found.points["f_integral"][row],
        }
        expected["g_integral"] = found.points["g_mean"][row] * found.points["Area"][row]
        expected["CutByBoundary"] = int(inside.sum() > inside[1:-1, 1:-1].sum())
        assert {name: found.points[name][row] for name in expected} == pytest.approx(expected)
    assert row > 3


@settings(max_examples=20)
@given(SEEDS, st.booleans())
def test_a_grid_and_the_same_samples_as_a_mesh_have_equal_extrema_and_persistence(seed, has_hole):
    random = np.random.default_rng(seed)
    fields = smooth_fields(1, 24, 31, seed) + random.normal(0, 0.02, (1, 24, 31))
    fields[:, 8:16, 10:18] *= np.nan if has_hole else 1
    points, triangles = triangulated(24, 31)
    order = random.permutation(len(points))
    triangles = random.permuted(np.argsort(order)[random.permutation(triangles)], axis=1)
    mesh = on_mesh(fields.reshape(1, -1)[:, order], points[order], triangles, threshold=0).points
    grid = ma.track_features(fields, threshold=0).points
    names = "PeakX", "PeakY", "Value", "Persistence", "CutByBoundary"
    ours, theirs = (sorted(zip(*map(found.get, names), strict=True)) for found in (mesh, grid))
    assert ours == theirs and len(ours) > 5


@settings(max_examples=10)
@given(SEEDS, st.sampled_from([0, 1.5]))
def test_a_globe_turned_by_any_angle_has_the_same_tracks(seed, inset):
    """Its rows either include the poles, or stop half a step before them."""
    north, east = np.arange(inset - 90, 90.1, 3), np.arange(0, 360.0, 3)
    for turn in np.eye(3), Rotation.random(random_state=seed).as_matrix():
        centres = wandering(turn)
        fields = caps(on_unit_sphere(east, north[:, None]), centres)
        found = ma.track_features(on_globe(fields, north, east))
        assert found.features["Steps"].tolist() == [8] * 3 and not len(found.events["Event"])
        places = found.world.to_space(positions_of(found.points)).reshape(3, 1, 8, 3)
        misses = np.linalg.norm(places - EARTH_RADIUS * centres.swapaxes(0, 1), axis=-1)
        assert misses.max(axis=2).min(axis=0).max() < 30
        cap = 2 * np.pi * EARTH_RADIUS**2 * (1 - np.cos(0.15 * np.sqrt(2 * np.log(2))))
        assert found.points["Area"].mean() == pytest.approx(cap, rel=0.04)
        assert found.features["MeanSpeed"].max() == pytest.approx(
            8 * 111.2 * np.cos(np.radians(10)), rel=0.01
        )


def test_turning_a_rough_globe_about_its_axis_changes_only_the_longitudes():
    north, east = np.arange(-90, 91.0, 5), np.arange(0, 360.0, 5)
    random = np.random.default_rng(0)
    centres = Rotation.from_rotvec(np.outer(np.arange(6), [0.03, 0, 0.05])).as_matrix()
    centres = Rotation.random(60, 0).apply([0, 0, 1]) @ centres
    fields = caps(on_unit_sphere(east, north[:, None]), centres) + random.normal(
        0, 0.01, (6, 37, 72)
    )
    first, second = (
        ma.track_features(on_globe(np.roll(fields, k, 2), north, east)) for k in (0, 31)
    )
    for name in "Steps", "PathLength", "MeanRadius":
        assert np.allclose(np.sort(first.features[name]), np.sort(second.features[name]))
    assert sorted(first.events["Event"]) == sorted(second.events["Event"])


@pytest.mark.parametrize("noise", [0, 0.03])
def test_tracks_lie_on_a_curved_surface(noise):
    random, axes = np.random.default_rng(0), np.array([1, 1.2, 0.8])
    directions = Rotation.random(6000, 0).apply([0, 0, 1])
    values = random.normal(caps(directions, wandering(np.eye(3)), 0.2), noise)
    found = on_mesh(values, axes * directions, ConvexHull(directions).simplices, kind="maxima")
    assert found.features["Steps"].tolist() == [8] * 3 and found.regions(0).shape == (6000,)
    assert np.allclose(np.linalg.norm(positions_of(found.points) / axes, axis=1), 1, atol=0.005)


def test_the_grid_may_change_between_steps():
    steps = []
    for step, count in enumerate([40, 64, 50, 90, 45]):
        y, x = np.linspace(0, 1, count), np.linspace(-step / 10, 2, 2 * count)
        field = np.exp(-((x - 0.5 - 0.1 * step) ** 2 + (y[:, None] - 0.5) ** 2) / 0.02)
        steps.append(xarray.DataArray(field[None], {"time": [step], "y": y, "x": x}))
    found = ma.track_features(steps).features
    assert found["Steps"].tolist() == [5] and found["MeanSpeed"] == pytest.approx([0.1], rel=0.01)
