"""The page's charts as Bokeh plots. They draw on a plain canvas, so they need no GPU.

The page's scripts find the parts of a chart by their names, fill them, and set the ranges. Ranges
that Bokeh fits itself would follow whatever is drawn, a lasso included.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.embed import json_item
from bokeh.models import (
    ColumnDataSource,
    LassoSelectTool,
    PanTool,
    PlainText,
    Range1d,
    WheelZoomTool,
)
from bokeh.plotting import figure
from bokeh.resources import Resources

from morse_atlas.core.maps.projection import Map
from morse_atlas.core.time.series import series_of
from morse_atlas.figures.colours import point_size
from morse_atlas.figures.titles import axis_labels

BEHIND = "#dcdcdc"

_MAX_JOINED = 5000  # Lines through more members would hide the map.
_MIN_PICKED_SIZE = 8
_FONT = "system-ui, sans-serif"
_BLACK = "#111111"


def library() -> str:
    """Return BokehJS, without its widgets and other optional parts."""
    return "\n".join(Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw)


def map_chart(scatter: Map, behind: Map | None) -> Any:
    """Return the members as points, below layers for the picked, current and shown ones."""
    plot = _empty_chart(axis_labels(scatter.provenance.of("map")))
    x, y = scatter.positions.T[:2].astype(np.float32)
    size = point_size(len(x))
    if behind:
        plot.scatter(*behind.positions.T[:2].astype(np.float32), size=size, color=BEHIND)
    if len(x) <= _MAX_JOINED and (series := series_of(scatter.columns)):
        xs, ys = ([axis[rows] for rows in series] for axis in (x, y))
        plot.multi_line(xs, ys, color="#9aa3ad", alpha=0.45)
    # Shuffled, so that no category lies on top of the others.
    rows = np.random.default_rng(0).permutation(len(x)).astype(np.int32)
    columns = {"x": x[rows], "y": y[rows], "row": rows, "colour": np.zeros(len(x), np.uint32)}
    dots = {"x": "x", "y": "y", "fill_color": "colour"}
    source = ColumnDataSource(columns, name="points")
    points = plot.scatter(source=source, size=size, line_color=None, **dots)
    points.update(selection_glyph=None, nonselection_glyph=None)
    picked = _layer("picked", "x", "y", "colour")
    plot.scatter(source=picked, size=max(size, _MIN_PICKED_SIZE), line_color=_BLACK, **dots)
    for name, colour, more in ("now", "#d62728", 8), ("shown", _BLACK, 14):
        rings = {"fill_color": None, "line_color": colour, "line_width": 2}
        plot.scatter("x", "y", source=_layer(name, "x", "y"), size=size + more, **rings)
    plot.add_tools(LassoSelectTool(renderers=[points], continuous=False, name="Pick"))
    return _movable(plot)


def _layer(name: str, *columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns}, name=name)


def _empty_chart(labels: Sequence[str]) -> Any:
    plot: Any = figure(tools="", toolbar_location=None, x_range=Range1d(), y_range=Range1d())
    plot.update(sizing_mode="stretch_both", outline_line_color="#d9dde3", min_border_left=52)
    plot.grid.grid_line_color = "#eef0f3"
    for axis, label in zip((plot.xaxis[0], plot.yaxis[0]), labels, strict=False):
        # A string would be typeset if it stood between dollar signs.
        axis.update(axis_label=PlainText(label), axis_label_text_font_style="normal")
        axis.update(axis_line_color=None, major_tick_line_color=None, minor_tick_line_color=None)
        for text in "axis_label", "major_label":
            axis.update(**{f"{text}_text_font": _FONT, f"{text}_text_color": "#59636e"})
    return plot


def _movable(plot: Any) -> Any:
    """Add panning and zooming, and return the plot for `Bokeh.embed.embed_item`."""
    # The bare wheel scrolls the page, and zooming along one axis would distort the chart.
    wheel = WheelZoomTool(modifiers={"ctrl": True}, zoom_on_axis=False)
    plot.add_tools(PanTool(name="Move"), wheel)
    plot.toolbar.update(active_drag=None, active_scroll=wheel)
    return json_item(plot)
