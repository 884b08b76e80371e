"""A saved state with some properties changed, which needs no ParaView."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any
from xml.etree import ElementTree

from morse_atlas.core.files import shipped


class StateTemplate:
    """A state's file, or by its name one of state_files/templates."""

    def __init__(self, state: str | Path) -> None:
        if isinstance(state, str):
            state = shipped("state_files") / "templates" / f"{state}.pvsm"
        self._tree = ElementTree.parse(state)

    def has(self, name: str, kind: str) -> bool:
        """Whether exactly one proxy has this name, and it is of this XML type."""
        return [proxy.get("type") for proxy in self._proxies(name)] == [kind]

    def set(self, name: str, properties: dict[str, Any]) -> None:
        """Change the proxy that is registered under this name, by its properties' XML names."""
        (proxy,) = self._proxies(name)
        for key, value in properties.items():
            element = proxy.find(f"Property[@name='{key}']")
            if element is None:  # It was at its default.
                element = ElementTree.SubElement(proxy, "Property", name=key)
            values = value if isinstance(value, list | tuple) else [value]
            element.set("number_of_elements", str(len(values)))
            element[:] = [
                ElementTree.Element("Element", index=str(index), value=_printable(str(part)))
                for index, part in enumerate(values)
            ]

    def rename(self, name: str, new_name: str) -> None:
        for item in self._items(name):
            item.set("name", _printable(new_name))

    def write(self, path: Path) -> None:
        """ParaView would replace a label such as $HOME with the value of that variable."""
        with path.open("wb") as file:
            escaping = SimpleNamespace(
                write=lambda text: file.write(bytes(text).replace(b"$", b"&#36;"))
            )
            self._tree.write(escaping, encoding="utf-8")

    def _proxies(self, name: str) -> list[ElementTree.Element]:
        numbers = {item.get("id") for item in self._items(name)}
        return [proxy for proxy in self._tree.iterfind("*/Proxy") if proxy.get("id") in numbers]

    def _items(self, name: str) -> list[ElementTree.Element]:
        return [
            item
            for item in self._tree.iterfind("*/ProxyCollection/Item")
            if item.get("name") == name
        ]


def _printable(text: str) -> str:
    """XML has no way to hold control characters."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() or c == "\n" else " " for c in text)
    )
