"""Pictures of a map and of a threshold's curve."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from morse_atlas.core.maps.projection import Map
from morse_atlas.core.tables import Columns
from morse_atlas.figures.colours import (
    CATEGORIES,
    NO_VALUE,
    colouring,
    method_name,
    point_size,
    telling_column,
)

_STYLE = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
_QUICK_PNG = {"compress_level": 3}


def map_title(count: int, report: Mapping[str, Any]) -> str:
    title = f"{count:,} Morse complex{'es' * (count > 1)}, by {method_name(report['method'])}"
    trust = report.get("trustworthiness")
    return title if trust is None else f"{title} (trustworthiness {trust:.2f})"


def plot_map(path: Path, scatter: Map, behind: Map | None = None) -> None:
    map_figure(scatter, behind).savefig(path, pil_kwargs=_QUICK_PNG)


@rc_context(_STYLE)
def map_figure(scatter: Map, behind: Map | None = None) -> Figure:
    """`behind` is an earlier map that these members were placed in, drawn in grey."""
    figure = Figure((8, 6.5), dpi=150, layout="constrained")
    title = map_title(len(scatter.latents), scatter.provenance.of("map"))
    axes = figure.add_subplot(title=title, xlabel="X", ylabel="Y")
    axes.set_aspect("equal", "datalim")
    if behind:
        axes.scatter(*behind.positions.T[:2], point_size(len(behind.latents)), "0.85", linewidths=0)
    scale = colouring(scatter.columns, telling_column(scatter.columns))
    # Shuffled, so that no category lies on top of the others.
    order = np.random.default_rng(0).permutation(len(scatter.latents))
    (x, y), values = scatter.positions[order].T[:2], scatter.columns[scale.column][order]
    dots = {"s": 0.4 * point_size(len(x)) ** 2, "linewidths": 0}
    if scale.kind == "categorical":
        axes.scatter(x, y, c=np.array(scale.colours)[np.searchsorted(scale.values, values)], **dots)
        keys = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in scale.colours]
        names = [f"{value!s:.40}" for value in scale.values]
        figure.legend(keys, names, title=scale.column, loc="outside right center", frameon=False)
    else:
        ramp = LinearSegmentedColormap.from_list("", scale.colours).with_extremes(bad=NO_VALUE)
        low, high = scale.values
        drawn = axes.scatter(
            x, y, c=values, cmap=ramp, vmin=low, vmax=high, plotnonfinite=True, **dots
        )
        figure.colorbar(drawn, label=scale.column, shrink=0.6)
    return figure


@rc_context(_STYLE)
def plot_curve(path: Path, curve: Columns) -> None:
    figure = Figure((6, 4), dpi=120)
    axes = figure.add_axes((0.12, 0.14, 0.83, 0.76), xlabel="Threshold", ylabel="Pixels lit (%)")
    thresholds, chosen = curve["Threshold"], np.nanargmax(curve["Chosen"])
    # A plain axis of exponents: labels of a logarithmic one are typeset slowly, as formulas.
    exponents = np.log10(thresholds)
    axes.plot(exponents, 100 * curve["LitShare"], color=CATEGORIES[0])
    axes.plot(exponents, 100 * curve["Chosen"], "o", color=CATEGORIES[5])
    ticks = np.arange(np.ceil(exponents[0]), exponents[-1])
    axes.set_xticks(ticks, [f"{10**tick:g}" for tick in ticks])
    axes.set(title=f"Automatic threshold: {thresholds[chosen]:g}", ylim=(0, None))
    figure.savefig(path, pil_kwargs=_QUICK_PNG)
