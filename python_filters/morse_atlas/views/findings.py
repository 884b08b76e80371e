"""The explorers of Track Statistics and of Feature Matcher: the data beside their figure."""

from typing import Any

import numpy as np
from paraview import simple

from morse_atlas.figures.looks import bounds_framing
from morse_atlas.figures.track_statistics import DENSE
from morse_atlas.views import scene
from morse_atlas.views.explorer import HEIGHT, WIDTH, picture_view

_FIGURE_WIDTH = 1100
_CONTOURS = 0.2, 0.5, 0.8  # Of a volume's highest density.


def explore_statistics(statistics: Any, name: str = "Statistics") -> None:
    """Open a tab with the density of tracks on the data, unless the filter has failed."""
    densities = scene.port(statistics, "Densities")
    if not (block := scene.fetch(densities).GetBlock(0)):
        return
    view, peak = scene.flat_view(name), block.GetPointData().GetArray("Density").GetFiniteRange()[1]
    if block.GetCell(0).GetCellDimension() > 2:
        ground = scene.show_plain(densities, view, scene.INK, Representation="Outline")
        levels = [share * peak for share in _CONTOURS]
        contours = simple.Contour(Input=densities, ContourBy="Density", Isosurfaces=levels)
        display = simple.Show(contours, view, Opacity=0.4)
    else:
        ground = display = scene.show_unlit(densities, view)
    display.ColorArrayName = ["POINTS", "Density"]
    display.LookupTable = table = simple.GetColorTransferFunction("Density")
    stops = np.c_[np.linspace(0, peak, len(DENSE)), 0.95 * np.array(DENSE)]
    table.RGBPoints, table.ColorSpace, table.NanColor = stops.ravel().tolist(), "RGB", [0.7] * 3
    scene.add_legend(display, view, {"Title": "Density"}, name, at_side=True)
    scene.title(view, f"{name} title", "Where the features pass")
    _arrange(name, statistics, view, ground)


def explore_matches(matcher: Any, name: str = "Matches") -> None:
    """Open a tab with all runs' paths, the mean paths and their ellipses, unless it has failed."""
    if not scene.fetch(scene.port(matcher, "Matches")).GetNumberOfRows():
        return
    view, backdrop = scene.flat_view(name), scene.port(matcher, "Backdrop")
    outputs = "Run Paths", "Mean Paths", "Ellipses"
    ground, *_ = (scene.show_unlit(scene.port(matcher, output), view) for output in outputs)
    if scene.fetch(backdrop).GetBlock(0):
        ground = scene.show_unlit(backdrop, view, Pickable=0, Opacity=0.15, AmbientColor=scene.INK)
    scene.title(view, f"{name} title", "Each run's paths, with mean paths and their spread")
    _arrange(name, matcher, view, ground)


def _arrange(name: str, source: Any, view: Any, ground: Any) -> None:
    """Put the source's figure beside the view, whose camera follows the display `ground`."""
    scene.register_as(ground, "representations", f"{name} field")
    corners = np.reshape(ground.Input.GetDataInformation().GetBounds(), (3, 2)).T
    source.SheetSize = size = _FIGURE_WIDTH, HEIGHT
    figure = picture_view(f"{name} figure", scene.port(source, "Picture"), *size, look="Slice")
    scene.assign(view, bounds_framing(corners, WIDTH / HEIGHT))
    scene.arrange(name, [[view], [figure]], [WIDTH, _FIGURE_WIDTH], HEIGHT)
    simple.SetActiveView(view)
    simple.SetActiveSource(source)
