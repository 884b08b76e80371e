"""Colours an output as it declares when it is first shown. ParaView has no hint for that."""

from functools import partial
from typing import Any

from paraview.modules.vtkRemotingViews import vtkSMTransferFunctionManager
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.plugin.session import (
    displays_in,
    input_of,
    once_for_each,
    output_shown_by,
    proxies_in,
    set_values,
    values_of,
)

_AS_THEY_ARE = "Colours"
_UNLIT = {"Ambient": 1.0, "Diffuse": 0.0}
# For lines and points that lie on a field, by the name of their output.
_ON_A_FIELD: dict[str, dict[str, Any]] = {
    "Outline": _UNLIT | {"LineWidth": 2.0, "AmbientColor": [0.0, 0.0, 0.0]},
    "Arcs": _UNLIT | {"LineWidth": 2.5},
    "Paths": _UNLIT | {"LineWidth": 2.5},
    "Picked Path": _UNLIT | {"LineWidth": 5.0, "AmbientColor": [1.0, 1.0, 1.0]},
    "Cell Borders": _UNLIT,
    "Current Features": _UNLIT | {"PointSize": 11.0, "RenderPointsAsSpheres": 1},
    "Critical Points": _UNLIT | {"PointSize": 10.0, "RenderPointsAsSpheres": 1},
}


def give_first_looks() -> None:
    once_for_each(partial(proxies_in, "representations"), _colour)


def _colour(display: Any) -> None:
    output, manager = output_shown_by(display), display.GetSessionProxyManager()
    if not output or not display.GetProperty("MapScalars") or manager.GetInLoadXMLState():
        return
    if is_geometry := output.type == "vtkPolyData":
        set_values(display, _ON_A_FIELD.get(output.name, {}))
    if not (array := output.coloured_by):
        return
    is_new = not manager.GetProxy("lookup_tables", f"{array}.PVLookupTable")
    table = vtkSMTransferFunctionManager().GetColorTransferFunction(array, manager)
    display.GetProperty("LookupTable").SetProxy(0, table)
    association = vtkDataObject.CELL if is_geometry else vtkDataObject.POINT
    name = ["", "", "", str(association), array]
    set_values(display, {"ColorArrayName": name, "MapScalars": int(array != _AS_THEY_ARE)})
    import numpy as np

    from morse_atlas.figures.looks import field_colours

    low, high = _range_of(display, array)
    if array == "Field" and is_new:
        stops = field_colours(np.array([low, high]))
        table.GetProperty("RGBPoints").SetNumberOfElements(len(stops["RGBPoints"]))
        set_values(table, stops)
    elif array.endswith("Difference"):  # The middle colour then means no difference.
        table.RescaleTransferFunction(-max(-low, high), max(-low, high), False)


def _range_of(display: Any, array: str) -> tuple[float, float]:
    source, port = input_of(display)
    found = source.GetDataInformation(port).GetArrayInformation(array, vtkDataObject.POINT)
    low, high = found.GetComponentFiniteRange(0) if found else (0.0, 0.0)
    return (low, high) if low < high else (0.0, 1.0)


def hide_idle_legends(view: Any) -> None:
    """ParaView gives a legend to an array of colours too, although they are shown as they are."""
    for display in displays_in(view):
        is_legend = display.GetXMLName() == "ScalarBarWidgetRepresentation"
        if is_legend and values_of(display, "Title") == [_AS_THEY_ARE]:
            set_values(display, {"Visibility": 0})
