"""The figure of a time analysis: change, drift, the lag curve, and the key frames as pictures."""

import math

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from morse_atlas.core.analysis.time_series import TimeAnalysis
from morse_atlas.core.members import PLACE, MemberTable
from morse_atlas.core.names import shortened
from morse_atlas.core.units import Units
from morse_atlas.figures.colours import CATEGORIES, varies
from morse_atlas.figures.members import portraits_of
from morse_atlas.figures.portraits import Portrait
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import add_legend, new_figure, styled, wrapped
from morse_atlas.figures.time_axis import label_time

_CURVE_HEIGHT, _MIN_FRAME, _MAX_FRAME_HEIGHT = 1.5, 1.6, 1.2  # In inches.
_FRAME_SIDE = 200  # In pixels.
_CAPTION_LINES = 4


@styled
def time_figure(found: TimeAnalysis, *, size: FigureSettings = USUAL_SIZE) -> Figure:
    width, count = size.width_or(9), len(found.periods["Track"])
    keys = found.key_frames.take(np.isin(found.key_frames["MemberId"], found.pictured))
    arcs = None if found.made_from is None else found.made_from.arcs
    portraits = portraits_of(arcs, keys["MemberId"]) if arcs else []
    heights = [3 * _CURVE_HEIGHT]
    if portraits:
        across = min(
            max(int(width / max(_MIN_FRAME, 0.5 * portraits[0].shown_aspect)), 1), len(portraits)
        )
        across = math.ceil(len(portraits) / (down := math.ceil(len(portraits) / across)))
        captions = [_caption(keys, row, width / across - 0.1) for row in range(len(portraits))]
        lines = max(len(caption.splitlines()) for caption in captions)
        picture = min(width / across / portraits[0].shown_aspect, _MAX_FRAME_HEIGHT)
        heights.append(down * (picture + (lines + 1) * rcParams["font.size"] / 66) + 0.25)
    figure = new_figure(size, width, sum(heights), found.summary)
    parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    shown = np.unique(np.linspace(0, count - 1, len(CATEGORIES)).round().astype(int))
    _draw_curves(parts[0], found, shown, width)
    names, title = _series_names(found, shown)
    if portraits:
        parts[1].suptitle(
            "Key frames" + f" of {shortened([f'{title} {names[0]}'], 40)[0]}" * (count > 1),
            size="medium",
        )
        draw_frames(parts[1], portraits, captions, down, across)
    if count > 1:
        handles = [Line2D([], [], color=colour) for colour in CATEGORIES[: len(shown)]]
        add_legend(
            figure,
            size,
            handles,
            names,
            title + f" ({len(shown)} of {count:,})" * (len(shown) < count),
        )
    return figure


def _draw_curves(part: SubFigure, found: TimeAnalysis, shown: np.ndarray, width: float) -> None:
    change, drift, lags = part.subplots(3)
    for number, colour in zip(shown, CATEGORIES, strict=False):
        course = found.columns.take(found.columns["Track"] == number)
        line, keys = {"color": colour, "linewidth": 1.2}, course.take(course["KeyFrame"] == 1)
        change.plot(course["Time"], course["Change"], **line)
        drift.plot(course["Time"], course["Drift"], **line)
        drift.plot(keys["Time"], keys["Drift"], "o", color=colour, markersize=4, clip_on=False)
        rows = found.lags["Track"] == number
        lags.plot(found.lags["Lag"][rows], found.lags["Distance"][rows], **line)
        if np.isfinite(period := found.periods["PeriodTime"][number]):
            lags.axvline(period, color=colour, linewidth=1, linestyle="--")
    change.set(title="Change per step", xlim=drift.get_xlim())
    drift.set(title="Drift from the first step, with the key frames")
    lags.set(
        title="Lag curve", xlabel=f"Lag ({Units.of(found.provenance).time or 'units of Time'})"
    )
    for axes in change, drift:
        label_time(axes, found.columns, width, is_labelled=axes is drift)
    for axes in change, drift, lags:
        axes.set(ylabel="Distance", ylim=(0, None))


def _caption(keys: MemberTable, row: int, inches: float) -> str:
    when = keys["Date"][row] if "Date" in keys else f"Time {keys['Time'][row]:.6g}"
    events = (keys["Events"][row] or "no event" * bool(row)) if "Events" in keys else ""
    lines = wrapped(events, inches / 0.8).splitlines()
    return "\n".join([when, *lines[:_CAPTION_LINES]]) + " …" * (len(lines) > _CAPTION_LINES)


def draw_frames(
    part: SubFigure, portraits: list[Portrait], captions: list[str], down: int, across: int
) -> None:
    for place, (portrait, caption) in enumerate(zip(portraits, captions, strict=True), 1):
        axes = part.add_subplot(down, across, place, xticks=[], yticks=[], anchor="S")
        axes.imshow(portrait.over_field(_FRAME_SIDE), origin="lower")
        axes.set_xlabel(caption, size=0.8 * rcParams["font.size"], labelpad=2)
        axes.spines[:].set_visible(False)


def _series_names(found: TimeAnalysis, shown: np.ndarray) -> tuple[list[str], str]:
    """What tells some series apart, and the names of those columns."""
    table = found.periods
    places = [name for name in found.columns.named(*PLACE) if name in table and varies(table[name])]
    places = [
        n for n in places if "Crop" not in places or n not in ("CropX", "CropY", "CropZ")
    ] or ["Track"]
    parts = (shortened(table[name][shown], 24) for name in places)
    return [*map(" · ".join, zip(*parts, strict=True))], " · ".join(places)
