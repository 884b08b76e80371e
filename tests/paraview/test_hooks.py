"""Pipelines built by hand: the Explore button, and how outputs first look."""

import json

import numpy as np

import morse_atlas as ma
from tests.support import smooth_fields

MAP = """
fields = SyntheticFields(Count=30, Size=64)
scatter = LatentProjector(Input=LatentEncoder(Input=ArcRasterizer(Input=fields)), Method="pca")
"""


def last_line(done):
    return json.loads(done.stdout.splitlines()[-1])


def test_explore_opens_a_map_once_and_computes_nothing_again(pvpython, display):
    script = """
import json
scatter.UpdatePipeline()
scatter.SMProxy.InvokeCommand("Explore")
SaveState("explored.pvsm")
ResetSession()
LoadState("explored.pvsm")
view = FindView("Map view")
view.ViewSize = [200, 800]
Render(view)
half_width = view.CameraParallelScale / 4
low, high = FindSource("LatentProjector1").SMProxy.GetDataInformation(1).GetBounds()[:2]
assert (high - low) / 2 < half_width, "A narrow view cuts the map off."
views = sorted(name for name, _ in servermanager.ProxyManager().GetProxiesInGroup("views"))
print(json.dumps([FindSource("Map title").Text, views]))
"""
    done = pvpython(MAP + script)
    title, views = last_line(done)
    assert title.startswith("30 Morse complexes, by PCA") and views == [
        "Gallery view",
        "Map view",
        "Member view",
    ]
    assert done.stdout.count("trustworthiness is") <= 2  # Once in each session.


def test_outputs_come_in_their_own_colours(pvpython, display):
    script = """
import json
inspector = LatentInspector(Input=scatter)
shown = map(Show, [OutputPort(fields, 1), inspector, OutputPort(inspector, 1)])
print(json.dumps([[*display.ColorArrayName, display.MapScalars] for display in list(shown)]))
"""
    assert last_line(pvpython(MAP + script)) == [
        ["POINTS", "Field", 1],
        ["POINTS", "Colours", 0],
        ["CELLS", "Colours", 0],
    ]


def test_a_barcode_stays_whole_in_a_view_of_any_shape(pvpython, display):
    script = """
import json
import numpy as np
from PIL import Image
for points in TopologicalDenoise(Input=NoisyShape(Count=200)), NoisyShape(Count=50), Sphere():
    PersistenceBarcode(Input=points, Level=0.2).SMProxy.InvokeCommand("Explore")
inks = []
for size in [200, 600], [600, 200]:
    SaveScreenshot("bars.png", FindView("Points barcode view"), ImageResolution=size)
    ink = np.array(Image.open("bars.png").convert("L")) < 250
    inks.append([bool(ink.any()), bool(ink[:, [0, -1]].any() or ink[[0, -1]].any())])
print(json.dumps([len(GetViews()), inks]))
"""
    assert last_line(pvpython(script)) == [6, [[True, False]] * 2]


def test_recompute_builds_the_filters_that_give_a_saved_map_again(pvpython, display, tmp_path):
    np.save(tmp_path / "f.npy", smooth_fields(6))
    options = {"relative_threshold": 0.05, "resolution": 32, "crop": 16, "method": "pca"}
    atlas = ma.embed(tmp_path / "f.npy", output=tmp_path / "map", **options)
    script = """
import json
from morse_atlas.readers.vtk_data import points_of
SavedMap(Folder="map").SMProxy.InvokeCommand("Recompute")
scatter = GetActiveSource()
same = points_of(scatter.GetClientSideObject().GetOutputDataObject(1))[:, :2].tolist()
FindSource("FieldCollectionReader1").Crop = 0
Render(FindView("Map view"))
print(json.dumps([same, FindSource("Map title").Text]))
"""
    positions, title = last_line(pvpython(script))
    assert np.allclose(positions, atlas.positions, atol=1e-4)
    assert len(atlas) > 6 and title.startswith("6 Morse complexes, by PCA")
