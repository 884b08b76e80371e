"""The picture of a barcode."""

import math

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from morse_atlas.core.clouds.barcode import FEATURES, Bar, Barcode, Barcodes, Finding
from morse_atlas.core.clouds.settings import PICTURE_HEIGHT, PICTURE_WIDTH

_STYLE = {"text.parse_math": False, "font.size": 10.5}
_DPI = 200
_LONGEST_SHOWN = 12  # Of each dimension, beside every significant bar.
_SIGNIFICANT, _DISMISSED, _NULL = "#d55e00", "#8c96a0", "#222222"


@rc_context(_STYLE)
def picture_of(barcodes: Barcodes) -> np.ndarray:
    """RGB rows from the top, with a panel for each group."""
    across = math.ceil(math.sqrt(len(barcodes.groups)))
    down = math.ceil(len(barcodes.groups) / across)
    dpi = _DPI / (1 if across == 1 else 0.75 * across)
    # Half a pixel more, since the canvas rounds its size down.
    figure = Figure(((PICTURE_WIDTH + 0.5) / dpi, (PICTURE_HEIGHT + 0.5) / dpi), dpi)
    figure.set_layout_engine("constrained")
    for place, (value, barcode) in enumerate(barcodes.groups.items(), 1):
        prefix = f"{barcodes.group_by} {value}: " if barcodes.group_by else ""
        _draw(figure.add_subplot(down, across, place, title=prefix + barcode.summary()), barcode)
    if any(barcode.null_runs for barcode in barcodes.groups.values()):
        _add_legend(figure)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[:PICTURE_HEIGHT, :PICTURE_WIDTH, :3]


def _draw(axes: Axes, barcode: Barcode) -> None:
    dimensions = range(barcode.max_dimension + 1)
    shown = [_worth_showing(barcode.of_dimension(dimension)) for dimension in dimensions]
    null_ends = [
        (bars[0].birth if bars else 0) + length
        for bars, length in zip(shown, barcode.null_lengths, strict=False)
    ]
    right = max([barcode.end, *(1.05 * end for end in null_ends)])
    for dimension, bars in enumerate(shown):
        pitch = 0.84 / max(len(bars), _LONGEST_SHOWN)
        for rank, bar in enumerate(bars):
            y = dimension + 0.08 + (rank + 0.5) * pitch
            colour = _SIGNIFICANT if bar.significant else _DISMISSED
            axes.barh(y, min(bar.death, right) - bar.birth, 0.7 * pitch, bar.birth, color=colour)
        remark = _remark(bars, barcode.restarts)
        axes.text(0.99 * right, dimension + 0.96, remark, size="small", ha="right", va="bottom")
        if barcode.null_runs and bars:
            # Where the longest bar would end, were it as long as the longest of hole-free data.
            axes.vlines(null_ends[dimension], dimension, dimension + 0.45, _NULL, ":", lw=1.2)
        axes.axhline(dimension + 1, color="0.85", lw=0.8)
    axes.set(xlim=(0, right), ylim=(len(shown), 0), xlabel="Scale")
    axes.set_yticks(np.add(dimensions, 0.5), FEATURES[: len(shown)], rotation=90, va="center")
    axes.tick_params("y", length=0, labelsize="small")
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.spines[["top", "right"]].set_visible(False)


def _worth_showing(bars: list[Bar]) -> list[Bar]:
    return [bar for rank, bar in enumerate(bars) if bar.significant or rank < _LONGEST_SHOWN]


def _remark(bars: list[Bar], restarts: int) -> str:
    """What the length of the longest finite bar does not tell."""
    bar = next((bar for bar in bars if math.isfinite(bar.death)), None)
    remarks = []
    if bar and bar.finding in (Finding.NO_GAP, Finding.SPANS_A_GAP, Finding.AMONG_STRAYS):
        remarks.append(bar.finding.value)
    if bar and bar.restarts is not None:
        remarks.append(f"in {bar.restarts} of {restarts} restarts")
    return "longest: " + ", ".join(remarks) if remarks else ""


def _add_legend(figure: Figure) -> None:
    keys = [
        Line2D([], [], color=_SIGNIFICANT, lw=4, label="significant"),
        Line2D([], [], color=_DISMISSED, lw=4, label="not significant"),
        Line2D([], [], color=_NULL, ls=":", lw=1.2, label="reach of hole-free data"),
    ]
    # Room is made by hand, since Debian's ParaView has a Matplotlib that cannot do it.
    figure.legend(handles=keys, loc="lower center", ncols=3, frameon=False, fontsize="small")
    figure.set_layout_engine("constrained", rect=(0, 0.09, 1, 0.91))
