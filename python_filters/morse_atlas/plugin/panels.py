"""A filter's declarations as ParaView's server manager XML, in the order they were written."""

import inspect
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from morse_atlas.core.parameters import Parameter
from morse_atlas.filters.base import Filter, Input
from morse_atlas.filters.properties import BLANK_ENTRY
from morse_atlas.views import host_program

MENU = "Morse Atlas"

_LOOKS = {"vtkImageData": "Slice", "vtkMultiBlockDataSet": "Surface"}  # Not bare outlines.
_PROPERTY_TAGS = {
    bool: "IntVectorProperty",
    int: "IntVectorProperty",
    float: "DoubleVectorProperty",
    str: "StringVectorProperty",
}


def _add(parent: Element, tag: str, /, **attributes: Any) -> Element:
    return SubElement(parent, tag, {k: str(v) for k, v in attributes.items() if v is not None})


def _add_input(proxy: Element, port: int, declared: Input) -> None:
    element = _add(proxy, "InputProperty", name=declared.name, port_index=port)
    element.set("command", "AddInputConnection" if declared.repeatable else "SetInputConnection")
    if declared.repeatable:
        element.attrib |= {"clean_command": "RemoveAllInputs", "multiple_input": "1"}
    hints = _add(element, "Hints")
    if declared.types == ("vtkSelection",):
        element.set("panel_visibility", "advanced")  # Selections arrive live.
        _add(hints, "SelectionInput")
    else:
        groups = _add(element, "ProxyGroupDomain", name="groups")
        for group in ("sources", "filters"):
            _add(groups, "Group", name=group)
    types = _add(element, "DataTypeDomain", name="input_type")
    for name in declared.types:
        _add(types, "DataType", value=name)
    if declared.optional:
        _add(hints, "Optional")
    _add(element, "Documentation").text = declared.help


def _add_domain(element: Element, shown: Parameter, has_input: bool) -> None:
    if shown.kind is bool:
        _add(element, "BooleanDomain", name="bool")
    elif shown.choices:
        menu = _add(element, "StringListDomain", name="choices")
        for choice in shown.choices:
            _add(menu, "String", value=choice)
    elif shown.picks in ("file", "new file"):
        _add(element, "FileListDomain", name="files")
    elif shown.picks in BLANK_ENTRY and has_input:
        menu = _add(element, "ArrayListDomain", name="arrays", none_string=BLANK_ENTRY[shown.picks])
        _add(_add(menu, "RequiredProperties"), "Property", name="Input", function="Input")
    elif shown.kind is not str and shown.length:
        tag = "IntRangeDomain" if shown.kind is int else "DoubleRangeDomain"
        low = shown.above if shown.minimum is None else shown.minimum
        # Both limits make a slider, which is of no use over a wide range.
        high = shown.maximum if shown.maximum is not None and shown.maximum <= 1000 else None
        _add(element, tag, name="range", min=low, max=high)


def _add_property(proxy: Element, shown: Parameter, has_input: bool) -> None:
    name = shown.camel_name
    visibility = (
        "never" if shown.picks == "nothing" else "advanced" if shown.advanced else "default"
    )
    element = _add(proxy, _PROPERTY_TAGS[shown.kind], name=name, panel_visibility=visibility)
    defaults = shown.default if shown.several else [shown.default]
    if shown.length is None:
        element.attrib |= {"command": f"Add{name}", "clean_command": f"Set{name}"}
        element.attrib |= {"repeat_command": "1", "number_of_elements_per_command": "1"}
    else:
        element.set("command", f"Set{name}")
    element.set("number_of_elements", str(len(defaults)))
    if defaults:
        texts = [str(int(value) if shown.kind is bool else value) for value in defaults]
        element.set("default_values", (";" if shown.kind is str else " ").join(texts))
    if shown.kind is str:
        element.set("default_values_delimiter", ";")
    _add_domain(element, shown, has_input)
    hints = _add(element, "Hints")
    if shown.length is None and shown.kind is not str:  # A list of numbers shows no label itself.
        group = _add(proxy, "PropertyGroup", label=shown.name.replace("_", " ").title())
        _add(group, "Property", name=name)
    elif shown.length is None and shown.picks != "file":
        _add(hints, "ShowLabel")
    if shown.picks == "new file":
        _add(hints, "AcceptAnyFile")
    if shown.only_if:
        other, value = shown.only_if
        _add(
            hints,
            "PropertyWidgetDecorator",
            type="GenericDecorator",
            mode="visibility",
            property=other.title().replace("_", ""),
            value=int(value) if isinstance(value, bool) else value,
        )
    _add(element, "Documentation").text = shown.help


def _add_button(proxy: Element, name: str, text: str, command: str | None = None) -> None:
    button = _add(proxy, "Property", name=name, command=command)
    _add(button, "Documentation").text = text


def proxy_xml(declared: type[Filter]) -> str:
    """Return what goes inside a filter's proxy element."""
    proxy = Element("Proxy")
    text = " ".join((inspect.getdoc(declared) or "").split())
    summary = text.split(". ")[0]
    _add(proxy, "Documentation", short_help=summary, long_help=summary).text = text
    for port, source in enumerate(declared.inputs):
        _add_input(proxy, port, source)
    for shown in declared.properties():
        _add_property(proxy, shown, bool(declared.inputs))
    hints, is_script = _add(proxy, "Hints"), host_program().startswith(("pvpython", "pvbatch"))
    for port, output in enumerate(declared.outputs):
        _add(proxy, "OutputPort", index=port, name=output.name)
        is_table = output.type == "vtkTable"
        _add(hints, "PipelineIcon", name="SpreadSheetView" if is_table else "GEOMETRY", port=port)
        # A script shows nothing unasked, and there this hint would make Show fail.
        if not output.shown and not is_script:
            _add(hints, "View", type="None", port=port)
        elif not is_table:  # Not in a spreadsheet that a table upstream has opened.
            _add(hints, "View", type="RenderView", port=port)
        if look := _LOOKS.get(output.type):
            _add(hints, "RepresentationType", view="RenderView", type=look, port=port)
    _add(hints, "ShowInMenu", category=MENU)
    if any(shown.picks == "file" for shown in declared.properties()):
        _add_button(proxy, "Reload", "Read the files again.", command="Reload")
        _add(hints, "ReloadFiles", property="Reload")
    # The window asks which reader is meant, but a script's OpenDataFile would take ours unasked.
    if extensions := [name for name in declared.extensions if name != "nc" or not is_script]:
        described = {"extensions": " ".join(extensions), "file_description": "Morse Atlas fields"}
        _add(hints, "ReaderFactory", **described)
    if declared.explorer:
        text = f"Open a tab that shows the {declared.explorer}, with what lies behind."
        _add_button(proxy, "Explore", text)
    return "".join(tostring(part, "unicode") for part in proxy) + declared.extra_xml
