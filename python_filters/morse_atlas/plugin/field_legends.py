"""Gives the colours and the legend of a field the range and the title that its filter states."""

import json
from typing import Any

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.filters.surfaces import KEY
from morse_atlas.plugin.session import displays_in, input_of, output_shown_by, set_values, values_of

_NEVER = -1  # As the mode of rescaling colours.


def follow_field_keys(view: Any) -> None:
    """What the user has edited stays until the key changes, in a saved state too."""
    for display in displays_in(view):
        array = (output := output_shown_by(display)) and output.coloured_by
        is_mapped = array and all(values_of(display, n)[0] for n in ("MapScalars", "Visibility"))
        if is_mapped and values_of(display, "ColorArrayName")[-1] == array:
            view.Update()
            if key := _key_of(display):
                _apply(key, display, view)


def _key_of(display: Any) -> str:
    source, port = input_of(display)
    found = source.GetDataInformation(port).GetArrayInformation(KEY, vtkDataObject.FIELD)
    return str(found.GetStringValue(0)) if found else ""


def _apply(key: str, display: Any, view: Any) -> None:
    title, low, high = json.loads(key)
    table = display.GetProperty("LookupTable").GetProxy(0)
    if display.GetAnnotation(KEY) != key:
        display.SetAnnotation(KEY, key)
        set_values(table, {"AutomaticRescaleRangeMode": _NEVER, "ScalarRangeInitialized": 1})
        table.RescaleTransferFunction(low, high, False)
    if (legend := table.FindScalarBarRepresentation(view)) and legend.GetAnnotation(KEY) != key:
        legend.SetAnnotation(KEY, key)
        set_values(legend, {"Title": title, "ComponentTitle": ""})
