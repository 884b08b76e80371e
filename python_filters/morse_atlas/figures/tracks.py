"""The figure of tracks: their paths on the data, their course in time, and one's history."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.chains import EVENTS
from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.features.views import SeriesView, paths_in
from morse_atlas.core.tables import Columns, rows_with, take_rows
from morse_atlas.figures.domains import Domain, axis_names, limits, scale_of
from morse_atlas.figures.portraits import HIGHEST, LOWEST, RIDGE, VALLEY
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import add_legend, new_figure, styled, wrapped
from morse_atlas.figures.time_axis import label_time

_INKS = {"maximum": RIDGE, "minimum": VALLEY}
_EVENT_MARKERS = dict(zip(EVENTS, "o^>xvs", strict=True))
_MAX_EVENTS = 1000  # More would hide the tracks.
_MAX_MAP_HEIGHT, _CHART_HEIGHT, _HISTORY_HEIGHT = 4.5, 2.8, 1.7  # In inches.


@styled
def tracks_figure(
    tracks: Tracks,
    feature: int = -1,
    series: int = 0,
    with_paths: bool = True,
    *,
    size: FigureSettings = USUAL_SIZE,
) -> Figure:
    """Of one series: that of the picked feature if there is one, or else of this number."""
    if feature >= len(tracks.features["Feature"]):
        raise AtlasError(
            f"There is no feature {feature}; there are {len(tracks.features['Feature']):,}."
        )
    view, width = SeriesView.of(tracks, series, feature), size.width_or(9)
    shown = view.field(-1) if with_paths else None
    domain = Domain(shown[1]) if shown else None
    is_timed = len(view) > 1
    heights = {
        "paths": min((width - 1) / (domain.aspect if domain else 1.5), _MAX_MAP_HEIGHT) + 0.7
        if with_paths or not is_timed
        else 0,
        "chart": _CHART_HEIGHT * is_timed,
        "history": _HISTORY_HEIGHT * (is_timed and feature >= 0),
    }
    heights = {name: height for name, height in heights.items() if height}
    figure = new_figure(size, width, sum(heights.values()), tracks.summary)
    panels = figure.subplot_mosaic([[name] for name in heights], height_ratios=[*heights.values()])
    if "paths" in panels:
        _draw_paths(panels["paths"], view, feature, domain, shown and shown[0], width)
    if "chart" in panels:
        _draw_chart(panels["chart"], view, feature, width)
    if "history" in panels:
        _draw_history(panels["history"], view, feature, width)
    keys = {
        kind: Line2D([], [], color=ink)
        for kind, ink in _INKS.items()
        if kind in view.points["Kind"]
    }
    for event in EVENTS if len(view.events["Event"]) <= _MAX_EVENTS else ():
        if event in view.events["Event"]:
            keys[event.split()[0]] = Line2D(
                [], [], color="0.15", marker=_EVENT_MARKERS[event], ls="", ms=4, mfc="none"
            )
    if keys:
        add_legend(figure, size, [*keys.values()], [*keys])
    return figure


def _draw_lines(axes: Axes, points: Columns, x: np.ndarray, y: np.ndarray, feature: int) -> None:
    """Thicker where a feature is more persistent. The picked one is black."""
    lines, coordinates = paths_in(points), np.c_[x, y]
    strengths = np.array([points["Persistence"][rows].max() for rows in lines])
    widths = 0.5 + 1.3 * np.argsort(np.argsort(strengths)) / max(len(lines) - 1, 1)
    colours = [_INKS[points["Kind"][rows[0]]] for rows in lines]
    axes.add_collection(
        LineCollection(
            [coordinates[rows] for rows in lines],
            colors=colours,
            linewidths=widths,
            rasterized=len(x) > 50_000,
        )
    )
    for rows in (rows for rows in lines if points["Feature"][rows[0]] == feature):
        axes.plot(x[rows], y[rows], "k.-" if len(rows) == 1 else "k-", linewidth=2.5)
    axes.autoscale_view()


def _draw_paths(
    axes: Axes,
    view: SeriesView,
    feature: int,
    domain: Domain | None,
    field: np.ndarray | None,
    width: float,
) -> None:
    points, names = view.points, ["XYZ"[k] for k in (domain.plane if domain else (0, 1))]
    if domain and field is not None:
        flat = domain.flat(field)
        domain.draw(axes, flat, scale_of([LOWEST, HIGHEST], *limits(flat)))
        domain.finish(axes, width - 1)
    else:
        axes.set(xlabel="x", ylabel="y")
    x, y = (points.get(name, 0 * points["X"]) for name in names)
    _draw_lines(axes, points, x, y, feature)
    is_last = points["MemberId"] == view.members["MemberId"][-1]
    inks = [_INKS[kind] for kind in points["Kind"][is_last]]
    axes.scatter(x[is_last], y[is_last], 14, inks, edgecolors="w", linewidths=0.5, zorder=3)
    what = "Paths, on the last field" if len(view) > 1 else "Features"
    axes.set_title(wrapped(what + view.name, width - 1))


def _draw_chart(axes: Axes, view: SeriesView, feature: int, width: float) -> None:
    """Position along the axis on which the features spread most, against time."""
    points, events = view.points, view.events
    name = max(
        (axis for axis in "XYZ" if axis in points),
        key=lambda axis: points[axis].var() if len(points[axis]) else 0,
    )
    _draw_lines(axes, points, points["Time"], points[name], feature)
    if len(events["Event"]) <= _MAX_EVENTS:
        for event, marker in _EVENT_MARKERS.items():
            rows = events["Event"] == event
            axes.plot(
                events["Time"][rows],
                events[name][rows],
                marker,
                color="0.15",
                ms=3.5,
                mew=0.7,
                mfc="none",
            )
        joined = take_rows(events, events["Other"] >= 0)
        keys = [
            table[column] * 2**32 + table["MemberId"]
            for table, column in ((points, "Feature"), (joined, "Other"))
        ]
        hosts = rows_with(*keys) if len(keys[1]) else np.empty(0, int)
        ends = np.c_[joined["Time"], joined[name], joined["Time"], points[name][hosts]][hosts >= 0]
        axes.add_collection(LineCollection(ends.reshape(-1, 2, 2), colors="0.15", linewidths=0.7))
    axes.set(
        ylabel=axis_names(view.tracks.provenance.of("tracks")["is_spherical"])["XYZ".index(name)],
        title=wrapped("Features against time" + view.name, width - 1),
    )
    label_time(axes, view.members, width)


def _draw_history(axes: Axes, view: SeriesView, feature: int, width: float) -> None:
    own = take_rows(view.points, view.points["Feature"] == feature)
    axes.plot(own["Time"], own["Persistence"], ".-", color=_INKS[own["Kind"][0]], ms=3)
    axes.axhline(view.members["Threshold"][0], color="0.5", linestyle="--", linewidth=0.8)
    axes.set(
        ylabel="Persistence", ylim=(0, None), title=wrapped(view.tracks.history(feature), width - 1)
    )
    label_time(axes, view.members.take(np.isin(view.members["MemberId"], own["MemberId"])), width)
