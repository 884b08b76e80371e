"""Features are followed whole, and each event is told once."""

import numpy as np
import pandas
import pytest
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import morse_atlas as ma
from benchmarks import track_quality
from morse_atlas.core.fields import collection
from tests.blobs import blob_fields, circling, straight
from tests.support import merge_tree_persistence, smooth_fields

NOISES = pytest.mark.parametrize("noise", [0, 0.002])


def tracked(fields, **options):
    return ma.track_features(fields, slices_are_time=True, **options)


def events(found):
    return [*zip(found.events["Event"], found.events["Time"], strict=True)]


def paths(found):
    """(step, feature, yx) of features that are all there throughout."""
    count = len(found.features["Feature"])
    return np.c_[found.points["Y"], found.points["X"]].reshape(count, -1, 2).swapaxes(0, 1)


def assert_on(found, centres, period=np.inf, within=0.35):
    misses = np.abs(paths(found)[:, :, None] - centres[:, None])
    misses = np.minimum(misses, np.abs(period - misses)).max(axis=(0, 3))
    assert misses.shape[0] == misses.shape[1] and misses.min(axis=0).max() < within


@settings(max_examples=25)
@given(
    st.integers(0, 999),
    st.floats(0, 8),
    st.floats(2.5, 5),
    st.sampled_from([1, -1]),
    st.integers(-9, 9),
)
def test_blobs_are_followed_whole_in_any_units(seed, speed, width, sign, exponent):
    centres = circling(25, speed, seed)
    fields = blob_fields(centres, (128, 192), width, noise=0.002, seed=seed).astype(float)
    found = tracked(sign * (fields + 300) * 10.0**exponent)
    assert {*found.features["Kind"]} == {"maximum" if sign > 0 else "minimum"} and not events(found)
    assert_on(found, centres, within=0.5)
    assert not any("too far apart" in message for message in found.messages)


@settings(max_examples=15)
@given(st.integers(0, 999), st.floats(-5.6, 5.6), st.floats(-5.6, 5.6))
def test_blobs_cross_a_periodic_seam(seed, up, right):
    centres = (np.array([(5, 5), (37, 37)]) + np.arange(30)[:, None, None] * (up, right)) % 64
    found = tracked(
        blob_fields(centres, (64, 64), periodic=True, noise=0.002, seed=seed), periodic="xy"
    )
    assert_on(found, centres, period=64)
    assert np.allclose(found.features["MeanSpeed"], np.hypot(up, right), atol=0.15)


@NOISES
@pytest.mark.parametrize("height", [1, 0.5])
def test_a_merge_and_a_split_are_each_told_once_and_in_time(noise, height):
    centres = straight(30, [(30, 20), (30, 49)], [(30, 80), (30, 51)])
    fields = blob_fields(centres, (60, 100), 5, [1, height], noise=noise)
    clean = blob_fields(centres, (60, 100), 5, [1, height])[:, 30]
    step = np.argmax([np.sum(np.diff(np.sign(np.diff(row[row > 0.01]))) < 0) == 1 for row in clean])
    ((event, time),), ((reverse, then),) = (
        events(found := tracked(fields)),
        events(tracked(fields[::-1])),
    )
    assert (event, reverse) == ("merges into", "splits from")
    assert abs(time - step) <= 1 and abs(30 - then - step) <= 1
    assert found.features["Death"][found.events["Other"]] == 29


@NOISES
@pytest.mark.parametrize("ramp", [0.1, 8])
def test_a_blob_that_grows_or_fades_on_flat_ground_appears_or_vanishes(noise, ramp):
    centres, steps = straight(40, [(20, 20), (25, 30)], [(40, 60), (35, 75)]), np.arange(40)
    heights = np.c_[np.ones(40), np.clip(np.minimum(steps - 9, 30 - steps) / ramp, 0, 1)]
    found = tracked(blob_fields(centres, (60, 100), 4, heights, noise=noise))
    assert events(found) == [("appears", 10), ("vanishes", 30)]


@NOISES
@pytest.mark.parametrize("speed", [1, 3, 8])
def test_blobs_enter_and_leave_and_the_boundary_swallows_none(noise, speed):
    steps = np.arange(260 // speed)[:, None]
    x = speed * steps - np.array([20, 60, 100])
    found = tracked(blob_fields(np.stack([20 + 0 * x, x], axis=-1), (40, 100), noise=noise))
    assert sorted(found.events["Event"]) == ["enters"] * 3 + ["leaves"] * 3
    assert np.allclose(found.features["MeanSpeed"], speed, rtol=0.02)


@pytest.mark.parametrize("apart", [16, 50])
def test_a_track_does_not_jump_to_an_extremum_that_takes_over_its_cell(apart):
    centres, is_late = straight(20, [(20, 20)] * 2, [(20, 20 + apart)] * 2), np.arange(20) >= 10
    found = tracked(blob_fields(centres, (40, 100), 4, np.c_[~is_late, is_late]))
    assert sorted(events(found)) == [("appears", 10), ("vanishes", 10)]


@pytest.mark.parametrize("options", [{}, {"threshold": 0.032}, {"relative_threshold": 0.032}])
def test_a_feature_near_the_threshold_does_not_flicker(options):
    heights = np.c_[np.ones(40), 0.032 + 0.012 * np.sin(np.arange(40)), np.full(40, 0.02)]
    centres = straight(40, [(20, 20)] * 2, [(20, 50), (20, 55)], [(20, 80)] * 2)
    found = tracked(blob_fields(centres, (40, 100), 4, heights, noise=0.001), **options)
    assert found.features["Steps"].tolist() == [40, 40]


def test_strong_noise_raises_the_threshold_and_makes_no_tracks():
    found = tracked(blob_fields(circling(25, 3, 0), (128, 192), noise=0.02))
    assert found.features["Steps"].tolist() == [25] * 6


def test_independent_steps_are_said_to_be_too_far_apart(caplog):
    tracked(smooth_fields(20, 64, 64))
    assert "too far apart" in caplog.text


def test_members_without_a_time_get_their_features():
    centres = circling(3, 30, 0)
    found = ma.track_features(blob_fields(centres, (128, 192)) * np.c_[[1, 1e-3, 1e3]][..., None])
    assert found.points["MemberId"].tolist() == [0] * 6 + [1] * 6 + [2] * 6 and not len(
        found.events["Event"]
    )
    assert found.columns["Maxima"].tolist() == [6] * 3 and "Time" not in found.points


def test_each_run_is_tracked_by_itself_in_its_own_times_and_coordinates():
    times = np.array([0, 1, 2, 4, 7, 8.0])
    runs = [blob_fields(np.c_[15 + 0 * times, 10 + v * times][:, None], (30, 60)) for v in (2, 4.5)]
    coordinates = {
        "run": [1, 2],
        "time": times,
        "y": 5 + np.arange(30) / 10,
        "x": np.arange(60) / 4,
    }
    found = ma.track_features(xarray.DataArray(np.stack(runs), coordinates))
    assert found.features["run"].tolist() == [1, 2] and found.features["Lifetime"].tolist() == [
        8,
        8,
    ]
    assert np.allclose(found.features["MeanSpeed"], [0.5, 1.125], rtol=0.01)
    assert np.allclose(found.points["Y"], 6.5) and np.allclose(found.points["Area"], 45)


def test_speeds_and_areas_on_the_sphere_are_true():
    fields = blob_fields(straight(21, [(75, 160), (75, 200)]), (90, 180), 3, periodic=True)
    latitudes = ("lat", np.arange(90) * 2.0 - 90 + 0.0, {"units": "degrees_north"})
    longitudes = ("lon", np.arange(180) * 2.0, {"units": "degrees_east"})
    globe = xarray.DataArray(
        fields,
        {"time": np.arange(21.0), "lat": latitudes, "lon": longitudes},
        ("time", "lat", "lon"),
    )
    found = ma.track_features(globe, kind="maxima")
    assert found.features["MeanSpeed"] == pytest.approx(4 * 111.2 / 2, rel=0.01)
    assert 0.3 < found.points["Area"].min() / (4 * np.pi * 6371**2) <= 1.001


def test_holes_and_fill_values_are_no_features():
    fields = blob_fields(circling(10, 2, 0), (128, 192))
    fields[:, 60:68, 60:68], fields[3, 2, 2] = np.nan, -9999
    assert tracked(fields).features["Steps"].tolist() == [10] * 6


def test_batches_change_nothing(monkeypatch):
    fields = ndimage.gaussian_filter(smooth_fields(40, 40, 50), (3, 0, 0))
    whole = tracked(fields)
    monkeypatch.setattr(collection, "_BATCH_MEMBERS", 3)
    for name in "points", "features", "events":
        pandas.testing.assert_frame_equal(
            *(pandas.DataFrame(getattr(t, name)) for t in (whole, tracked(fields)))
        )


@settings(max_examples=20)
@given(st.integers(0, 999))
def test_without_a_threshold_the_cells_fill_the_domain_and_persistence_is_gudhis(seed):
    field = smooth_fields(1, 14, 17, seed)[0]
    found = ma.track_features(field, threshold=0, kind="minima").points
    assert found["Area"].sum() == field.size or len(found["Area"]) < 2
    assert np.allclose(np.sort(found["Persistence"])[:-1], merge_tree_persistence(field), atol=1e-6)


@pytest.mark.parametrize("fields", [np.ones((5, 8, 8)), np.full((5, 8, 8), np.nan)])
def test_fields_without_features_give_empty_tables(fields, tmp_path):
    found = tracked(fields)
    assert not len(found.points["X"]) and not len(found.features["Birth"])
    assert (found.save(tmp_path) / "tracks.png").exists()


@pytest.mark.parametrize("stride", [1, 5])
def test_the_vortex_street_moves_evenly(data, stride):
    speeds, broken = track_quality.wake_speeds(
        ma.read_fields(data / "vortex_street").read(slice(None)), stride
    )
    assert len(speeds) > 15 and speeds.min() > 0.37 and speeds.max() < 0.38 and not broken


def test_real_eddies_are_followed(data):
    found = ma.track_features(track_quality.sea_level(data), kind="maxima")
    assert track_quality.coverage(pandas.DataFrame(found.points), data) > 0.85
    assert not any("too far apart" in message for message in found.messages)
