"""The figure of a comparison: each side's mean arcs on its mean field, and their differences."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from morse_atlas.core.analysis.comparison import Comparison
from morse_atlas.core.analysis.outlines import outline, pixel_corners
from morse_atlas.figures.portraits import EITHER, HIGHEST, HOLE, LOWEST, RIDGE, VALLEY
from morse_atlas.figures.style import styled

_WIDTH, _TALLEST, _TITLE, _STRIP = 10, 7, 0.5, 0.75  # In inches.
_MOST_ASPECT = 8
_MOST_FIELD_SIDE = 512
_DIVERGING = "PuOr_r"


@styled
def comparison_figure(found: Comparison) -> Figure:
    canvas, inks = (
        _Canvas(found),
        {"Arcs": EITHER} if found.is_binary else {"Valleys": VALLEY, "Ridges": RIDGE},
    )
    figure, panels, strip = _layout(2 + len(inks) + bool(found.fields), canvas.aspect)
    figure.suptitle(found.summary, size="medium", wrap=True)
    means = found.means.reshape(2, len(inks), *found.means.shape[-2:])
    marks = found.marked.reshape(means.shape[1:])

    gap = " " if canvas.aspect > 2 else "\n"
    greys = _scale([LOWEST, HIGHEST], *_limits(found.field_means)) if found.fields else None
    scales = [_scale([(*ink, 0), (*ink, 1)], 0, _limits(means)[1]) for ink in inks.values()]
    for side, axes in enumerate(panels[:2]):
        axes.set_title(f"{'AB'[side]}: {found.names[side]:.40}{gap}({found.sizes[side]:,} members)")
        if greys and found.field_means is not None:
            canvas.draw_field(axes, found.field_means[side], greys)
        for image, scale in zip(means[side], scales, strict=True):
            canvas.draw_arcs(axes, image, scale)
    keys = [(scale, f"Mean {name.lower()}") for name, scale in zip(inks, scales, strict=True)]
    keys += [(greys, "Mean field")] if greys else []

    signed = _signed(found.difference)
    marked = "significant" if found.level is not None else "largest"
    for axes, name, difference, mark in zip(
        panels[2:], inks, means[0] - means[1], marks, strict=False
    ):
        axes.set_title(
            f"{name}, A \N{MINUS SIGN} B" + f"{gap}({marked} outlined)" * bool(mark.any())
        )
        canvas.draw_arcs(axes, difference, signed)
        axes.add_collection(
            LineCollection(outline(mark, canvas.arc_corners), colors="k", linewidths=0.7)
        )
    keys.append((signed, "Difference of arcs"))
    if (difference := found.field_difference) is not None:
        panels[-1].set_title("Field, A \N{MINUS SIGN} B")
        canvas.draw_field(panels[-1], difference, signed := _signed(difference))
        keys.append((signed, "Difference of fields"))
    for axes in panels:
        canvas.finish(axes)
    _add_colour_bars(strip, keys)
    return figure


class _Canvas:
    """Draws images on the two axes of the world that the domain spans most."""

    def __init__(self, found: Comparison) -> None:
        self.geometry = found.geometry
        corners = pixel_corners(self.geometry, found.means.shape[-2:], found.is_binary)
        spans = np.ptp(corners, axis=(0, 1))
        self.plane = np.sort(np.argsort(-spans, kind="stable")[:2])
        self.arc_corners = corners[..., self.plane]
        self.true_aspect = spans[self.plane[0]] / spans[self.plane[1]]
        self.aspect = float(np.clip(self.true_aspect, 1 / _MOST_ASPECT, _MOST_ASPECT))

    def draw_arcs(self, axes: Axes, image: np.ndarray, scale: ScalarMappable) -> None:
        self._draw(axes, self.arc_corners, image, scale)

    def draw_field(self, axes: Axes, field: np.ndarray, scale: ScalarMappable) -> None:
        field = field[
            tuple(slice(None, None, -(-size // _MOST_FIELD_SIDE)) for size in field.shape)
        ]
        axes.set_facecolor(HOLE)
        self._draw(
            axes, pixel_corners(self.geometry, field.shape, True)[..., self.plane], field, scale
        )

    def _draw(
        self, axes: Axes, corners: np.ndarray, values: np.ndarray, scale: ScalarMappable
    ) -> None:
        x, y = np.moveaxis(corners, -1, 0)
        axes.pcolormesh(x, y, values, cmap=scale.cmap, norm=scale.norm, rasterized=True)

    def finish(self, axes: Axes) -> None:
        names = ("Longitude", "Latitude", "z") if self.geometry.is_spherical else "xyz"
        axes.set(xlabel=names[self.plane[0]], ylabel=names[self.plane[1]])
        axes.set_aspect(self.true_aspect / self.aspect)
        axes.tick_params(labelsize="small")
        axes.spines[:].set_visible(True)


def _layout(count: int, aspect: float) -> tuple[Figure, list[Axes], SubFigure]:
    """Panels in as many columns as make them largest, and a strip below for colour bars."""

    def panel_width(across: int) -> float:
        height = _TALLEST / math.ceil(count / across) - _TITLE
        return min((_WIDTH - 0.7) / across - 0.15, height * aspect)

    across = max(range(1, count + 1), key=panel_width)
    down = math.ceil(count / across)
    height = down * (panel_width(across) / aspect + _TITLE) + 0.6
    figure = Figure((_WIDTH, height + _STRIP + 0.3), dpi=150, layout="constrained")
    top, strip = figure.subfigures(2, height_ratios=[height, _STRIP])
    panels = [top.add_subplot(down, across, place + 1) for place in range(count)]
    for place, axes in enumerate(panels):
        axes.tick_params(labelleft=not place % across, labelbottom=place + across >= count)
        axes.xaxis.label.set_visible(place + across >= count)
        axes.yaxis.label.set_visible(not place % across)
    return figure, panels, strip


def _add_colour_bars(strip: SubFigure, keys: list[tuple[ScalarMappable, str]]) -> None:
    for axes, (scale, label) in zip(strip.subplots(1, len(keys)), keys, strict=True):
        ticks = MaxNLocator(4, prune="both")
        bar = strip.colorbar(scale, axes, orientation="horizontal", label=label, ticks=ticks)
        bar.formatter.set_powerlimits((-3, 4))
        axes.tick_params(labelsize="small")
        axes.set_box_aspect(0.08)


def _limits(values: np.ndarray | None) -> tuple[float, float]:
    """Of all but a few stray values."""
    known = np.empty(0) if values is None else values[np.isfinite(values)]
    low, high = np.quantile(known, [0.002, 0.998]) if known.size else (0, 0)
    return (
        (low, high) if high > low else (known.min(initial=low), known.max(initial=low) or low + 1)
    )


def _scale(colours: list[tuple[float, ...]], low: float, high: float) -> ScalarMappable:
    return ScalarMappable(Normalize(low, high), LinearSegmentedColormap.from_list("", colours))


def _signed(values: np.ndarray) -> ScalarMappable:
    reach = _limits(np.abs(values))[1]
    return ScalarMappable(Normalize(-reach, reach), _DIVERGING)
