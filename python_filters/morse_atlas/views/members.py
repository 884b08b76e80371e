"""A view of a member where it lies: a flat one from above, and a volume from one corner."""

from typing import Any

import numpy as np
from paraview import servermanager, simple

from morse_atlas.figures.looks import bounds_framing, field_colours
from morse_atlas.readers.vtk_data import columns_of, leaves
from morse_atlas.views import scene

FITTED = "MorseAtlasCamera"  # The annotation of a display that holds the camera that we last set.
_WIDTH_OF_ONE_ARC = 40  # In pixels. At this rate arcs cover an equal share of any field.
_LIT = {"Ambient": 0.45, "Diffuse": 0.65}


def data_view(name: str, surfaces: Any, aspect: float) -> Any:
    """Return a view of the output Surfaces of a filter, with colours and a legend of its own."""
    view = scene.flat_view(name)
    display = scene.show_unlit(
        surfaces, view, Pickable=0, AmbientColor=scene.INK, DiffuseColor=scene.INK
    )
    display.ColorArrayName = ["POINTS", "Field"]
    # Two explorers seldom show one quantity. The filter's key will give the range.
    display.UseSeparateColorMap = 1
    display.LookupTable = simple.GetColorTransferFunction("Field", display, separate=True)
    scene.assign(display.LookupTable, field_colours(np.array([0.0, 1.0])))
    scene.register_as(display, "representations", f"{name} field")
    scene.add_legend(display, view, {"Title": "Field"}, name, at_side=True)
    if blocks := _blocks(display):
        _frame(view, blocks[-1], aspect)
    return view


def follow_member(view_proxy: Any, display_proxy: Any) -> None:
    """Bring the title and the lines of the explorer's view of a member up to date."""
    view, display = map(servermanager._getPyProxy, (view_proxy, display_proxy))
    blocks = _blocks(display)
    for text in scene.inputs_shown(view, "TextSource"):
        ids = columns_of(blocks[0].GetFieldData())["MemberId"] if blocks else None
        text.Text = "No field is at hand." if ids is None else f"Member {ids[0]}"
    if len(blocks) == 1:
        _thin_crowded_arcs(view, display)


def keep_in_view(view_proxy: Any, display_proxy: Any, is_member: bool) -> None:
    """Fit the camera to the view's shape and the data's bounds, unless the user has moved it.

    Another member may lie anywhere, so the camera follows it in any case.
    """
    view, display = map(servermanager._getPyProxy, (view_proxy, display_proxy))
    if not (blocks := _blocks(display)):
        return
    bounds, aspect = blocks[-1].GetBounds(), max(view.ViewSize[0], 1) / max(view.ViewSize[1], 1)
    before = getattr(display_proxy, "bounds", None)
    if fitted := display_proxy.GetAnnotation(FITTED):
        is_unmoved = fitted == _camera_of(view)
    else:  # The camera came with a state, and may be the user's own.
        low, high = bounds[2:4]
        is_centred = abs(view.CameraFocalPoint[1] - (low + high) / 2) <= 0.05 * (high - low)
        is_unmoved = is_centred and 2 * view.CameraParallelScale > high - low
    if is_unmoved or (is_member and bounds != before):
        _frame(view, blocks[-1], aspect)
        display_proxy.SetAnnotation(FITTED, _camera_of(view))
    display_proxy.bounds = bounds


def _camera_of(view: Any) -> str:
    """Return the camera as text, rounded so that a saved state still has the same."""
    towards = np.subtract(view.CameraPosition, view.CameraFocalPoint)
    place = np.array([*view.CameraFocalPoint, view.CameraParallelScale], np.float32)
    return f"{place.tolist()} {np.round(towards / np.linalg.norm(towards), 3) + 0}"


def show_volume(view_proxy: Any, display_proxy: Any) -> None:
    """A volume's isosurfaces become clear, and the lines inside them tubes."""
    view, display = map(servermanager._getPyProxy, (view_proxy, display_proxy))
    if len(_blocks(display)) < 2 or display.Opacity < 1:
        return
    scene.assign(display, _LIT | {"Opacity": 0.22})
    for other in view.Representations:
        if other.GetProperty("RenderLinesAsTubes") and other != display:
            scene.assign(other, _LIT | {"RenderLinesAsTubes": 1, "LineWidth": 2 * other.LineWidth})
            if other.Input.SMProxy.GetOutputPortName(other.Input.Port) == "Cell Borders":
                other.Visibility = 0  # They would hide all else.


def _thin_crowded_arcs(view: Any, field: Any) -> None:
    for other in view.Representations:
        if other.GetProperty("RenderLinesAsTubes") and other != field:
            count = other.Input.GetDataInformation().GetNumberOfCells()
            other.LineWidth = float(np.clip(_WIDTH_OF_ONE_ARC / np.sqrt(count + 1), 1, 2.5))


def _blocks(display: Any) -> list[Any]:
    return [block for _, block in leaves(scene.fetch(display.Input), keep_empty=True)]


def _frame(view: Any, block: Any, aspect: float) -> None:
    corners = np.reshape(block.GetBounds(), (3, 2)).T
    scene.assign(view, bounds_framing(corners, aspect))
