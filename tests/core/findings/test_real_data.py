"""Known answers of real data."""

import numpy as np
import pytest

import morse_atlas as ma


def test_all_runs_of_the_heated_cylinder_share_the_plumes_head(data):
    found = ma.match_features(ma.track_features(data / "heated_cylinder.cdb", kind="maxima"))
    head = {name: values[0] for name, values in found.matches.items()}
    assert head["Runs"] == 8 and head["Y"] == pytest.approx(145, abs=10)
    assert 3.5 < head["SpreadX"] < 6.5 and head["SpreadY"] < 1


def test_storms_crowd_their_oceans_and_turn_with_their_hemisphere(data):
    lows = ma.track_features(data / "storms/era5.nc", array="msl", kind="minima")
    is_storm = (lows.features["Displacement"] > 1000) & (lows.features["MaxPersistence"] > 1000)
    found = ma.track_statistics(lows.select(is_storm), composite="vo")
    east, north = np.meshgrid(found.geometry.x % 360, found.geometry.y)
    atlantic, pacific = (east > 280) & (north > 35), (abs(east - 185) < 50) & (north > 30)
    oceans = (atlantic | pacific) & (north < 70) | (abs(north + 55) < 15)
    assert oceans.flat[found.density.argmax()]
    assert found.density[oceans].mean() > 2.5 * found.density[~oceans].mean()
    middles = [found.images[f"composite_{half}"][15, 15] for half in ("north", "south")]
    assert middles[0] > 1e-4 and middles[1] < -1e-4
