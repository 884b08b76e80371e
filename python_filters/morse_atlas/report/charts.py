"""The page's charts as Bokeh plots. They draw on a plain canvas, so they need no GPU.

The page's scripts find the parts of a chart by their names, fill them, and set the ranges. Ranges
that Bokeh fits itself would follow whatever is drawn, a lasso included.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.embed import json_item
from bokeh.models import (
    ColumnDataSource,
    FixedTicker,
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
_BLACK, _NOW = "#111111", "#d62728"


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
    for name, colour, more in ("now", _NOW, 8), ("shown", _BLACK, 14):
        rings = {"fill_color": None, "line_color": colour, "line_width": 2}
        plot.scatter("x", "y", source=_layer(name, "x", "y"), size=size + more, **rings)
    plot.add_tools(LassoSelectTool(renderers=[points], continuous=False, name="Pick"))
    return _movable(plot)


def paths_chart(labels: Sequence[str]) -> Any:
    """Return empty layers for tracks, in a transparent frame under which the page puts a field."""
    plot = _empty_chart(labels)
    plot.update(background_fill_color=None)
    plot.grid.visible = False
    faint, main, chosen = (
        _layer(name, "xs", "ys", "colour") for name in ("faint", "main", "chosen")
    )
    for source, colour, width, alpha in [
        (faint, "colour", 1, 0.4),
        (main, "white", 4, 0.6),
        (main, "colour", 2, 1),
        (chosen, "white", 7, 1),
        (chosen, _BLACK, 3, 1),
    ]:
        line = {"line_color": colour, "line_width": width, "line_alpha": alpha}
        plot.multi_line("xs", "ys", source=source, line_join="round", line_cap="round", **line)
    marks = {"x": "x", "y": "y", "fill_color": "colour", "line_color": "white"}
    arrows = _layer("arrows", "x", "y", "colour", "angle")
    plot.scatter(source=arrows, marker="triangle", size=9, angle="angle", **marks)
    plot.scatter(source=_layer("dots", "x", "y", "colour", "size"), size="size", **marks)
    numbers = _layer("numbers", "x", "y", "colour", "text")
    font = {"text_font": value(_FONT), "text_font_size": "12px", "text_color": _BLACK}
    paper = {"background_fill_color": "white", "background_fill_alpha": 0.85, "padding": 1}
    plot.text("x", "y", "text", source=numbers, x_offset=6, y_offset=-5, **font, **paper)
    return _movable(plot)


def history_chart() -> Any:
    """Return an empty curve against time, with a cursor. The page names the times."""
    plot, course = _empty_chart(["", ""]), _layer("course", "x", "y")
    plot.xaxis.ticker = FixedTicker(ticks=[])
    plot.axis.axis_label = None
    plot.vspan(x="x", source=_layer("now", "x"), line_color=_NOW, line_width=2)
    plot.line("x", "y", source=course, line_color=_BLACK)
    plot.scatter("x", "y", source=course, color=_BLACK, size=4)
    return json_item(plot)


def _layer(name: str, *columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns}, name=name)


def _empty_chart(labels: Sequence[str]) -> Any:
    plot: Any = figure(tools="", toolbar_location=None, x_range=Range1d(), y_range=Range1d())
    plot.update(sizing_mode="stretch_both", outline_line_color="#d9dde3", min_border_left=52)
    plot.grid.grid_line_color = "#eef0f3"
    for axis, label in zip((plot.xaxis[0], plot.yaxis[0]), labels, strict=False):
        # A string would be typeset if it stood between dollar signs.
        axis.update(axis_label=PlainText(text=label), axis_label_text_font_style="normal")
        axis.update(axis_line_color=None, major_tick_line_color=None, minor_tick_line_color=None)
        axis.formatter.power_limit_high = 8  # Eastings and northings are read in full.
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
