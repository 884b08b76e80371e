"""The figure of tracks: their paths on the data, their course in time, and one's history."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.features.tracks import EVENTS, Tracks, positions_of
from morse_atlas.core.features.views import SeriesView, paths_in
from morse_atlas.core.findings.maps import DensityMaps, observed_times
from morse_atlas.core.members import MemberTable
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.reporting import muted
from morse_atlas.core.tables import Columns, is_text, rows_with, take_rows
from morse_atlas.core.time.series import series_of
from morse_atlas.core.units import Units, with_unit
from morse_atlas.figures.domains import limits, scale_of
from morse_atlas.figures.ground import Ground, add_scale
from morse_atlas.figures.marks import add_arrowhead, add_numbers, bundled, panels_of
from morse_atlas.figures.portraits import RIDGE, VALLEY
from morse_atlas.figures.rates import Readable
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import add_legend, styled, wrapped
from morse_atlas.figures.time_axis import label_time

TIME_PANELS = "chart", "history"  # The labels of the axes whose x is the time.

_INKS = {"maximum": RIDGE, "minimum": VALLEY}
_EVENT_MARKERS = dict(zip(EVENTS, "o^>xvs", strict=True))
_GREYS = [(0.6, 0.6, 0.6), (1, 1, 1)]
_MAX_MAP_HEIGHT, _CHART_HEIGHT, _HISTORY_HEIGHT = 4.5, 3, 1.9  # In inches.
_TRACKS_AN_INCH = 2.7  # Of the figure's width.
_MAX_NUMBERED, _MAX_DENSITY_SAMPLES, _BUNDLES = 30, 2**21, 997


@dataclass(frozen=True, eq=False)
class _Shown:
    """The points of the tracks that stand out and of the rest, and the former's members.

    features: the numbers of the former, from the strongest on. which: what a title calls them.
    """

    tracks: Tracks
    members: MemberTable
    features: np.ndarray
    points: Columns
    rest: Columns
    which: str

    @classmethod
    def of(cls, tracks: Tracks, feature: int, series: int, most: int) -> "_Shown":
        view = SeriesView.of(tracks, series, feature)
        numbers, own = np.unique(view.points["Feature"], return_inverse=True)
        sums = np.bincount(own, view.points["Persistence"])
        chosen = numbers[np.argsort(np.where(numbers == feature, -np.inf, -sums), kind="stable")]
        which = (
            f"{len(chosen):,} {'track' if len(view) > 1 else 'feature'}{'s' * (len(chosen) != 1)}"
        )
        if len(chosen) > 1.5 * most:  # A few more than the most are better drawn than left grey.
            chosen, which = chosen[:most], f"The {most} strongest of {which}"
        is_chosen = np.isin(tracks.points["Feature"], chosen)
        points, rest = (take_rows(tracks.points, mask) for mask in (is_chosen, ~is_chosen))
        return cls(tracks, view.members, chosen, points, rest, which + view.name)

    @property
    def events(self) -> Columns:
        return take_rows(self.tracks.events, np.isin(self.tracks.events["Feature"], self.features))

    @property
    def others(self) -> str:
        """What a title calls the rest."""
        count = len(np.unique(self.rest["Feature"]))
        is_wider = len(self.members["MemberId"]) < len(self.tracks.columns["MemberId"])
        return f"the {count:,} other{'s' * (count > 1)}{' of the whole data' * is_wider}"


@styled
def tracks_figure(
    tracks: Tracks,
    feature: int = -1,
    series: int = 0,
    with_paths: bool = True,
    column: str = "Persistence",
    *,
    size: FigureSettings = USUAL_SIZE,
) -> Figure:
    """Draw the tracks with the most persistence, summed over their steps, over all the others.

    feature: one to pick out, with its history in `column`, any numbers of the points.
    series: the run, level or crop whose tracks stand out, unless a feature of another is picked.
    """
    if feature >= 0 and feature not in tracks.features["Feature"]:
        raise AtlasError(f"There is no feature {feature} among these tracks.")
    numeric = [name for name, values in tracks.points.items() if not is_text(values)]
    if column not in numeric:
        raise AtlasError(f"There is no history of {column!r}. Choose from {listing(numeric, 40)}.")
    width = size.width_or(9)
    shown = _Shown.of(tracks, feature, series, min(round(_TRACKS_AN_INCH * width), _MAX_NUMBERED))
    ground = Ground(
        tracks.geometry, tracks.points, Units.of(tracks.provenance), bool(len(shown.rest["X"]))
    )
    inches, is_timed = (
        min(width - 1.2, _MAX_MAP_HEIGHT * ground.aspect),
        bool(series_of(shown.members)),
    )
    heights = {
        "paths": (inches / ground.aspect + 1) * (with_paths or not is_timed),
        "chart": min(_CHART_HEIGHT, 0.7 * width) * is_timed,
        "history": _HISTORY_HEIGHT * (is_timed and feature >= 0),
    }
    rows = [(height, {name: 1.0}) for name, height in heights.items() if height]
    if heights["paths"] and is_timed and inches < width / 2.4:
        rows[:2] = [(heights["paths"], {"paths": inches, "chart": width - inches - 2})]
    figure, panels = panels_of(size, width, rows, tracks.summary, tracks.doubt)
    room = width - inches - 1.6 if len(rows[0][1]) > 1 else width - 1
    if "paths" in panels:
        title = _draw_paths(panels["paths"], shown, feature, ground, inches)
        panels["paths"].set_title(wrapped(title, inches + 0.5 if len(rows[0][1]) > 1 else room))
    if "chart" in panels:
        _draw_chart(panels["chart"], shown, feature, ground, room, "paths" not in panels)
    if "history" in panels:
        _draw_history(panels["history"], shown, feature, column, width - 1)
    keys = {k: Line2D([], [], color=ink) for k, ink in _INKS.items() if k in shown.points["Kind"]}
    marked = shown.events["Event"] if "chart" in panels else ()
    for event in (event for event in EVENTS if event in marked):
        style = {"marker": _EVENT_MARKERS[event], "ls": "", "ms": 4, "mfc": "none"}
        keys[event.split()[0]] = Line2D([], [], color="0.15", **style)
    if keys:
        add_legend(figure, size, [*keys.values()], [*keys])
    return figure


def _draw_strongest(
    axes: Axes, shown: _Shown, places: np.ndarray, lines: list[np.ndarray], feature: int
) -> dict[int, np.ndarray]:
    """Draw and number them, thicker the stronger they are. Return each one's last piece."""
    points = shown.points
    firsts = np.array([rows[0] for rows in lines], int)
    owners = points["Feature"][firsts]
    inks = {n: _INKS[kind] for n, kind in zip(owners, points["Kind"][firsts], strict=True)}
    inks |= {feature: (0, 0, 0)}
    ranks = rows_with(shown.features, owners) if len(lines) else owners
    widths = np.where(owners == feature, 2.8, 1.9 - 1.1 * ranks / max(len(shown.features), 1))
    pieces = [places[rows] for rows in lines]
    axes.add_collection(
        LineCollection(pieces, colors=[*map(inks.get, owners)], lw=widths, zorder=3)
    )
    whole = {number: places[points["Feature"] == number] for number in shown.features}
    add_numbers(axes, whole, [0.75 * np.array(inks[number]) for number in whole])
    return dict(zip(owners, pieces, strict=True))


def _draw_faintly(axes: Axes, places: np.ndarray, lines: list[np.ndarray]) -> None:
    """Draw so many lines so faintly that together they show their density."""
    style = {"color": "0.62", "alpha": np.clip(60 / max(len(lines), 1) ** 0.75, 0.02, 1)}
    style["rasterized"] = len(places) > 5000
    axes.add_collection(
        LineCollection(bundled(places, lines, np.arange(len(lines)) % _BUNDLES), lw=0.5, **style)
    )
    axes.plot(*places[[rows[0] for rows in lines if len(rows) == 1]].T, ".", ms=2, mew=0, **style)


def _density_of_the_rest(shown: _Shown) -> tuple[np.ndarray, str] | None:
    """Return it with its unit, or None where lines serve better or no one density is defined."""
    tracks, geometry = shown.tracks, shown.tracks.geometry
    if not geometry or geometry.z is not None or np.prod(geometry.shape) > _MAX_DENSITY_SAMPLES:
        return None
    try:
        with muted():
            maps = DensityMaps(replace(tracks, points=shown.rest), geometry, AUTO)
        counts = next(maps.counts(0 * tracks.columns["MemberId"], 1, False))["density"]
    except AtlasError:
        return None
    spans = observed_times(tracks.columns)
    density = counts / (spans.sum() or len(spans))
    readable = Readable.of(Units.of(tracks.provenance), spans.sum() / 3)
    factor, unit = readable.density(np.nanmax(density), 2, "time" if spans.any() else "member")
    return factor * density, unit


def _draw_paths(axes: Axes, shown: _Shown, feature: int, ground: Ground, inches: float) -> str:
    """Draw the map, and return its title."""
    tracks, rest, under = shown.tracks, shown.rest, ""
    if len(rest["X"]) and (found := _density_of_the_rest(shown)):
        ground.draw(axes, found[0], scale := scale_of(_GREYS[::-1], 0, np.nanmax(found[0])))
        add_scale(axes, scale, inches, inches / ground.aspect)
        under = f", over {shown.others}, counted {found[1]}"
    elif len(rest["X"]):
        _draw_faintly(axes, ground.flat(positions_of(rest)), ground.lines(rest, "Feature"))
        under = f", over {shown.others}"
    elif tracks.made_from is not None:
        field, own = tracks.field(shown.members["MemberId"][-1])
        Ground(own, shown.points, Units()).draw(axes, field, scale_of(_GREYS, *limits(field)))
        under = ", on the last field" if series_of(shown.members) else ""
    places, lines = ground.flat(positions_of(shown.points)), ground.lines(shown.points, "Feature")
    kinds = dict(zip(shown.points["Feature"], shown.points["Kind"], strict=True))
    for number, piece in _draw_strongest(axes, shown, places, lines, feature).items():
        add_arrowhead(axes, piece, "k" if number == feature else _INKS[kinds[number]])
    ground.finish(axes, inches)
    return shown.which + under + ground.view


def _draw_chart(
    axes: Axes, shown: _Shown, feature: int, ground: Ground, inches: float, is_alone: bool
) -> None:
    """Draw the place along the axis on which the features move most, against time."""
    points, rest = shown.points, shown.rest
    lines = paths_in(points)
    travels = sum((np.ptp(positions_of(take_rows(points, r)), axis=0) for r in lines), np.zeros(3))
    name = "XYZ"[axis := int(travels.argmax())]
    _draw_faintly(axes, np.c_[rest["Time"], rest[name]], paths_in(rest))
    _draw_strongest(axes, shown, np.c_[points["Time"], points[name]], lines, feature)
    events, features = shown.events, shown.tracks.features
    if len(events["Event"]):  # An end is dated to the step after, but belongs on its line.
        rows = rows_with(features["Feature"], events["Feature"])
        events["Time"] = np.minimum(events["Time"], features["Death"][rows])
    for event, marker in _EVENT_MARKERS.items():
        own = take_rows(events, events["Event"] == event)
        axes.plot(
            own["Time"], own[name], marker, color="0.15", ms=3.5, mew=0.7, mfc="none", zorder=4
        )
    joined = take_rows(events, np.isin(events["Other"], shown.features))
    if len(joined["Other"]):
        keys = (t[c] * 2**32 + t["MemberId"] for t, c in ((points, "Feature"), (joined, "Other")))
        hosts = rows_with(*keys)
        ends = np.c_[joined["Time"], joined[name], joined["Time"], points[name][hosts]][hosts >= 0]
        ends = ends[np.abs(ends[:, 1] - ends[:, 3]) < np.ptp(points[name]) / 2]  # Not over a seam.
        axes.add_collection(LineCollection(ends.reshape(-1, 2, 2), colors="0.15", linewidths=0.7))
    axes.autoscale_view()
    axes.ticklabel_format(axis="y", useOffset=False, scilimits=(-5, 8))
    count, total = len(events["Event"]), len(shown.tracks.events["Event"])
    title = f"{shown.which}, over {shown.others}" if len(rest["X"]) else shown.which
    title = title if is_alone else "The same against time"
    title += f". Marked are their {count:,} of the {total:,} events." * (count < total)
    label = "xyz"[axis] if ground.is_unrolled else ground.names[axis]
    axes.set(ylabel=label, title=wrapped(title, inches))
    _label_time(axes, shown.tracks, shown.tracks.columns, inches)


def _draw_history(axes: Axes, shown: _Shown, feature: int, column: str, inches: float) -> None:
    own = take_rows(shown.points, shown.points["Feature"] == feature)
    members = shown.members.take(np.isin(shown.members["MemberId"], own["MemberId"]))
    axes.plot(own["Time"], own[column], ".-", color=_INKS[own["Kind"][0]], ms=3)
    if column == "Persistence":
        axes.axhline(members["Threshold"][0], color="0.5", linestyle="--", linewidth=0.8)
        axes.set_ylim(0, None)
    label = with_unit(column, shown.tracks.units.get(column))
    axes.set(ylabel=wrapped(label, 1.2), title=wrapped(shown.tracks.history(feature), inches))
    axes.yaxis.set_major_formatter("{x:g}")
    _label_time(axes, shown.tracks, members, inches)


def _label_time(axes: Axes, tracks: Tracks, members: Columns, inches: float) -> None:
    label_time(axes, members, inches)
    if "Date" not in members:
        axes.set_xlabel(with_unit("Time", tracks.units.get("Time")))
