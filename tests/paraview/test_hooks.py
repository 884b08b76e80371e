"""Pipelines built by hand: the Explore button, and how outputs first look."""

import json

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
views = sorted(name for name, _ in servermanager.ProxyManager().GetProxiesInGroup("views"))
print(json.dumps([FindSource("Map title").Text, views]))
"""
    done = pvpython(MAP + script)
    title, views = last_line(done)
    assert title.startswith("30 Morse complexes, by PCA") and views == ["Gallery view", "Map view"]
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
