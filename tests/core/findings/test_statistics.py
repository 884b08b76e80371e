"""Densities, histograms, life cycles, composites, and the test of two groups of runs."""

import numpy as np
import pytest
import xarray as xr

import morse_atlas as ma
from morse_atlas.core.features.world import sample_sizes
from morse_atlas.core.fields.surfaces import on_unit_sphere
from tests.planted import RADIUS, blobs, drifting, ensemble, labelled


def statistics(fields, periodic="auto", **options):
    tracks = ma.track_features(fields, kind="maxima", periodic=periodic, volumes=fields.ndim == 5)
    return tracks, ma.track_statistics(tracks, **options)


@pytest.mark.parametrize("world", ["plane", "box", "globe", "coast"])
def test_births_and_deaths_integrate_to_their_numbers(world):
    fields = ensemble(drifting(np.random.default_rng(1), 2))
    fields = fields.assign_coords(time=0.5 * fields.time, x=3 * fields.x)
    if world == "globe":
        fields = fields.assign_coords(x=2.5 * fields.x, y=2.5 * fields.y).rename(x="lon", y="lat")
    if world == "coast":
        fields[..., :8, :20] = np.nan
    tracks, found = statistics(fields, "xy" if world == "box" else "auto")
    sizes, events = sample_sizes(tracks.geometry), tracks.events["Event"]
    for image, names in (
        (found.births, "appears,splits from"),
        (found.deaths, "vanishes,merges into"),
    ):
        count = np.isin(events, names.split(",")).sum()
        assert count > 2 and np.nansum(image * sizes) * 2 * 5.5 == pytest.approx(count)
    assert np.array_equal(np.isnan(found.density), np.isnan(fields[0, 0]))
    assert found.lifetimes["Tracks"].sum() == found.radii["Tracks"].sum() == found.count


def test_a_track_counts_once_wherever_it_passes_however_slowly():
    fields = np.array([[blobs([(12, 30), (36, 12 + 3 * t)], (48, 64)) for t in range(13)]])
    found = statistics(ensemble(fields), bandwidth=8)[1]
    peak = 3 / (np.pi * 8**2) / 12
    assert found.density[12, 30] == pytest.approx(peak, rel=0.01)
    assert found.density[36, 12:48] == pytest.approx(peak, rel=0.03)
    assert found.density[24].max() == 0 and found.lifetimes["CutTracks"].sum() == 2


def test_the_life_cycle_is_that_of_the_whole_lives():
    heights = np.c_[np.sin(np.pi * np.linspace(-0.2, 1.2, 29).clip(0, 1)), np.full(29, 0.5)]
    fields = np.array([[blobs([(12, 12), (12, 36)], (24, 48), own) for own in heights]])
    found = statistics(ensemble(fields))[1]
    cycle = found.life_cycle
    assert cycle["Tracks"][0] == 1 and found.lifetimes["CutTracks"].sum() == 1
    assert cycle["Persistence"] == pytest.approx(np.sin(np.pi * cycle["Age"]), abs=0.17)
    assert cycle["Radius"] == pytest.approx(RADIUS, rel=0.1)


@pytest.mark.parametrize("grid", ["flat", "descending", "curved", "volume"])
def test_a_composite_of_another_array_lies_along_the_worlds_axes_in_radii(grid):
    shape = (24,) * (grid == "volume") + (32, 40)
    axes = [*"zyx"[-len(shape) :]]
    places = dict(zip(axes, np.indices(shape, float), strict=True))
    coordinates = {axis: np.arange(n, dtype=float) for axis, n in zip(axes, shape, strict=True)}
    if grid == "curved":
        places["x"] += 0.01 * places["y"] ** 2
        coordinates = {name: (axes, 0.1 * places[a]) for name, a in (("lon", "x"), ("lat", "y"))}
    offsets = {
        axis: places[axis] - at
        for axis, at in zip("xyz", (21.3, 15.6, 12), strict=False)
        if axis in axes
    }
    peak = np.exp(-np.log(2) * sum(d**2 for d in offsets.values()) / 3**2)
    arrays = {
        "peak": (axes, peak),
        "slope": (axes, offsets["x"] + 2 * offsets["y"], {"units": "K"}),
    }
    data = xr.Dataset(arrays, coordinates)
    data = data.isel(y=slice(None, None, -1)) if grid == "descending" else data
    tracks = ma.track_features(data, array="peak", kind="maxima", volumes=grid == "volume")
    found = ma.track_statistics(tracks, composite="slope")
    radii = np.linspace(-3, 3, len(found.composite))
    wanted = np.broadcast_to(3 * (radii + 2 * radii[:, np.newaxis]), found.composite.shape)
    assert found.composite == pytest.approx(wanted, abs=1.5) and found.units["composite"] == "K"


def test_the_two_kinds_are_not_mixed():
    fields = ensemble(
        np.array([[blobs([(12, 10), (12, 28), (12, 46)], (24, 56), (0.5, -1, -1))] * 3])
    )
    tracks = ma.track_features(fields)
    assert "2 minima, without the 1 maximum" in ma.track_statistics(tracks).summary
    assert ma.track_statistics(tracks, kind="maxima").composite[15, 15] == pytest.approx(0.5)


def test_faster_runs_differ_in_their_speeds_and_a_random_label_in_nothing():
    is_fast = np.arange(14) % 2
    fields = drifting(np.random.default_rng(0), 14, speed=0.5 + 1.5 * is_fast)
    tracks = ma.track_features(ensemble(fields), kind="maxima")
    tracks = labelled(tracks, fast=is_fast, late=np.arange(14) // 7)
    found = ma.track_statistics(tracks, by="fast")
    assert dict(zip(*found.tests.values(), strict=True))["speeds"] == found.p_value < 0.01
    assert found.speeds["TracksA"][-1] > found.speeds["TracksB"][-1] and "speeds" in found.summary
    assert ma.track_statistics(tracks, by="late").p_value > 0.05
    with pytest.raises(ma.AtlasError, match="whole runs"):
        ma.track_statistics(tracks, by="Time")


def test_too_few_runs_get_no_test():
    tracks = ma.track_features(ensemble(drifting(np.random.default_rng(0), 4)))
    found = ma.track_statistics(labelled(tracks, side=[0, 0, 1, 1]), by="side")
    assert found.p_value is None and "too few" in found.summary and "difference" in found.images


def test_a_feature_counts_where_only_some_steps_have_data():
    fields = np.array([[blobs([(12, 12), (12, 50)], (24, 64))] * 9])
    fields[0, [0, 3, 4, 5, 6, 7, 8], :, 30:] = np.nan
    fields[0, 8, :, 30:35] = 0
    assert statistics(ensemble(fields))[1].density[12, 50] > 0


def test_on_a_global_mesh_the_density_follows_the_track_and_the_composite_faces_east():
    ranks, longitudes = np.arange(6000), 150 + 10.0 * np.arange(7)
    lon, lat = ranks * 137.50776 % 360 - 180, np.degrees(np.arcsin((ranks + 0.5) / 3000 - 1))
    cosines = on_unit_sphere(longitudes, np.array(30)) @ on_unit_sphere(lon, lat).T
    east = (lon - longitudes[:, np.newaxis] + 180) % 360 - 180
    arrays = {"high": np.exp((cosines - 1) / 0.02), "east": east}
    data = xr.Dataset(
        {name: (("time", "ncol"), values) for name, values in arrays.items()},
        {"time": np.arange(7.0), "lon": ("ncol", lon), "lat": ("ncol", lat)},
    )
    tracks = ma.track_features(data, array="high", kind="maxima")
    found = ma.track_statistics(tracks, composite="east", bandwidth=1000)
    is_under = (abs(lat - 30) < 1) & (abs(lon) > 152)
    assert found.density[0, is_under] == pytest.approx(3 / (np.pi * 1000**2) / 6, rel=0.1)
    degrees = tracks.features["MeanRadius"][0] / 111.2 / np.cos(np.radians(30))
    assert found.composite[15, 5:26] == pytest.approx(degrees * np.linspace(-2, 2, 21), abs=2)
