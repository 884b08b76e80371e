"""Colours an output as it declares when it is first shown. ParaView has no hint for that."""

from functools import partial
from typing import Any

from paraview.modules.vtkRemotingViews import vtkSMTransferFunctionManager
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.plugin.session import once_for_each, output_shown_by, proxies_in

_AS_THEY_ARE = "Colours"


def give_first_looks() -> None:
    once_for_each(partial(proxies_in, "representations"), _colour)


def _colour(display: Any) -> None:
    output, manager = output_shown_by(display), display.GetSessionProxyManager()
    if not output or not display.GetProperty("MapScalars") or manager.GetInLoadXMLState():
        return
    if array := output.coloured_by:
        on_cells = output.type == "vtkPolyData"
        association = vtkDataObject.CELL if on_cells else vtkDataObject.POINT
        for index, text in enumerate(["", "", "", str(association), array]):
            display.GetProperty("ColorArrayName").SetElement(index, text)
        table = vtkSMTransferFunctionManager().GetColorTransferFunction(array, manager)
        display.GetProperty("LookupTable").SetProxy(0, table)
        display.GetProperty("MapScalars").SetElement(0, array != _AS_THEY_ARE)
        display.UpdateVTKObjects()
