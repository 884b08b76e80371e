"""What every state script needs: the user's data, plain views, titles and a layout."""

import json
import os
from collections.abc import Sequence
from typing import Any

from paraview import servermanager, simple

from morse_atlas.figures.colours import Colouring
from morse_atlas.figures.looks import Properties, legend, lookup_table
from morse_atlas.views import DATA_VARIABLE, host_program

INK = [0.14, 0.14, 0.14]


def user_files() -> list[str]:
    """Return the files that morse-atlas open was given with --data."""
    return json.loads(os.environ.get(DATA_VARIABLE) or "[]")


def in_gui() -> bool:
    """Tell whether this is ParaView's window, and not pvpython or pvbatch."""
    return host_program().startswith("paraview")


def port(source: Any, name: str) -> Any:
    return servermanager.OutputPort(source, source.SMProxy.GetOutputPortIndex(name))


def fetch(output: Any) -> Any:
    return servermanager.Fetch(output, idx=output.Port)


def assign(proxy: Any, properties: Properties) -> None:
    """Set properties by their XML names, a few of which differ from those in pvpython."""
    for name, value in properties.items():
        proxy.GetProperty(name).SetData(value)


def register_as(proxy: Any, group: str, name: str) -> None:
    """Give a proxy a fixed name, by which a template finds it."""
    manager = servermanager.ProxyManager()
    earlier = manager.GetProxyName(group, proxy)
    if earlier != name:
        manager.RegisterProxy(group, name, proxy)
        manager.UnRegisterProxy(group, earlier, proxy)


def flat_view(name: str) -> Any:
    """Return a white view from above."""
    simple._DisableFirstRenderCameraReset()
    view = simple.CreateView("RenderView", registrationName=f"{name} view")
    view.InteractionMode, view.CameraParallelProjection = "2D", 1
    view.OrientationAxesVisibility = view.UseColorPaletteForBackground = 0
    view.Background = [1, 1, 1]
    return view


def inputs_shown(view: Any, kind: str) -> list[Any]:
    inputs = [display.Input for display in view.Representations if display.GetProperty("Input")]
    return [source for source in inputs if source and source.GetXMLName() == kind]


def show_unlit(output: Any, view: Any, **properties: Any) -> Any:
    return simple.Show(output, view, Ambient=1.0, Diffuse=0.0, **properties)


def show_plain(output: Any, view: Any, colour: Sequence[float], **properties: Any) -> Any:
    """Show an output in one colour, and so that it cannot be selected."""
    display = show_unlit(output, view, Pickable=0, **properties)
    display.ColorArrayName, display.AmbientColor = ["POINTS", ""], colour
    return display


def title(
    view: Any,
    name: str,
    text: str,
    corner: str = "Upper Left Corner",
    size: int = 18,
    colour: Sequence[float] = INK,
) -> Any:
    source = simple.Text(registrationName=name, Text=text)
    simple.Show(source, view, WindowLocation=corner, FontSize=size, Color=colour)
    return source


def colour_by(display: Any, view: Any, scale: Colouring, name: str, at_side: bool = False) -> None:
    """Colour a display by a column, with a legend along the bottom or at the right side."""
    display.ColorArrayName = ["POINTS", scale.column]
    display.LookupTable = table = simple.GetColorTransferFunction(scale.column)
    assign(table, lookup_table(scale))
    table.ColorSpace, table.AutomaticRescaleRangeMode = "RGB", "Never"
    table.ScalarRangeInitialized = 1
    add_legend(display, view, legend(scale), name, at_side)


def add_legend(
    display: Any, view: Any, properties: Properties, name: str, at_side: bool = False
) -> None:
    display.SetScalarBarVisibility(view, True)
    bar = simple.GetScalarBar(display.LookupTable, view)
    assign(bar, properties)
    bar.AutoOrient, bar.Orientation, bar.WindowLocation = 0, "Horizontal", "Any Location"
    bar.Position, bar.ScalarBarLength, bar.ScalarBarThickness = [0.2, 0.075], 0.6, 12
    if at_side:
        bar.Orientation, bar.Position, bar.HorizontalTitle = "Vertical", [0.86, 0.15], 1
    bar.TitleColor = bar.LabelColor = INK
    bar.TitleFontSize, bar.LabelFontSize, bar.ComponentTitle, bar.AddRangeLabels = 16, 15, "", 0
    register_as(bar, "scalar_bars", f"{name} legend")


def arrange(
    name: str,
    columns: Sequence[Sequence[Any]],
    widths: Sequence[float],
    height: int,
    shares: Sequence[Sequence[float]] = (),
) -> Any:
    """Put columns of views into one tab, in place of the empty one that ParaView starts with.

    The `shares` divide the height among the views of the first columns. Others are equal.
    """
    for empty in simple.GetLayouts().values():
        views = simple.GetViewsInLayout(empty)
        if not any(len(view.Representations) for view in views):
            for view in views:
                simple.Delete(view)
            simple.RemoveLayout(empty)
    layout = simple.CreateLayout(name)
    cells = _split(layout.SplitHorizontal, 0, widths)
    for cell, views, own in zip(cells, columns, [*shares, *[()] * len(columns)], strict=False):
        places = _split(layout.SplitVertical, cell, own or [1] * len(views))
        for place, view in zip(places, views, strict=True):
            layout.AssignView(place, view)
    if not in_gui():  # There the window sizes the views, and would not learn of another size.
        layout.SetSize(int(sum(widths)), height)
    return layout


def _split(halve: Any, cell: int, shares: Sequence[float]) -> list[int]:
    if len(shares) == 1:
        return [cell]
    first = halve(cell, shares[0] / sum(shares))
    return [first, *_split(halve, first + 1, shares[1:])]
