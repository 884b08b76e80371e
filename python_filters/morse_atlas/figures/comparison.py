"""The figure of a comparison: each side's mean arcs on its mean field, and their differences."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from morse_atlas.core.analysis.comparison import Comparison
from morse_atlas.core.analysis.outlines import outline
from morse_atlas.core.names import shortened
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.units import with_unit
from morse_atlas.figures.domains import Domain, limits, scale_of
from morse_atlas.figures.portraits import EITHER, HIGHEST, LOWEST, RIDGE, VALLEY
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import new_figure, styled, wrapped

# In inches.
_MAX_RANGE_RATIO, _TITLE, _AXIS, _MIN_PANEL, _BAR_WIDTH, _BAR_HEIGHT = 7, 0.45, 0.65, 1.1, 1.6, 0.6
_DIVERGING = "PuOr_r"


@styled
def comparison_figure(found: Comparison, *, size: FigureSettings = USUAL_SIZE) -> Figure:
    inks = {"Arcs": EITHER} if found.is_binary else {"Valleys": VALLEY, "Ridges": RIDGE}
    marks = found.by_channel(found.marked)
    domain = Domain(found.geometry)
    means = np.array([[*map(domain.flat, found.by_channel(mean))] for mean in found.means])
    differences = np.array([*map(domain.flat, found.by_channel(found.difference))])
    fields = {name: domain.flat(values) for name, values in found.fields.items()}
    corners = domain.corners(means.shape[2:], found.is_binary)

    scales = [scale_of([(*ink, 0), (*ink, 1)], 0, limits(means)[1]) for ink in inks.values()]
    keys = [(scale, f"Mean {name.lower()}") for name, scale in zip(inks, scales, strict=True)]
    keys.append((signed := _signed(differences), "Difference of arcs"))
    if fields:
        unit = found.units.get("FieldA")
        greys = scale_of([LOWEST, HIGHEST], *limits(np.array([fields["FieldA"], fields["FieldB"]])))
        keys += [
            (greys, with_unit("Mean field", unit)),
            (_signed(fields["FieldDifference"]), with_unit("Field difference", unit)),
        ]
    figure, panels, inches = _layout(
        2 + len(inks) + bool(fields), domain.aspect, keys, size, found.summary
    )

    titles = []
    for side, (letter, axes) in enumerate(zip("AB", panels, strict=False)):
        members = "a linear fit" if found.is_regression else f"{found.sizes[side]:,} members"
        titles.append(f"{letter}: {shortened(found.names, 40)[side]} ({members})")
        if fields:
            domain.draw(axes, fields[f"Field{letter}"], greys)
        for image, scale in zip(means[side], scales, strict=True):
            domain.draw(axes, image, scale, found.is_binary)
    for axes, (name, ink), difference, mark in zip(
        panels[2:], inks.items(), differences, marks, strict=False
    ):
        titles.append(f"{name}, A \N{MINUS SIGN} B")
        domain.draw(axes, difference, signed, found.is_binary)
        mark = mark if domain.along is None else mark.any(axis=domain.along)
        axes.add_collection(LineCollection(outline(mark, corners), colors="k", linewidths=0.7))
        # Each side also gets the outlines of the arcs that it has more of.
        for sign, own in zip((1, -1), panels, strict=False):
            edges = outline(mark & (sign * difference > 0), corners)
            own.add_collection(
                LineCollection(edges, colors=[np.multiply(ink, 0.4)], linewidths=0.6)
            )
    if fields:
        titles.append("Field, A \N{MINUS SIGN} B")
        domain.draw(panels[-1], fields["FieldDifference"], keys[-1][0])
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(wrapped(title, inches))
        domain.finish(axes, inches)
    return figure


def _layout(
    count: int,
    aspect: float,
    keys: list[tuple[ScalarMappable, str]],
    size: FigureSettings,
    title: str,
) -> tuple[Figure, list[Axes], float]:
    """Panels in as many columns as make them largest, above their colour bars, and their width."""
    width = size.width_or(10)
    bars_across = min(max(int(width / _BAR_WIDTH), 1), len(keys))
    bars_height = _BAR_HEIGHT * math.ceil(len(keys) / bars_across)
    tallest = _MAX_RANGE_RATIO if size.height == AUTO else max(size.height - bars_height - 1, 1)

    def panel_width(across: int) -> float:
        height = max(tallest / math.ceil(count / across) - _TITLE, 0.1)
        return min((width - _AXIS) / across - 0.15, height * aspect)

    across = max(
        range(1, min(max(int((width - _AXIS) / _MIN_PANEL), 1), count) + 1), key=panel_width
    )
    down = math.ceil(count / across)
    height = down * (panel_width(across) / aspect + _TITLE) + _AXIS
    figure = new_figure(size, width, height + bars_height, title)
    strip = min(bars_height / figure.get_figheight(), 0.5)
    figure.set_layout_engine("constrained", rect=(0, strip, 1, 1 - strip))
    grid, line = figure.add_gridspec(down, across), strip * _BAR_HEIGHT / bars_height
    panels = [figure.add_subplot(grid[place]) for place in range(count)]
    for place, axes in enumerate(panels):
        axes.tick_params(labelleft=not place % across, labelbottom=place + across >= count)
        axes.xaxis.label.set_visible(place + across >= count)
        axes.yaxis.label.set_visible(not place % across)
    for place, (scale, label) in enumerate(keys):
        row, column = divmod(place, bars_across)
        box = (
            (column + 0.14) / bars_across,
            strip - (row + 0.3) * line,
            0.72 / bars_across,
            0.14 * line,
        )
        ticks = MaxNLocator(2, min_n_ticks=2)
        figure.colorbar(
            scale,
            figure.add_axes(box),
            orientation="horizontal",
            label=label,
            ticks=ticks,
            format="{x:.4g}",
        )
    return figure, panels, max(panel_width(across), _MIN_PANEL)


def _signed(values: np.ndarray) -> ScalarMappable:
    reach = limits(np.abs(values))[1]
    return scale_of(_DIVERGING, -reach, reach)
