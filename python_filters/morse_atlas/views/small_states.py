"""States that are small enough to read: ParaView's own, less all that is at its default."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from paraview import servermanager, simple

from morse_atlas.views.members import FITTED

Element = ElementTree.Element


def save_small_state(path: Path) -> None:
    """The colour palette stays out too, since a state that holds one imposes it on the session."""
    simple.SaveState(str(path))
    tree = ElementTree.parse(path)
    (state,) = tree.iterfind("ServerManagerState")
    for proxy in state.findall("Proxy"):
        if proxy.get("group") == "settings":
            state.remove(proxy)
        else:
            _drop_defaults(proxy)
    for names in state.findall("ProxyCollection[@name='settings']"):
        state.remove(names)
    for settings in state.iterfind("Settings"):
        # Only the links to the user's mouse settings stay.
        settings[:] = settings.findall("SettingsProxy[@type='RenderViewInteractionSettings']")
    ElementTree.indent(tree, " ")
    for short in state.iterfind("Proxy/Property"):  # A property a line.
        for element in short.iter():
            element.text, element.tail = None, element.tail if element is short else None
    tree.write(path, encoding="utf-8")


def _drop_defaults(proxy: Element) -> None:
    """Sources and filters of ours keep every setting, which a later release may not change."""
    live = servermanager.ActiveConnection.Session.GetRemoteObject(int(proxy.attrib["id"]))
    is_ours = proxy.attrib["type"].startswith("MorseAtlas")
    for element in proxy.findall("Property"):
        for domain in element.findall("Domain"):
            if domain.find("Proxy") is None:  # Other domains are computed again.
                element.remove(domain)
        del element.attrib["id"]
        is_button = "number_of_elements" not in element.attrib
        is_font = element.attrib["name"].endswith(("FontFile", "FontFamily"))  # A hook sets it.
        if is_button or is_font or (not is_ours and _is_default(element, live)):
            proxy.remove(element)
    for note in proxy.findall(f"Annotation[@key='{FITTED}']"):  # A template's camera is replaced.
        proxy.remove(note)
    proxy.text = None


def _is_default(element: Element, proxy: Any) -> bool:
    if element.find(".//Proxy") is not None:
        return False
    live = proxy.GetProperty(element.attrib["name"])
    return bool(live.GetInformationOnly() or live.IsValueDefault())
