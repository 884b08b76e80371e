"""Features are followed whole, and each event is told once."""

import numpy as np
import pandas
import pytest
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, optimize

import morse_atlas as ma
from benchmarks import track_quality
from morse_atlas.core.features.assignment import assigned
from morse_atlas.core.fields import collection
from tests.blobs import blob_fields, circling, straight
from tests.support import merge_tree_persistence, smooth_fields

HALF_HEIGHT = 2 * np.pi * np.log(2)  # A Gaussian's area above it, in squared widths.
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


@settings(max_examples=15)
@given(
    st.integers(0, 999),
    st.floats(0, 1.8),
    st.floats(2.5, 5),
    st.sampled_from([1, -1]),
    st.integers(-9, 9),
)
def test_blobs_are_followed_whole_in_any_units(seed, speed, width, sign, exponent):
    centres = circling(25, speed * min(width, 4), seed)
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


def test_the_warning_names_the_cause(caplog):
    assert "too far apart" in tracked(smooth_fields(20, 64, 64)).doubt and "apart" in caplog.text
    blob = blob_fields(straight(20, [(30, 15), (30, 50)]), (64, 64), 6)
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(0, 0.3, blob.shape), (0, 2, 2))
    doubt = tracked(blob + noise).doubt
    assert "noise" in doubt and "apart" not in doubt
    advised = tracked(blob + noise, threshold=2 * float(doubt.split()[-1].rstrip(".")))
    assert advised.features["Steps"].tolist() == [20] and not advised.doubt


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
    assert np.allclose(found.points["Y"], 6.5) and np.allclose(
        found.points["Area"], HALF_HEIGHT * 4**2 / 40, rtol=0.03
    )


def test_holes_and_fill_values_are_no_features_and_the_fill_value_is_reported():
    fields = blob_fields(circling(10, 2, 0), (128, 192))
    fields[:, 60:68, 60:68], fields[3, 2, 2] = np.nan, -9999
    found = tracked(fields)
    assert found.features["Steps"].tolist() == [10] * 6
    assert any("-9999" in message for message in found.messages)


@pytest.mark.parametrize("width", [1, 2, 5])
def test_an_islet_ends_no_track_and_a_thin_wall_is_not_bridged(width):
    fields = blob_fields(straight(30, [(30, 30), (30, 55)]), (60, 90), 7)
    whole = tracked(fields).points
    fields[:, 29 : 29 + width, 42 : 42 + width] = np.nan
    found = tracked(fields)
    assert np.allclose(found.points["X"], whole["X"], atol=0.1) and not events(found)
    assert (found.regions(15)[np.isnan(fields[15])] == -1).all()
    fields[:, np.arange(60), np.arange(60) + 12] = np.nan
    assert tracked(fields).points["CutByBoundary"].any()


@pytest.mark.parametrize("side", [1, 3, 5, 12])
def test_a_sharp_square_is_not_its_own_noise_and_lies_at_its_middle(side):
    t, y, x = np.ogrid[:8, :30, :40]
    fields = (x - t >= 9) & (x - t < 9 + side) & (y >= 9) & (y < 9 + side)
    found = tracked(fields.astype(np.uint8)).points
    assert found["Area"].tolist() == [side**2] * 8
    assert np.allclose(found["X"] - found["Time"], 9 + (side - 1) / 2)


def test_noise_is_judged_where_it_is():
    fields = blob_fields(straight(12, [(30, 20), (30, 40)]), (60, 140), heights=0.2)
    fields[:, :, 70:] += np.random.default_rng(0).normal(0, 0.1, (12, 60, 70))
    found = tracked(fields, kind="maxima")
    assert found.features["Steps"].tolist() == [12] and found.points["X"].max() < 41


def test_a_gap_in_time_ends_tracks_and_a_slower_pace_does_not():
    fields = blob_fields(straight(12, [(15, 20), (15, 21)]), (30, 40))
    for times, lifetimes in (np.r_[:6, 100:106], [5, 5]), (np.r_[:6, 15:75:10], [65]):
        found = ma.track_features(xarray.DataArray(fields, {"time": times}, ("time", "y", "x")))
        assert found.features["Lifetime"].tolist() == lifetimes and not events(found)
        assert found.features["CutBySeries"].all()


def test_a_drift_resolves_a_street_that_moves_almost_one_spacing_in_a_step():
    t, y, x = np.ogrid[:8, :21, :200]
    fields = np.cos(np.pi * (x - 22 * t) / 20) ** 8 * np.exp(-((y - 10) ** 2) / 12)
    for drift, speed in ((), 2), ((20, 0), 22):
        found = tracked(fields, kind="maxima", drift=drift).features
        assert np.median(found["MeanSpeed"][found["Steps"] > 2]) == pytest.approx(speed, rel=0.01)


@pytest.mark.parametrize("shift", [8, 25])
def test_a_common_drift_is_found_without_a_guess(shift):
    frozen = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(96, 96)), 4, mode="wrap")
    found = tracked(np.array([np.roll(frozen, shift * k, 1) for k in range(6)]), periodic="xy")
    assert np.allclose(found.features["MeanSpeed"], shift) and not events(found)
    assert np.allclose(found.features["Displacement"], 5 * shift)


def test_a_newcomer_may_stand_still_among_fast_features():
    centres = straight(20, [(15, 10), (15, 86)], [(35, 50)] * 2)
    found = tracked(blob_fields(centres, (50, 100), 1.5, np.c_[np.ones(20), np.arange(20) >= 5]))
    assert found.features["Steps"].tolist() == [20, 15]


@settings(max_examples=50)
@given(st.integers(0, 9999))
def test_the_assignment_costs_as_little_as_scipys(seed):
    random = np.random.default_rng(seed)
    costs = -random.random(shape := random.integers(1, 12, 2)) * (random.random(shape) < 0.4)
    rows, columns = map(np.ascontiguousarray, np.nonzero(costs))
    taken = assigned(rows, columns, costs[rows, columns], *costs.shape)
    taken = taken[taken >= 0]
    assert len({*columns[taken]}) == len(taken)
    assert costs[rows[taken], columns[taken]].sum() == pytest.approx(
        costs[optimize.linear_sum_assignment(costs)].sum()
    )


def test_selected_tracks_keep_their_numbers_and_rows():
    centres = straight(10, [(12, 12), (12, 50)], [(36, 30), (36, 31)], [(36, 55), (36, 55)])
    fields = blob_fields(
        centres, (48, 70), 3, np.c_[np.ones(10), np.full(10, 0.5), np.arange(10) > 6]
    )
    every = tracked(fields)
    mover, weak, late = (
        every.points["Feature"][abs(every.points["X"] - x).argmin()] for x in (12, 30, 55)
    )
    for options, kept in (
        ({"min_lifetime": 5}, {mover, weak}),
        ({"min_displacement": 5}, {mover}),
        ({"min_persistence": 0.7}, {mover, late}),
        ({"region": (50, 60, 30, 40)}, {late}),
    ):
        for some in tracked(fields, **options), every.select([*kept]):
            rows = np.isin(every.points["Feature"], [*kept])
            assert {*some.features["Feature"]} == kept == {*np.unique(some.regions(9))} - {-1}
            assert np.array_equal(some.points["X"], every.points["X"][rows])
            assert some.columns["Maxima"].sum() == rows.sum()
    with pytest.raises(ma.AtlasError, match="each of the 3 features"):
        every.select([True, False])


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
def test_without_a_threshold_the_cells_fill_a_torus_and_persistence_is_gudhis(seed):
    field = smooth_fields(1, 14, 17, seed)[0]
    found = ma.track_features(field, threshold=0, kind="minima", periodic="xy").points
    assert found["CellArea"].sum() == field.size
    walled = np.pad(field, 1, constant_values=field.max() + 1)
    found = ma.track_features(walled, threshold=0, kind="minima").points
    assert np.allclose(np.sort(found["Persistence"])[:-1], merge_tree_persistence(field), atol=1e-6)


@pytest.mark.parametrize("fields", [np.ones((5, 8, 8)), np.full((5, 8, 8), np.nan)])
def test_fields_without_features_give_empty_tables(fields, tmp_path):
    found = tracked(fields)
    assert not len(found.points["X"]) and not len(found.features["Birth"])
    assert (found.save(tmp_path) / "tracks.png").exists()


@pytest.mark.parametrize(("stride", "drift"), [(1, ()), (70, (25, 0))])
def test_the_vortex_street_moves_evenly(data, stride, drift):
    street = ma.read_fields(data / "vortex_street").read(slice(None))
    speeds, broken = track_quality.wake_speeds(street, stride, drift=drift)
    assert len(speeds) > 15 and speeds.min() > 0.365 and speeds.max() < 0.385 and not broken


def test_real_eddies_are_followed_and_have_their_size(data):
    found = ma.track_features(track_quality.sea_level(data), kind="maxima")
    cover, correlation = track_quality.eddy_scores(pandas.DataFrame(found.points), data)
    assert cover > 0.88 and correlation > 0.65 and not found.doubt


def test_real_storms_are_followed_around_the_globe(data):
    found = ma.track_features(track_quality.pressure(data), kind="minima", measure="vo")
    cover, long_links, _ = track_quality.storm_scores(
        points := pandas.DataFrame(found.points), data
    )
    assert cover > 0.87 and long_links < 0.01 and not found.doubt
    assert not {"enters", "leaves"} & {*found.events["Event"]}
    deep = points[points["Persistence"] > 1000]
    assert np.mean(np.sign(deep["vo_mean"]) == np.sign(deep["Y"])) > 0.9
