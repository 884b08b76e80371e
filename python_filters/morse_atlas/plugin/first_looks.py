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
_PICKED = [0.9, 0.0, 0.7]
_UNLIT = {"Ambient": 1.0, "Diffuse": 0.0}
# For lines and points that lie on a field, by the name of their output.
_ON_A_FIELD: dict[str, dict[str, Any]] = {
    "Outline": _UNLIT | {"LineWidth": 2.0, "AmbientColor": [0.0, 0.0, 0.0]},
    "Arcs": _UNLIT | {"LineWidth": 2.5},
    "Paths": _UNLIT | {"LineWidth": 2.5},
    "Tails": _UNLIT | {"LineWidth": 2.5},
    "Picked Path": _UNLIT | {"LineWidth": 5.0, "AmbientColor": _PICKED, "DiffuseColor": _PICKED},
    "Region Outlines": _UNLIT | {"LineWidth": 1.5},
    "Run Paths": _UNLIT | {"PointSize": 4.0},
    "Mean Paths": _UNLIT | {"LineWidth": 4.0, "PointSize": 10.0},
    "Ellipses": _UNLIT | {"LineWidth": 2.0},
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
    if output.type == "vtkPolyData":
        set_values(display, _ON_A_FIELD.get(output.name, {}))
    if not (array := output.coloured_by):
        return
    is_new = not manager.GetProxy("lookup_tables", f"{array}.PVLookupTable")
    table = vtkSMTransferFunctionManager().GetColorTransferFunction(array, manager)
    display.GetProperty("LookupTable").SetProxy(0, table)
    set_values(display, {"MapScalars": int(array != _AS_THEY_ARE)})
    if array == "Field" and is_new:
        import numpy as np

        from morse_atlas.figures.looks import field_colours

        stops = field_colours(np.array([0.0, 1.0]))
        table.GetProperty("RGBPoints").SetNumberOfElements(len(stops["RGBPoints"]))
        set_values(table, stops)
    display.awaited = output
    _colour_unless_failed(display)


def colour_late_arrays(view: Any) -> None:
    """An output is empty at first if its filter has failed, as one does that asks for an array."""
    for display in displays_in(view):
        if getattr(display, "awaited", None):
            view.Update()
            if _colour_unless_failed(display) and values_of(display, "MapScalars")[0]:
                display.SetScalarBarVisibility(view, bool(values_of(display, "Visibility")[0]))


def _colour_unless_failed(display: Any) -> bool:
    array, (source, port) = display.awaited.coloured_by, input_of(display)
    where = vtkDataObject.CELL if display.awaited.type == "vtkPolyData" else vtkDataObject.POINT
    held = source.GetDataInformation(port)
    if held.GetArrayInformation("MorseAtlasFailed", vtkDataObject.FIELD):
        return False
    display.awaited = None
    set_values(display, {"ColorArrayName": ["", "", "", str(where), array]})
    found = held.GetArrayInformation(array, where)
    low, high = found.GetComponentFiniteRange(0) if found else (0.0, 0.0)
    if array.endswith("Difference"):  # The middle colour then means no difference.
        low, high = -max(-low, high), max(-low, high)
    if array != _AS_THEY_ARE and low < high:
        display.GetProperty("LookupTable").GetProxy(0).RescaleTransferFunction(low, high, False)
    return True


def hide_idle_legends(view: Any) -> None:
    """ParaView gives a legend to an array of colours too, although they are shown as they are."""
    for display in displays_in(view):
        is_legend = display.GetXMLName() == "ScalarBarWidgetRepresentation"
        if is_legend and values_of(display, "Title") == [_AS_THEY_ARE]:
            set_values(display, {"Visibility": 0})
