"""The figure of a map."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from morse_atlas.core.maps.projection import Map
from morse_atlas.figures.colours import (
    MOST_CATEGORIES,
    NO_VALUE,
    Colouring,
    colouring,
    default_colour_column,
    point_size,
)
from morse_atlas.figures.style import styled
from morse_atlas.figures.titles import title_of

_MOST_VECTOR_POINTS = 20_000  # More would make a PDF or SVG slow to open.
_KEYS_PER_COLUMN = 22


@styled
def map_figure(scatter: Map, behind: Map | None = None, colour_by: str = "") -> Figure:
    """behind: an earlier map that these members were placed in, drawn in grey.

    colour_by: a member column; by default the one that best tells the members apart.
    """
    figure = Figure((8, 6.5), dpi=150, layout="constrained")
    axes = figure.add_subplot(xlabel="X", ylabel="Y")
    axes.set_title(title_of(len(scatter), scatter.provenance), wrap=True)
    axes.set_aspect("equal", "datalim")
    if behind:
        x, y = behind.positions.T[:2]
        is_many = len(x) > _MOST_VECTOR_POINTS
        axes.scatter(x, y, point_size(len(x)), "0.85", linewidths=0, rasterized=is_many)
    scale = colouring(scatter.columns, colour_by or default_colour_column(scatter.columns))
    draw_points(axes, scatter.positions, scatter.columns[scale.column], scale)
    return figure


def draw_points(axes: Axes, positions: np.ndarray, values: np.ndarray, scale: Colouring) -> None:
    """Points in the colours of their values, with a legend or a colour bar beside the axes."""
    # Shuffled, so that no category lies on top of the others.
    order = np.random.default_rng(0).permutation(len(positions))
    (x, y), values = positions[order].T[:2], values[order]
    is_many = len(x) > _MOST_VECTOR_POINTS
    dots = {"s": 0.4 * point_size(len(x)) ** 2, "linewidths": 0, "rasterized": is_many}
    if scale.kind == "categorical":
        axes.scatter(x, y, c=np.array(scale.colours)[np.searchsorted(scale.values, values)], **dots)
        _add_legend(axes, scale)
        return
    ramp = LinearSegmentedColormap.from_list("", scale.colours).with_extremes(bad=NO_VALUE)
    low, high = scale.values
    drawn = axes.scatter(x, y, c=values, cmap=ramp, vmin=low, vmax=high, plotnonfinite=True, **dots)
    bar = axes.figure.colorbar(drawn, ax=axes, label=scale.title, shrink=0.6)
    if scale.ticks:
        bar.set_ticks([*scale.ticks], labels=[*scale.ticks.values()])


def _add_legend(axes: Axes, scale: Colouring) -> None:
    names = [f"{value!s:.40}" for value in scale.values[:MOST_CATEGORIES]]
    keys = [Line2D([], [], color=c, marker="o", linestyle="") for c in scale.colours[: len(names)]]
    part = f" (first {len(names)} of {len(scale.values):,})" * (len(names) < len(scale.values))
    legend = axes.legend(
        keys,
        [" "] * len(names),
        title=scale.title + part,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        ncols=math.ceil(len(names) / _KEYS_PER_COLUMN),
        handletextpad=0.2,
        columnspacing=0.8,
    )
    # Set afterwards, since Matplotlib leaves out a label that starts with an underscore.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
