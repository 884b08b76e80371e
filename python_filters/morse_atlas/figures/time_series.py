"""The figure of a time analysis: change, drift with the key frames, and the lag curve."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from morse_atlas.core.analysis.time_series import TimeAnalysis, time_unit
from morse_atlas.core.members import PLACE
from morse_atlas.core.tables import Columns
from morse_atlas.figures.colours import CATEGORIES, date_ticks, varies
from morse_atlas.figures.style import styled

_DATE_TICKS = 6


def label_time(axes: Axes, columns: Columns) -> None:
    """Name the x axis, and mark it with dates if the members have them."""
    ticks = date_ticks(columns, _DATE_TICKS)
    axes.set_xlabel("Date" if ticks else "Time")
    if ticks:
        axes.set_xticks([*ticks], [*ticks.values()])


@styled
def time_figure(found: TimeAnalysis) -> Figure:
    figure = Figure((9, 6.75), dpi=150, layout="constrained")
    change, drift, lags = figure.subplots(3)
    count = len(found.periods["Track"])
    shown = np.unique(np.linspace(0, count - 1, len(CATEGORIES)).round().astype(int))
    for track, colour in zip(shown, CATEGORIES, strict=False):
        course = found.columns.take(found.columns["Track"] == track)
        line, keys = {"color": colour, "linewidth": 1.2}, course.take(course["KeyFrame"] == 1)
        change.plot(course["Time"], course["Change"], **line)
        drift.plot(course["Time"], course["Drift"], **line)
        drift.plot(keys["Time"], keys["Drift"], "o", color=colour, markersize=4, clip_on=False)
        rows = found.lags["Track"] == track
        lags.plot(found.lags["Lag"][rows], found.lags["Distance"][rows], **line)
        if np.isfinite(period := found.periods["PeriodTime"][track]):
            lags.axvline(period, color=colour, linewidth=1, linestyle="--")
    change.set(title="Change per step")
    drift.set(title="Distance from the first step. Dots are key frames.")
    lags.set(title=found.summary, xlabel=f"Lag ({time_unit(found.provenance) or 'units of Time'})")
    drift.sharex(change)
    for axes in change, drift:
        label_time(axes, found.columns)
    for axes in change, drift, lags:
        axes.set(ylabel="Latent distance", ylim=(0, None))
    if count > 1:
        _add_legend(drift, found, shown)
    return figure


def _add_legend(axes: Axes, found: TimeAnalysis, shown: np.ndarray) -> None:
    table, count = found.periods, len(found.periods["Track"])
    places = [
        name
        for name in found.made_from.columns.named(*PLACE)
        if name in table and varies(table[name])
    ]
    places = [
        name for name in places if "Crop" not in places or name not in ("CropX", "CropY")
    ] or ["Track"]
    names = [", ".join(f"{table[name][track]!s:.24}" for name in places) for track in shown]
    keys = [Line2D([], [], color=colour) for colour in CATEGORIES[: len(shown)]]
    title = ", ".join(places) + f"\n({len(shown)} of {count:,})" * (len(shown) < count)
    # A leading space, since Matplotlib leaves out a label that starts with an underscore.
    axes.figure.legend(
        keys, [f" {name}" for name in names], title=title, loc="outside right center"
    )
