"""Feature Tracker and what follows it, in ParaView and from the command line."""

import numpy as np
import pandas
import pytest
from PIL import Image
from vtkmodules.vtkFiltersSources import vtkSphereSource
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

import morse_atlas as ma
from morse_atlas.filters.convert import to_array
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


def share_of_maxima(pixels):
    """Return the share of pixels in the orange of maxima, above any legend."""
    red, green, blue = np.moveaxis(np.asarray(pixels, int)[: len(pixels) * 4 // 5, :, :3], -1, 0)
    return np.mean((red - green > 60) & (red - blue > 60))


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
    width, height, _ = output(history, picture := port_of(history, "Picture")).GetDimensions()
    assert (
        share_of_maxima(table(history, picture)["Colours"].reshape(height, width, 3)[::-1]) > 1e-3
    )


@pytest.mark.parametrize("margin", [0, 100], ids=["square", "long"])
def test_the_command_writes_tables_a_figure_and_a_view_that_opens(
    tmp_path, cli, views, pixels_in, margin
):
    np.save(tmp_path / "blobs.npy", np.pad(FIELDS, [(0, 0), (0, 0), (0, margin)]))
    cli("track", tmp_path / "blobs.npy", "--slices-are-time", "-o", tmp_path / "out")
    assert pandas.read_csv(tmp_path / "out/features.csv")["PathLength"].round().tolist() in (
        [36, 27],
        [27, 36],
    )
    assert share_of_maxima(np.array(Image.open(tmp_path / "out/tracks.png"))) > 1e-3
    views.LoadState(str(tmp_path / "out/view.pvsm"))
    views.GetAnimationScene().GoToLast()
    assert views.GetTimeKeeper().Time == 9
    for name in "Data view", "Chart view":
        assert share_of_maxima(pixels_in(views.FindView(name), (600, 400))) > 1e-3


def test_time_analysis_names_the_events_between_its_key_frames():
    heights = np.ones((10, 2))
    heights[:5, 1] = 0
    atlas = ma.embed(
        blob_fields(PATHS, (48, 64), heights=heights), slices_are_time=True, method="pca"
    )
    found = ma.time_analysis(atlas)
    assert atlas.columns["Maxima"].tolist() == [1] * 5 + [2] * 5
    assert found.events["Time"].tolist() == [5] and "appear" in " ".join(found.key_frames["Events"])


def test_tracks_on_a_curved_mesh_are_saved_loaded_and_shown(pv, tmp_path, cli):
    (sphere := vtkSphereSource()).SetThetaResolution(60), sphere.SetPhiResolution(40)
    sphere.Update()
    mesh, writer = sphere.GetOutput(), vtkXMLPolyDataWriter()
    places = points_of(mesh) * [1, 1.5, 1]
    mesh.GetPoints().SetData(to_array("Points", places))
    mesh.GetPointData().Initialize()
    files = [str(tmp_path / f"step_{step}.vtp") for step in range(4)]
    for step, file in enumerate(files):
        squares = ((places - [0.5 * np.cos(step / 4), 0, 0.5 * np.sin(step / 4)]) ** 2).sum(axis=1)
        mesh.GetPointData().AddArray(to_array("heat", np.exp(-squares / 0.03)))
        writer.SetInputData(mesh), writer.SetFileName(file), writer.Write()
    cli("track", *files, "--save-regions", "--measure", "heat", "-o", tmp_path / "out")
    loaded, saved = ma.load(tmp_path / "out"), np.load(tmp_path / "out/regions.npz")
    assert loaded.features["MeanSpeed"] == pytest.approx([0.125], rel=0.03)
    assert np.allclose(loaded.points["heat_integral"], loaded.points["Integral"])
    assert np.array_equal(loaded.regions(2), saved["2"]) and (saved["2"] == 0).sum() > 10

    tracker = pv.FeatureTracker(Input=pv.OpenDataFile(files))
    assert np.allclose(table(tracker, port_of(tracker, "Points"))["Z"], loaded.points["Z"])
    tracker.UpdatePipeline(2)
    tails, outlines = (
        points_of(tracker.GetClientSideObject().GetOutputDataObject(port_of(tracker, name)))
        for name in ("Tails", "Region Outlines")
    )
    assert len(tails) == 3
    distances = np.linalg.norm(outlines - tails[-1], axis=1)
    assert np.allclose(distances, loaded.points["Radius"][2], rtol=0.3) and len(distances) > 10
