"""The geometry of Track Statistics and Feature Matcher, and Feature History's cursor."""

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.readers.vtk_data import columns_of, points_of
from tests.support import output

STORMS = "storms:2"


@pytest.fixture
def tracker(pv):
    return pv.FeatureTracker(Input=pv.StormEnsemble(Runs=2), Kind="minima")


def port(proxy, name):
    return output(proxy, proxy.SMProxy.GetOutputPortIndex(name))


def test_findings_lie_on_the_data_also_after_the_animation_has_played(pv, tracker):
    tracker.UpdatePipeline(0)
    pv.OutputPort(tracker, tracker.SMProxy.GetOutputPortIndex("Tails")).UpdatePipeline(3)
    tracks = ma.track_features(STORMS, kind="minima")
    found, statistics = ma.track_statistics(tracks), pv.TrackStatistics(Input=tracker)
    densities, composite = (port(statistics, n).GetBlock(0) for n in ("Densities", "Composite"))
    assert densities.GetBounds()[:4] == pytest.approx((-180, 177.5, -90, 90))
    assert columns_of(densities.GetPointData())["Density"] == pytest.approx(
        found.density.ravel(), abs=1e-12
    )
    assert composite.GetBounds() == pytest.approx((-3, 3, -3, 3, 0, 0))

    means, matcher = ma.match_features(tracks).points, pv.FeatureMatcher(Input=tracker)
    paths = points_of(port(matcher, "Mean Paths"))
    assert paths[:, :2] == pytest.approx(np.c_[means["X"], means["Y"]][means["Runs"] > 1])
    centres = points_of(port(matcher, "Ellipses")).reshape(-1, 41, 3)[:, :-1].mean(axis=1)
    assert np.linalg.norm(centres[:, np.newaxis] - paths, axis=2).min(axis=1).max() < 1


def test_the_charts_cursor_follows_the_time(pv, tracker):
    paths = pv.OutputPort(tracker, tracker.SMProxy.GetOutputPortIndex("Paths"))
    history, places = pv.FeatureHistory(Input=paths, SheetSize=[600, 500]), []
    for time in 1, 4, 10:
        history.UpdatePipeline(time)
        picture = history.GetClientSideObject().GetOutputDataObject(0)
        pixels = columns_of(picture.GetPointData())["Colours"].reshape(500, 600, 3)
        places.append(np.nonzero((pixels == (0, 150, 70)).all(axis=2))[1].mean())
    assert np.diff(places) / (places[2] - places[0]) == pytest.approx([1 / 3, 2 / 3], abs=0.01)
