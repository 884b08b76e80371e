"""Features matched across runs."""

import numpy as np
import pytest
import xarray as xr

import morse_atlas as ma
from morse_atlas.core.features.world import World
from morse_atlas.core.findings.lines import ellipses
from tests.planted import blobs, ensemble, planted


def matched(fields, **options):
    return ma.match_features(ma.track_features(fields, kind="maxima", **options))


def moving(starts, shape=(24, 48), steps=6):
    """A run for each start, in which one blob moves two samples a step along x."""
    along = np.eye(len(shape))[-1]
    return np.array([[blobs([at + 2 * t * along], shape) for t in range(steps)] for at in starts])


@pytest.mark.parametrize("seed", range(3))
def test_planted_features_are_found_with_their_exact_counts(seed):
    fields, places, counts = planted(seed)
    found = matched(fields).matches
    assert found["Runs"].tolist() == counts.tolist() and found["Share"][0] == 1
    assert np.c_[found["Y"], found["X"]] == pytest.approx(places, abs=3)


@pytest.mark.parametrize("shape", [(24, 48), (20, 22, 36)], ids=["plane", "volume"])
def test_the_mean_path_and_its_ellipse_are_those_of_the_planted_places(shape):
    shifts = np.random.default_rng(0).normal(size=(6, 2)) @ [[0.8, 0.6], [0, 0.5]]
    starts = 10 + np.c_[np.zeros((6, len(shape) - 2)), shifts]
    found = matched(ensemble(moving(starts, shape)), volumes=len(shape) == 3)
    points, spread = found.points, np.cov(shifts[:, ::-1].T)
    assert points["Runs"].tolist() == [6] * 6 and found.features["Match"].tolist() == [0] * 6
    assert points["X"] == pytest.approx(starts[:, -1].mean() + 2 * points["Time"], abs=0.05)
    assert points["SpreadY"] == pytest.approx(spread[1, 1] ** 0.5, abs=0.05)
    ring = ellipses(points, World())[0, :-1, :2]
    assert 2 * np.cov(ring.T, ddof=0) == pytest.approx(spread, abs=0.08)


def test_a_seam_parts_no_match():
    fields = np.array([np.roll(blobs([(12, 24)], (24, 48)), 24 + k, 1) for k in (-2, -1, 0, 1, 2)])
    box = matched(fields, periodic="x").matches
    assert box["Runs"].tolist() == [5] and box["X"] == pytest.approx(0, abs=0.01)
    assert box["SpreadX"] == pytest.approx(2.5**0.5, rel=0.01)
    places = {"lat": 57.5 + np.arange(-12, 12) * 0.5, "lon": np.arange(48) * 7.5}
    globe = matched(xr.DataArray(fields, places, ("run", "lat", "lon"))).matches
    assert globe["Runs"].tolist() == [5] and (globe["X"] + 180) % 360 == pytest.approx(180, abs=0.1)
    east = 6371 * np.cos(np.radians(57.5)) * np.sin(np.radians(7.5 * np.arange(-2, 3)))
    assert globe["SpreadX"] == pytest.approx(east.std(ddof=1), rel=0.02)


def test_maxima_and_minima_are_never_one_match():
    fields = np.array([sign * blobs([(12, 24)], (24, 48)) for sign in (1, 1, -1)])
    found = ma.match_features(ma.track_features(fields)).matches
    assert [*zip(found["Kind"], found["Runs"], strict=True)] == [("maximum", 2), ("minimum", 1)]


def test_runs_of_other_dates_are_matched_by_elapsed_time():
    fields = ma.read_fields(ensemble(moving([(12, 10), (12, 11)])))
    tracks = ma.track_features(fields.with_columns({"Time": np.arange(12.0)}), kind="maxima")
    with pytest.raises(ma.AtlasError, match="elapsed_time"):
        ma.match_features(tracks)
    assert ma.match_features(tracks, elapsed_time=True).points["Runs"].tolist() == [2] * 6


def test_one_run_gets_a_clear_message():
    with pytest.raises(ma.AtlasError, match="of one run"):
        matched(ensemble(moving([(12, 10)])))
