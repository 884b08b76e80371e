"""The figure of a barcode."""

import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from morse_atlas.core.clouds.barcode import FEATURES, Bar, Barcode, Barcodes, Finding
from morse_atlas.core.clouds.settings import PICTURE_HEIGHT, PICTURE_WIDTH
from morse_atlas.core.parameters import takes
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import (
    add_legend,
    new_figure,
    pixels_of,
    save_figure,
    styled,
    wrapped,
)

if TYPE_CHECKING:
    from morse_atlas.core.clouds.results import CloudShape

_PANEL_WIDTH, _MIN_PANEL_WIDTH = 5.5, 3.0  # Inches.
_MAX_BARS_SHOWN = 10  # Of each dimension, beside every significant bar.
_COLOURS = {Finding.SIGNIFICANT: "#d55e00", Finding.UNRESOLVED: "#56b4e9"}
_DISMISSED, _NULL = "#8c96a0", "#222222"
_EVIDENT_FROM_LENGTH = (*_COLOURS, Finding.TOO_SHORT, Finding.NOT_JUDGED)


@takes(FigureSettings)
def save_barcode(barcode: Barcode | Barcodes, path: str | os.PathLike, **options: Any) -> Path:
    """Write a barcode as a PDF, SVG or PNG file."""
    size = FigureSettings(**options)
    barcodes = barcode if isinstance(barcode, Barcodes) else Barcodes("", {None: barcode})
    return save_figure(barcode_figure(barcodes, size=size), path, size)


def picture_of(barcodes: Barcodes) -> np.ndarray:
    """The figure as RGB rows from the top."""
    width = _PANEL_WIDTH * max(0.85 * math.ceil(math.sqrt(len(barcodes.groups))), 1)
    size = FigureSettings(width, width * PICTURE_HEIGHT / PICTURE_WIDTH)
    figure = barcode_figure(barcodes, size=size)
    figure.set_dpi(PICTURE_WIDTH / width)
    return pixels_of(figure, PICTURE_WIDTH, PICTURE_HEIGHT)


@styled
def barcode_figure(barcodes: Barcodes, *, size: FigureSettings = USUAL_SIZE) -> Figure:
    """A panel for each group, with a row of bars for each dimension."""
    count, first = len(barcodes.groups), next(iter(barcodes.groups.values()))
    across = math.ceil(math.sqrt(count))
    width = size.width_or(_PANEL_WIDTH * across)
    across = min(across, max(int(width / _MIN_PANEL_WIDTH), 1))
    down = math.ceil(count / across)
    height = down * (0.8 + first.max_dimension + 1)
    figure = new_figure(size, width, height, "" if barcodes.group_by else first.summary())
    for place, (value, barcode) in enumerate(barcodes.groups.items(), 1):
        _draw(axes := figure.add_subplot(down, across, place), barcode, width / across)
        if barcodes.group_by:
            title = f"{barcodes.group_by} {value}: {barcode.summary()}"
            axes.set_title(wrapped(title, width / across - 0.5))
    if any(barcode.null_lengths for barcode in barcodes.groups.values()):
        keys = [Line2D([], [], color=colour, lw=4) for colour in (*_COLOURS.values(), _DISMISSED)]
        keys.append(Line2D([], [], color=_NULL, ls=":", lw=1.2))
        names = [*(finding.value for finding in _COLOURS), "insignificant", "needed length"]
        add_legend(figure, size, keys, names)
    return figure


def shape_figure(shape: "CloudShape", *, size: FigureSettings = USUAL_SIZE) -> Figure:
    return barcode_figure(shape.barcodes, size=size)


def _draw(axes: Axes, barcode: Barcode, width: float) -> None:
    dimensions = range(barcode.max_dimension + 1)
    shown = [_worth_showing(barcode.of_dimension(dimension)) for dimension in dimensions]
    # Where the longest bar would have to end to be significant.
    null_ends = {
        dimension: shown[dimension][0].birth + length
        for dimension, length in enumerate(barcode.null_lengths)
        if shown[dimension] and length > 0
    }
    right = max([barcode.end, *(1.05 * end for end in null_ends.values())])
    for dimension, bars in enumerate(shown):
        pitch = 0.72 / max(len(bars), _MAX_BARS_SHOWN)
        for rank, bar in enumerate(bars):
            y = dimension + 0.06 + (rank + 0.5) * pitch
            colour = _COLOURS.get(bar.finding, _DISMISSED)
            axes.barh(y, min(bar.death, right) - bar.birth, 0.7 * pitch, bar.birth, color=colour)
        remark = _remark(bars, barcode.sources[dimension], barcode.restarts)
        remark = wrapped(remark, 1.2 * (width - 0.5))  # Its letters are smaller.
        axes.text(0.99 * right, dimension + 0.98, remark, size="small", ha="right", va="bottom")
        axes.axhline(dimension + 1, color="0.85", lw=0.8)
    for dimension, end in null_ends.items():
        axes.vlines(end, dimension, dimension + 0.45, _NULL, ":", lw=1.2)
    axes.set(xlim=(0, right), ylim=(len(shown), 0), xlabel="Scale")
    axes.set_yticks(np.add(dimensions, 0.5), FEATURES[: len(shown)], rotation=90, va="center")
    axes.tick_params("y", length=0, labelsize="small")
    axes.xaxis.set_major_locator(MaxNLocator(6))


def _worth_showing(bars: list[Bar]) -> list[Bar]:
    return [bar for rank, bar in enumerate(bars) if bar.significant or rank < _MAX_BARS_SHOWN]


def _remark(bars: list[Bar], source: str, restarts: int) -> str:
    """The source, the p-value, and why the longest bar was dismissed."""
    finite = [bar for bar in bars if math.isfinite(bar.death)]
    remarks = [source]
    if p_values := [bar.p_value for bar in finite if bar.significant and bar.p_value >= 0]:
        remarks.append("p < 0.001" if max(p_values) < 0.001 else f"p ≤ {max(p_values):.2g}")
    if finite and finite[0].finding not in _EVIDENT_FROM_LENGTH:
        remarks.append(f"longest: {finite[0].finding.value}")
    if finite and finite[0].restarts is not None:
        remarks.append(f"in {finite[0].restarts} of {restarts} restarts")
    return ", ".join(remarks)
