"""The explorer, from File > Open. What the window holds is read from the states that it saves."""

from xml.etree import ElementTree

import numpy as np
from PIL import ImageGrab

from tests.support import grid, smooth_fields, write_vtk
from tests.window.driver import paraview

WHOLE_MAP, LEFT_HALF = (315, 260, 985, 900), (315, 260, 650, 900)


class State:
    def __init__(self, window, name):
        self.tree = ElementTree.parse(window.save_state(f"{name}.pvsm"))

    def values(self, name, key):
        """Return a property of the proxy that is registered under a name."""
        number = self.tree.find(f"*/ProxyCollection/Item[@name='{name}']").get("id")
        return self._values(f"@id='{number}'", key)

    @property
    def selected(self):
        return [*map(int, self._values("@type='ValueSelectionSource'", "Values")[1::2])]

    def _values(self, which, key):
        path = f"*/Proxy[{which}]/Property[@name='{key}']/Element"
        return [element.get("value") for element in self.tree.iterfind(path)]


def test_a_box_picks_its_members_and_keeps_them(screen, tmp_path):
    (steps := tmp_path / "steps").mkdir()
    for step, field in enumerate(smooth_fields(40)):
        write_vtk(steps / f"f_{step}.vti", grid(field, "depth"))
    with paraview(tmp_path) as window:
        window.open(steps)
        window.apply()
        window.run("Field Collection", "Arc Rasterizer", "Latent Encoder", "Latent Projector")
        window.push("Explore")
        window.select(*WHOLE_MAP)
        whole = State(window, "whole")
        assert whole.selected == [*range(40)] and "by t-SNE" in whole.values("Map title", "Text")[0]
        assert whole.values("Inspector", "SheetSize") == whole.values("Gallery view", "ViewSize")
        assert whole.values("Member legend", "Title") == ["depth"]

        window.select(*LEFT_HALF)
        half, gallery = State(window, "half"), np.array(ImageGrab.grab((1010, 660, 1690, 1000)))
        assert 5 < len(half.selected) < 35

        window.choose("Method", "p")  # The selection has made the projector the active source.
        window.apply()
        window.click(*LEFT_HALF[:2])
        window.press("m")
        after = State(window, "after")
        assert "by PCA" in after.values("Map title", "Text")[0] and after.selected == half.selected
        assert after.values("Inspector", "MoreLikeThese") == ["1"]
        assert np.mean(np.array(ImageGrab.grab((1010, 660, 1690, 1000))) != gallery) > 0.1
