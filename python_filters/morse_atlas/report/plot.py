"""The map as a Bokeh plot. It draws on a plain canvas, so it needs no GPU.

No text of the user's reaches Bokeh, which would typeset what stands between dollar signs.
"""

from typing import Any

import numpy as np
from bokeh.embed import json_item
from bokeh.models import ColumnDataSource, CustomJS, LassoSelectTool, WheelZoomTool
from bokeh.plotting import figure
from bokeh.resources import Resources

from morse_atlas.core.maps.projection import Map
from morse_atlas.core.time.series import series_of
from morse_atlas.figures.colours import point_size
from morse_atlas.figures.titles import axis_labels

_MAX_JOINED = 5000  # Lines through more members would hide the map.
_FONT = "system-ui, sans-serif"
_HANDLERS = {  # In page.js.
    "mousemove": "hover(cb_obj)",
    "mouseleave": "hover(null)",
    "tap": "tap(cb_obj)",
    "selectiongeometry": "lassoed()",
    "reset": "startOver()",
}


def library() -> str:
    """BokehJS, without its widgets and other optional parts."""
    return "\n".join(Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw)


def plot_of(scatter: Map, behind: Map | None) -> Any:
    """For `Bokeh.embed.embed_item`. The page finds its parts by their names."""
    plot = _empty_plot(axis_labels(scatter.provenance.of("map")))
    x, y = scatter.positions.T[:2].astype(np.float32)
    size = point_size(len(x))
    if behind:
        plot.scatter(*behind.positions.T[:2].astype(np.float32), size=size, color="#dcdcdc")
    if len(x) <= _MAX_JOINED and (series := series_of(scatter.columns)):
        xs, ys = ([axis[rows] for rows in series] for axis in (x, y))
        plot.multi_line(xs, ys, color="#9aa3ad", alpha=0.45)
    # Shuffled, so that no category lies on top of the others.
    rows = np.random.default_rng(0).permutation(len(x)).astype(np.int32)
    points = plot.scatter(
        source=ColumnDataSource(
            {"x": x[rows], "y": y[rows], "row": rows, "colour": np.zeros(len(x), np.uint32)},
            name="points",
        ),
        x="x",
        y="y",
        size=size,
        fill_color="colour",
        line_color=None,
        nonselection_fill_alpha=0.2,
    )
    for name, colour, more in ("now", "#d62728", 6), ("shown", "#111111", 12):
        source = ColumnDataSource({"x": [], "y": []}, name=name)
        rings = {"fill_color": None, "line_color": colour, "line_width": 2}
        plot.scatter("x", "y", source=source, size=size + more, **rings)
    lasso = LassoSelectTool(renderers=[points], continuous=False)
    wheel = WheelZoomTool(
        modifiers={"ctrl": True}, visible=False
    )  # The bare wheel scrolls the page.
    plot.add_tools(lasso, "pan", "box_zoom", wheel, "zoom_in", "zoom_out", "reset")
    plot.toolbar.update(active_drag=lasso, active_scroll=wheel, logo=None)
    for event, call in _HANDLERS.items():
        plot.js_on_event(event, CustomJS(code=call, module=False))
    return json_item(plot)


def _empty_plot(labels: list[str]) -> Any:
    plot: Any = figure(name="map", tools="", toolbar_location="above")
    plot.update(sizing_mode="stretch_both", match_aspect=True, outline_line_color="#d9dde3")
    plot.grid.grid_line_color = "#eef0f3"
    for axis, label in zip((plot.xaxis[0], plot.yaxis[0]), labels, strict=False):
        axis.update(axis_label=label, axis_label_text_font_style="normal")
        axis.update(axis_line_color=None, major_tick_line_color=None, minor_tick_line_color=None)
        for text in "axis_label", "major_label":
            axis.update(**{f"{text}_text_font": _FONT, f"{text}_text_color": "#59636e"})
    return plot
