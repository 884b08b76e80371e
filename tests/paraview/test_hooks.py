"""Pipelines built by hand: the Explore button, and how outputs first look."""

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.readers.vtk_data import points_of
from tests.blobs import blob_fields, straight
from tests.readers.support import write
from tests.support import output, smooth_fields, table


def map_of(pv, fields):
    return pv.LatentProjector(
        Input=pv.LatentEncoder(Input=pv.ArcRasterizer(Input=fields)), Method="pca"
    )


def test_an_explored_map_is_saved_with_its_selection_and_fits_any_view(views, tmp_path):
    (scatter := map_of(views, views.SyntheticFields(Count=30, Size=32))).UpdatePipeline()
    made = output(scatter).GetMTime()
    scatter.SMProxy.InvokeCommand("Explore")
    assert output(scatter).GetMTime() == made
    chosen = views.IDSelectionSource(IDs=[-1, 3, -1, 9], FieldType="POINT")
    scatter.SMProxy.SetSelectionInput(1, chosen.SMProxy, 0)
    views.SaveState(state := str(tmp_path / "explored.pvsm"))
    views.ResetSession()
    views.LoadState(state)
    assert len(views.GetViews()) == 3
    assert views.FindSource("Map title").Text.startswith("30 Morse complexes, by PCA")
    assert table(views.FindSource("Inspector"), 5)["MemberId"].tolist() == [3, 9]
    view = views.FindView("Map view")
    view.ViewSize = [200, 800]
    views.Render(view)
    across = np.ptp(table(views.FindSource("LatentProjector1"))["X"])
    assert across < view.CameraParallelScale / 2 < 2 * across


def test_outputs_come_in_their_own_colours_even_after_a_failure(views, one_error):
    fields = views.SyntheticFields(Count=0, Size=32)
    shown = [views.Show(views.OutputPort(fields, 1))]
    assert "count must be" in one_error()
    fields.Count = 12
    views.Render()
    inspector = views.LatentInspector(Input=map_of(views, fields))
    shown += [views.Show(views.OutputPort(inspector, port)) for port in (0, 1)]
    assert [[*display.ColorArrayName, display.MapScalars] for display in shown] == [
        ["POINTS", "Field", 1],
        ["POINTS", "Colours", 0],
        ["CELLS", "Colours", 0],
    ]


@pytest.mark.parametrize("name", ["Member", "Data"])
def test_a_field_is_coloured_by_its_whole_series_and_named_with_its_units(views, tmp_path, name):
    growing = np.linspace(0.01, 10, 10).reshape(-1, 1, 1)
    height = growing * blob_fields(straight(10, [(12, 12), (12, 30)]), (24, 48))
    height[4, 20, 40] = 1000
    arrays = {"height": (height, {"units": "m"}), "load": (50 + height, {"units": "Pa"})}
    stored = {key: ("time y x", *array) for key, array in arrays.items()}
    path = write(tmp_path / "a.nc", time=("time", np.arange(10.0)), **stored)
    fields = views.FieldCollectionReader(FileNames=[str(path)], Array="height")
    explored = map_of(views, fields) if name == "Member" else views.FeatureTracker(Input=fields)
    explored.SMProxy.InvokeCommand("Explore")
    legend = views.servermanager.ProxyManager().GetProxy("scalar_bars", f"{name} legend")
    for fields.Array, (values, stated) in arrays.items():
        views.Render(views.FindView(f"{name} view"))
        assert legend.Title == f"{fields.Array}\n({stated['units']})"
        low, *_, high = legend.LookupTable.RGBPoints[::4]
        assert [low, high] == pytest.approx([values.min(), values[-1].max()], abs=2)
    assert legend.LookupTable.RGBPoints[1:4] == pytest.approx([0, 0.135, 0.305], abs=0.01)


def test_a_barcode_stays_whole_in_a_view_of_any_shape(views, pixels_in):
    for points in views.TopologicalDenoise(Input=views.NoisyShape(Count=200)), views.Sphere():
        views.PersistenceBarcode(Input=points, Level=0.2).SMProxy.InvokeCommand("Explore")
    assert len(views.GetViews()) == 4
    for size in (200, 600), (600, 200):
        ink = pixels_in(views.FindView("Points barcode view"), size).mean(axis=2) < 250
        assert ink.any() and not ink[:, [0, -1]].any() and not ink[[0, -1]].any()


def test_recompute_builds_the_filters_that_give_a_saved_map_again(views, tmp_path):
    np.save(tmp_path / "f.npy", smooth_fields(6))
    options = {"relative_threshold": 0.05, "resolution": 32, "crop": 16, "method": "pca"}
    atlas = ma.embed(tmp_path / "f.npy", output=tmp_path / "map", **options)
    views.SavedMap(Folder=str(tmp_path / "map")).SMProxy.InvokeCommand("Recompute")
    again = points_of(output(views.GetActiveSource(), 1))[:, :2]
    assert len(atlas) > 6 and np.allclose(again, atlas.positions, atol=1e-4)
    views.FindSource("FieldCollectionReader1").Crop = 0
    views.Render(views.FindView("Map view"))
    assert views.FindSource("Map title").Text.startswith("6 Morse complexes, by PCA")


def test_only_the_panel_is_offered_a_threshold(pv):
    """The panel edits unchecked values, and a script the checked ones."""
    arcs = pv.ArcRasterizer(Input=pv.SyntheticFields(Count=2, Size=64))
    mode, threshold = (arcs.SMProxy.GetProperty(name) for name in ("ThresholdMode", "Threshold"))
    mode.SetUncheckedElement(0, "Absolute")
    assert threshold.GetUncheckedElement(0) > 0 == arcs.Threshold
    mode.SetUncheckedElement(0, "Auto")
    assert threshold.GetUncheckedElement(0) == 0
    arcs.ThresholdMode = "Absolute"
    assert threshold.GetUncheckedElement(0) == 0 == arcs.Threshold
