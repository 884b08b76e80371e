"""What every state script needs: the user's data, plain views, titles and a layout."""

import json
import os
from collections.abc import Sequence
from typing import Any

from paraview import servermanager, simple

from morse_atlas.figures.colours import Colouring
from morse_atlas.figures.looks import Properties, literal, lookup_table
from morse_atlas.views import DATA_VARIABLE

INK = [0.14, 0.14, 0.14]


def user_files() -> list[str]:
    """What morse-atlas open was given with --data."""
    return json.loads(os.environ.get(DATA_VARIABLE) or "[]")


def port(source: Any, name: str) -> Any:
    return servermanager.OutputPort(source, source.SMProxy.GetOutputPortIndex(name))


def fetch(output: Any) -> Any:
    return servermanager.Fetch(output, idx=output.Port)


def assign(proxy: Any, properties: Properties) -> None:
    """By XML name, which for a few properties differs from the name in pvpython."""
    for name, value in properties.items():
        proxy.GetProperty(name).SetData(value)


def register_as(proxy: Any, group: str, name: str) -> None:
    """A fixed name, by which a template finds the proxy."""
    manager = servermanager.ProxyManager()
    earlier = manager.GetProxyName(group, proxy)
    manager.RegisterProxy(group, name, proxy)
    manager.UnRegisterProxy(group, earlier, proxy)


def flat_view(name: str) -> Any:
    """White, seen from above, and without light, so that colours are those of the legend."""
    simple._DisableFirstRenderCameraReset()
    simple.LoadPalette("WhiteBackground")  # Or widgets, such as the lens, are white on white.
    view = simple.CreateView("RenderView", registrationName=f"{name} view")
    view.InteractionMode, view.CameraParallelProjection = "2D", 1
    view.OrientationAxesVisibility = view.UseColorPaletteForBackground = 0
    view.Background = [1, 1, 1]
    return view


def show_unlit(output: Any, view: Any, **properties: Any) -> Any:
    return simple.Show(output, view, Ambient=1.0, Diffuse=0.0, **properties)


def title(
    view: Any, name: str, text: str, corner: str = "Upper Left Corner", size: int = 20
) -> Any:
    source = simple.Text(registrationName=name, Text=text)
    simple.Show(source, view, WindowLocation=corner, FontSize=size, Color=INK)
    return source


def colour_by(display: Any, view: Any, scale: Colouring, name: str, at_side: bool = False) -> None:
    """With a legend along the bottom, or at the right side."""
    display.ColorArrayName = ["POINTS", scale.column]
    display.LookupTable = table = simple.GetColorTransferFunction(scale.column)
    assign(table, lookup_table(scale))
    table.ColorSpace, table.AutomaticRescaleRangeMode, table.ScalarRangeInitialized = (
        "RGB",
        "Never",
        1.0,
    )
    display.SetScalarBarVisibility(view, True)
    legend = simple.GetScalarBar(table, view)
    legend.Title, legend.ComponentTitle = literal(scale.column), ""
    legend.AutoOrient, legend.Orientation, legend.WindowLocation = 0, "Horizontal", "Any Location"
    legend.Position, legend.ScalarBarLength, legend.ScalarBarThickness = [0.2, 0.07], 0.6, 12
    if at_side:
        legend.Orientation, legend.Position, legend.HorizontalTitle = "Vertical", [0.82, 0.2], 1
    legend.TitleColor = legend.LabelColor = INK
    legend.TitleFontSize, legend.LabelFontSize = 16, 15
    legend.AddRangeLabels = 0
    register_as(legend, "scalar_bars", f"{name} legend")


def arrange(
    name: str, columns: Sequence[Sequence[Any]], widths: Sequence[float], height: int
) -> Any:
    """Columns of views in one tab, in place of the empty one that ParaView starts with."""
    for empty in simple.GetLayouts().values():
        views = simple.GetViewsInLayout(empty)
        if not any(len(view.Representations) for view in views):
            for view in views:
                simple.Delete(view)
            simple.RemoveLayout(empty)
    layout = simple.CreateLayout(name)
    for cell, views in zip(_split(layout.SplitHorizontal, 0, widths), columns, strict=True):
        for place, view in zip(
            _split(layout.SplitVertical, cell, [1] * len(views)), views, strict=True
        ):
            layout.AssignView(place, view)
    layout.SetSize(int(sum(widths)), height)
    return layout


def _split(halve: Any, cell: int, shares: Sequence[float]) -> list[int]:
    if len(shares) == 1:
        return [cell]
    first = halve(cell, shares[0] / sum(shares))
    return [first, *_split(halve, first + 1, shares[1:])]
