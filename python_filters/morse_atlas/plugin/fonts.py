"""Gives legends and titles a font that has their characters. ParaView's own has only Latin."""

from pathlib import Path
from typing import Any

from morse_atlas.plugin.session import displays_in, input_of, set_values, values_of

_FROM_FILE = 4  # The font family of this meaning.


def choose_fonts(view: Any) -> None:
    for display in displays_in(view):
        if display.GetXMLName() == "ScalarBarWidgetRepresentation":
            table = display.GetProperty("LookupTable").GetProxy(0)
            _choose(display, "Title", values_of(display, "Title"))
            _choose(display, "Label", values_of(table, "Annotations") if table else [])
        elif (source := input_of(display)[0]) and source.GetXMLName() == "TextSource":
            _choose(display, "", values_of(source, "Text"))


def _choose(display: Any, part: str, texts: list[str]) -> None:
    if (text := "".join(texts)).isascii():
        return
    from morse_atlas.figures.fonts import font_file_for, is_ours

    (file,) = values_of(display, f"{part}FontFile")
    if not Path(file).is_file() or is_ours(Path(file)):
        font = {f"{part}FontFile": str(font_file_for(text)), f"{part}FontFamily": _FROM_FILE}
        set_values(display, font)
