"""Colours an output as it declares when it is first shown. ParaView has no hint for that."""

from functools import partial
from typing import Any

from paraview.modules.vtkRemotingViews import vtkSMTransferFunctionManager
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.plugin.session import (
    input_of,
    once_for_each,
    output_shown_by,
    proxies_in,
    set_values,
)

_AS_THEY_ARE = "Colours"
_UNLIT = {"Ambient": 1.0, "Diffuse": 0.0}
# For lines and points that lie on a field, by the name of their output.
_ON_A_FIELD: dict[str, dict[str, Any]] = {
    "Outline": _UNLIT | {"LineWidth": 2.0, "AmbientColor": [0.0, 0.0, 0.0]},
    "Arcs": _UNLIT | {"LineWidth": 2.5},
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
    if array := output.coloured_by:
        association = vtkDataObject.CELL if is_geometry else vtkDataObject.POINT
        table = vtkSMTransferFunctionManager().GetColorTransferFunction(array, manager)
        display.GetProperty("LookupTable").SetProxy(0, table)
        name = ["", "", "", str(association), array]
        set_values(display, {"ColorArrayName": name, "MapScalars": int(array != _AS_THEY_ARE)})
        if array.endswith("Difference"):
            _centre(table, display, array)


def _centre(table: Any, display: Any, array: str) -> None:
    """On zero, so that the middle colour means no difference."""
    source, port = input_of(display)
    found = source.GetDataInformation(port).GetArrayInformation(array, vtkDataObject.POINT)
    if found and found.GetNumberOfComponents() == 1:
        reach = max(map(abs, found.GetComponentFiniteRange(0))) or 1.0
        table.RescaleTransferFunction(-reach, reach, False)
