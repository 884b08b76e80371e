"""The figure of a persistence curve."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from morse_atlas.core.parameters import AUTO
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.tables import Columns
from morse_atlas.figures.colours import CATEGORIES
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import new_figure, styled


@styled
def curve_figure(
    curve: Columns, provenance: Provenance, *, size: FigureSettings = USUAL_SIZE
) -> Figure:
    """How many persistence pairs outlast each threshold, with the thresholds in use marked.

    provenance: that of the arc images, which tells the thresholds' unit.
    """
    figure = new_figure(size, width := size.width_or(6), width / 1.6, "Persistence curve")
    is_relative = provenance.of("arcs")["threshold"] == AUTO
    unit = "share of the range" if is_relative else "in the field's units"
    axes = figure.add_subplot(xlabel=f"Persistence threshold ({unit})")
    axes.set(xscale="log", ylabel="Pairs kept, mean of a member")
    axes.plot(curve["Threshold"], curve["Pairs"], color=CATEGORIES[0])
    if len(used := curve["Threshold"][np.isfinite(curve["InUse"])]):
        low, high, colour = used.min(), used.max(), CATEGORIES[1]
        if low < high:
            label = f"In use: {low:.2g} to {high:.2g}"
            axes.axvspan(low, high, color=colour, alpha=0.25, linewidth=0, label=label)
        else:
            axes.axvline(low, color=colour, label=f"In use: {low:g}")
        axes.legend(loc="lower left")
    axes.set_ylim(0, max(1.5 * curve["Pairs"].max(), 2))
    axes.set_yscale("symlog", linthresh=1, linscale=0.4)
    # The usual labels of a logarithmic axis are formulas, which are typeset slowly.
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axis.set_minor_formatter(NullFormatter())
    return figure
