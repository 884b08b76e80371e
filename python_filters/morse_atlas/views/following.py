"""Brings a view of a map up to date: what it says, where it looks, and how it is coloured."""

from typing import Any

import numpy as np
from paraview import servermanager, simple

from morse_atlas.figures.colours import default_colour_column, point_size
from morse_atlas.figures.looks import legend, lens_on, lookup_table, map_framing, time_note
from morse_atlas.figures.thumbnails import reach_of
from morse_atlas.figures.titles import corrected
from morse_atlas.readers.vtk_data import points_of
from morse_atlas.readers.vtk_records import recorded_in
from morse_atlas.views import scene
from morse_atlas.views.explorer import colouring_in, has_side_legend, members_in


def follow(view_proxy: Any, display_proxy: Any, name: str) -> None:
    """Follow a new map. The first time, a saved camera and saved colours stay as they are."""
    view, display = map(servermanager._getPyProxy, (view_proxy, display_proxy))
    points = scene.fetch(display.Input)
    if not len(positions := points_of(points)):
        return
    columns, report = members_in(points), recorded_in(points)[0].of("map")
    for text in scene.inputs_shown(view, "TextSource"):
        label = servermanager.ProxyManager().GetProxyName("sources", text)
        if label == f"{name} title" and "method" in report:
            text.Text = corrected(text.Text, len(positions), report)
        elif label == f"{name} time note":
            text.Text = time_note(columns)
    earlier, display_proxy.positions = getattr(display_proxy, "positions", None), positions.copy()
    if earlier is None:
        return
    aspect = view.ViewSize[0] / max(view.ViewSize[1], 1)
    at_side = _recolour(view, display, points, name, aspect)
    if not np.array_equal(earlier, positions):
        scene.assign(view, map_framing(positions, aspect, at_side))
        if len(earlier) != len(positions):
            display.PointSize = point_size(len(positions))
        # ParaView's own highlight goes by place, so it would now be on other members.
        display.Input.SMProxy.CleanSelectionInputs(display.Input.Port)
        for inspector in scene.inputs_shown(view, "MorseAtlasLatentInspector"):
            scene.assign(inspector, lens_on(positions))


def keep_whole(view_proxy: Any, display_proxy: Any) -> None:
    """Fit the map to a view of a new shape, unless the user has moved the camera or zoomed in."""
    view, positions = (
        servermanager._getPyProxy(view_proxy),
        getattr(display_proxy, "positions", None),
    )
    if positions is None:
        return
    fitted = map_framing(positions, max(view.ViewSize[0], 1) / max(view.ViewSize[1], 1))
    offsets = np.subtract(
        [view.CameraFocalPoint[0], view.CameraPosition[0]], fitted["CameraPosition"][0]
    )
    is_centred = np.abs(offsets).max() < reach_of(positions) / 1000
    if is_centred and 2 * view.CameraParallelScale > np.ptp(positions[:, 1]):
        scene.assign(view, fitted)


def _recolour(view: Any, display: Any, points: Any, name: str, aspect: float) -> bool:
    """Update colours that the user has not edited. Tell whether the legend is at the side."""
    if not (column := display.ColorArrayName[1]) or not (table := display.LookupTable):
        return False
    columns = members_in(points)
    is_gone = column not in columns or columns[column].ndim > 1
    scale = colouring_in(points, default_colour_column(columns) if is_gone else column)
    is_ours, wanted = table.AutomaticRescaleRangeMode == "Never", lookup_table(scale)
    if is_gone or (not is_ours and scene.in_gui()):  # A script sets its own colours.
        display.SetScalarBarVisibility(view, False)
        label = f"{name} {scale.column}"
        scene.colour_by(display, view, scale, label, has_side_legend(scale, aspect))
    elif is_ours and [*table.Annotations][::2] != wanted["Annotations"][::2]:
        scene.assign(table, wanted)
        scene.assign(simple.GetScalarBar(table, view), legend(scale))
    elif is_ours and scale.kind == "sequential":
        table.RescaleTransferFunction(*scale.values)
    return simple.GetScalarBar(display.LookupTable, view).Orientation == "Vertical"
