"""The figure of a map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from morse_atlas.core.maps.projection import Map
from morse_atlas.core.names import shortened
from morse_atlas.core.time.series import series_of
from morse_atlas.core.units import Units
from morse_atlas.figures.colours import (
    CATEGORIES,
    MAX_CATEGORIES,
    NO_VALUE,
    Colouring,
    colouring,
    default_colour_column,
    point_size,
)
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import add_legend, new_figure, styled
from morse_atlas.figures.time_axis import label_time
from morse_atlas.figures.titles import axis_labels, title_of

_MAX_VECTOR_POINTS = 20_000  # More would make a PDF or SVG slow to open.
_MAX_CURVES = 64
_MAX_LETTERS = 40
_BEHIND = "0.85"
_MARKERS = "os^Dv"  # Beyond the palette, shapes help to tell categories apart.
_CURVE_HEIGHT = 1.0  # In inches.


@styled
def map_figure(
    scatter: Map,
    behind: Map | None = None,
    colour_by: str = "",
    *,
    size: FigureSettings = USUAL_SIZE,
) -> Figure:
    """Below a map by PCA, each axis of each series is drawn against time.

    behind: an earlier map that these members were placed in, drawn in grey.
    colour_by: a member column; by default the one that best tells the members apart.
    """
    report, width = scatter.provenance.of("map"), size.width_or(8)
    series = series_of(scatter.columns)[:_MAX_CURVES] if "explained_variance" in report else []
    heights = [0.72 * width, *[_CURVE_HEIGHT] * 2 * bool(series)]
    figure = new_figure(size, width, sum(heights), title_of(len(scatter), scatter.provenance))
    axes, *below = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    axes.set(**dict(zip(("xlabel", "ylabel"), axis_labels(report), strict=False)))
    axes.set_aspect("equal", "datalim")
    if behind:
        x, y = behind.positions.T[:2]
        is_many = len(x) > _MAX_VECTOR_POINTS
        axes.scatter(x, y, point_size(len(x)), _BEHIND, linewidths=0, rasterized=is_many)
    name = colour_by or default_colour_column(scatter.columns)
    units = Units.of(scatter.provenance).by_column([name])
    scale = colouring(scatter.columns, name, units.get(name, ""))
    draw_points(axes, scatter.positions, values := scatter.columns[scale.column], scale, size)
    greys: dict[str, Any] = {"the earlier map": _BEHIND} if behind else {}
    if scale.kind != "categorical" and not np.isfinite(values).all():
        greys["no value"] = NO_VALUE
    if greys:
        keys = [Line2D([], [], color=grey, marker="o", linestyle="") for grey in greys.values()]
        axes.legend(keys, [*greys], loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderpad=0)
    for panel, name in zip(below, "XY", strict=False):
        for rows in series:
            is_one = scale.kind == "categorical" and np.all(values[rows] == values[rows[0]])
            colour = (
                scale.colours[np.searchsorted(scale.values, values[rows[0]])] if is_one else "0.3"
            )
            panel.plot(
                scatter.columns["Time"][rows], scatter.columns[name][rows], color=colour, lw=1
            )
        panel.set_ylabel(name)
        label_time(panel, scatter.columns, width, is_labelled=name == "Y")
    return figure


def draw_points(
    axes: Axes, positions: np.ndarray, values: np.ndarray, scale: Colouring, size: FigureSettings
) -> None:
    """Draw points in their values' colours, with a legend below or a colour bar beside them."""
    # Shuffled, so that no category lies on top of the others.
    order = np.random.default_rng(0).permutation(len(positions))
    (x, y), values = positions[order].T[:2], values[order]
    area = 0.05 * min(size.width_or(8), 8) * point_size(len(x)) ** 2
    dots = {"s": area, "linewidths": 0, "rasterized": len(x) > _MAX_VECTOR_POINTS}
    if scale.kind != "categorical":
        ramp = LinearSegmentedColormap.from_list("", scale.colours).with_extremes(bad=NO_VALUE)
        low, high = scale.values
        drawn = axes.scatter(
            x, y, c=values, cmap=ramp, vmin=low, vmax=high, plotnonfinite=True, **dots
        )
        bar = axes.figure.colorbar(drawn, ax=axes, label=scale.title, shrink=0.8, aspect=30)
        if scale.ticks:
            bar.set_ticks([*scale.ticks], labels=[*scale.ticks.values()])
        return
    markers = _MARKERS if len(scale.values) > len(CATEGORIES) else _MARKERS[0]
    numbers = np.searchsorted(scale.values, values)
    for k, marker in enumerate(markers):
        rows = numbers % len(markers) == k
        axes.scatter(
            x[rows], y[rows], c=np.array(scale.colours)[numbers[rows]], marker=marker, **dots
        )
    names = shortened(scale.values[:MAX_CATEGORIES], _MAX_LETTERS)
    keys = [
        Line2D([], [], color=colour, marker=markers[k % len(markers)], linestyle="")
        for k, colour in enumerate(scale.colours[: len(names)])
    ]
    part = f" (first {len(names)} of {len(scale.values):,})" * (len(names) < len(scale.values))
    add_legend(axes.figure.figure, size, keys, names, scale.title + part)
