"""Feature Tracker and what follows it, in ParaView and from the command line."""

import numpy as np
import pandas
import pytest

import morse_atlas as ma
from morse_atlas.readers.vtk_data import points_of
from tests.blobs import blob_fields, straight
from tests.support import grid, output, source_of, table

PATHS = straight(10, [(12, 12), (12, 48)], [(36, 48), (36, 21)])
FIELDS = blob_fields(PATHS, (48, 64), noise=0.001)


@pytest.fixture
def tracker(pv):
    return pv.FeatureTracker(Input=source_of(pv, grid(FIELDS)), SlicesAreTime=1)


def port_of(proxy, name):
    return [
        *map(proxy.SMProxy.GetOutputPortName, range(proxy.SMProxy.GetNumberOfOutputPorts()))
    ].index(name)


def test_the_filter_gives_the_tables_of_the_function(tracker):
    found = ma.track_features(FIELDS, slices_are_time=True)
    points = table(tracker, port_of(tracker, "Points"))
    assert all(np.allclose(points[name], found.points[name]) for name in ("X", "Y", "Time"))
    assert output(tracker, port_of(tracker, "Paths")).GetNumberOfLines() >= 2


def test_the_current_features_follow_the_animation(tracker):
    for time in 0, 6:
        tracker.UpdatePipeline(time)
        current = tracker.GetClientSideObject().GetOutputDataObject(
            port_of(tracker, "Current Features")
        )
        places = points_of(current)[:, 1::-1]
        assert places[np.argsort(places[:, 0])] == pytest.approx(PATHS[time], abs=0.3)


def test_the_history_shows_the_path_of_one_feature(pv, tracker):
    history = pv.FeatureHistory(Input=pv.OutputPort(tracker, port_of(tracker, "Paths")), Feature=1)
    assert np.ptp(points_of(output(history, port_of(history, "Picked Path")))[:, 1]) < 1
    assert output(history, port_of(history, "Picture")).GetNumberOfPoints() > 10_000


@pytest.mark.parametrize("margin", [0, 100], ids=["square", "long"])
def test_the_command_writes_tables_a_figure_and_a_view_that_opens(
    tmp_path, cli, pvpython, display, margin
):
    np.save(tmp_path / "blobs.npy", np.pad(FIELDS, [(0, 0), (0, 0), (0, margin)]))
    cli("track", tmp_path / "blobs.npy", "--slices-are-time", "-o", tmp_path / "out")
    assert pandas.read_csv(tmp_path / "out/features.csv")["PathLength"].round().tolist() in (
        [36, 27],
        [27, 36],
    )
    assert (tmp_path / "out/tracks.png").stat().st_size > 10_000
    script = "LoadState('out/view.pvsm'); RenderAllViews(); print(GetAnimationScene().EndTime)"
    assert pvpython(script).stdout.split()[-1] == "9.0"


def test_time_analysis_names_the_events_between_its_key_frames():
    heights = np.ones((10, 2))
    heights[:5, 1] = 0
    atlas = ma.embed(
        blob_fields(PATHS, (48, 64), heights=heights), slices_are_time=True, method="pca"
    )
    found = ma.time_analysis(atlas)
    assert atlas.columns["Maxima"].tolist() == [1] * 5 + [2] * 5
    assert found.events["Time"].tolist() == [5] and "appear" in " ".join(found.key_frames["Events"])
