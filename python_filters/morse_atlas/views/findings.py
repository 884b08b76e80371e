"""The explorers of Track Statistics and of Feature Matcher: the data beside their figure."""

from typing import Any

import numpy as np
from paraview import simple

from morse_atlas.core.units import Units
from morse_atlas.figures.looks import bounds_framing, is_long, literal
from morse_atlas.figures.track_statistics import DENSE
from morse_atlas.readers.vtk_records import recorded_in
from morse_atlas.views import scene
from morse_atlas.views.explorer import HEIGHT, WIDTH, fitted_view

_SHARES = 1, 2.6  # Of the height, for a long domain and for the figure below it.
_CONTOURS = 0.2, 0.5, 0.8  # Of a volume's highest density.
_CLEAR_WIDTH = 0.7  # The share of a view that its legend leaves free.


def explore_statistics(statistics: Any, name: str = "Statistics") -> None:
    """Open a tab with the density of tracks on the data, unless the filter has failed."""
    if not (figure := fitted_view(f"{name} figure", statistics)):
        return
    shown = densities = scene.port(statistics, "Densities")
    view, blocks = scene.flat_view(name), scene.fetch(densities)
    peak = blocks.GetBlock(0).GetPointData().GetArray("Density").GetFiniteRange()[1]
    if is_volume := blocks.GetBlock(0).GetCell(0).GetCellDimension() > 2:
        scene.show_plain(densities, view, scene.INK, Representation="Outline")
        levels = [share * peak for share in _CONTOURS]
        shown = simple.Contour(Input=densities, ContourBy="Density", Isosurfaces=levels)
    display = simple.Show(shown, view, Opacity=0.4) if is_volume else scene.show_unlit(shown, view)
    display.ColorArrayName = ["POINTS", "Density"]
    display.LookupTable = table = simple.GetColorTransferFunction("Density")
    stops = np.c_[np.linspace(0, peak, len(DENSE)), 0.95 * np.array(DENSE)]
    table.RGBPoints, table.ColorSpace, table.NanColor = stops.ravel().tolist(), "RGB", [0.7] * 3
    size, provenance = "²³"[is_volume], recorded_in(blocks)[0]
    is_timed = blocks.GetBlock(0).GetPointData().HasArray("Births")
    unit = Units.of(provenance).spelled(f"1/(length{size} time)" if is_timed else f"1/length{size}")
    scene.add_legend(display, view, {"Title": "Density"}, name, at_side=True)
    noun = "tracks" if is_timed else "features"
    scene.title(view, f"{name} title", literal(f"Density of {noun}{f', in {unit}' * bool(unit)}"))
    scene.assign(view, bounds_framing(_corners(densities), _CLEAR_WIDTH * _aspect(densities)))
    _arrange(name, statistics, view, figure, densities)


def explore_matches(matcher: Any, name: str = "Matches") -> None:
    """Open a tab with all runs' paths, the mean paths and their ellipses, unless it has failed."""
    if not (figure := fitted_view(f"{name} figure", matcher)):
        return
    paths, ground = scene.port(matcher, "Run Paths"), scene.port(matcher, "Backdrop")
    view = scene.flat_view(name)
    if ground.GetDataInformation().GetNumberOfPoints():
        scene.show_unlit(ground, view, Pickable=0, Opacity=0.15, AmbientColor=scene.INK)
    else:
        ground = paths
    for output in "Run Paths", "Mean Paths", "Ellipses":
        scene.show_unlit(scene.port(matcher, output), view)
    scene.title(view, f"{name} title", "Each run's paths, with mean paths and their spread")
    scene.assign(view, bounds_framing(_corners(ground), _aspect(ground)))
    _arrange(name, matcher, view, figure, ground)


def _corners(output: Any) -> np.ndarray:
    return np.reshape(output.GetDataInformation().GetBounds(), (3, 2)).T


def _aspect(output: Any) -> float:
    """Return the width over the height of the view that shows an output."""
    return (2 * sum(_SHARES) if is_long(_corners(output)) else 1) * WIDTH / HEIGHT


def _arrange(name: str, source: Any, view: Any, figure: Any, ground: Any) -> None:
    if is_long(_corners(ground)):
        scene.arrange(name, [[view, figure]], [2 * WIDTH], HEIGHT, [_SHARES])
    else:
        scene.arrange(name, [[view], [figure]], [WIDTH, 4 / 3 * HEIGHT], HEIGHT)
    simple.SetActiveView(view)
    simple.SetActiveSource(source)
