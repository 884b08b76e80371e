"""The figure of matches: all runs' paths with the mean paths, and which runs have each match."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from morse_atlas.core.features.tracks import positions_of
from morse_atlas.core.findings.lines import ellipses, spaced_rows
from morse_atlas.core.findings.matches import Matches
from morse_atlas.core.names import shortened
from morse_atlas.core.tables import take_rows
from morse_atlas.core.units import Units
from morse_atlas.figures.colours import CATEGORIES, category_colours
from morse_atlas.figures.domains import limits, scale_of
from morse_atlas.figures.ground import Ground
from morse_atlas.figures.marks import add_arrowhead, add_numbers, bundled, panels_of
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import add_legend, styled, wrapped

_OTHERS, _PALE = (0.45, 0.45, 0.45), [(0.86, 0.86, 0.86), (1, 1, 1)]
_MAX_MAP_HEIGHT, _ROW_HEIGHT, _COUNT_HEIGHT = 5.5, 0.165, 1.8  # In inches.
MOST_LISTED = 16


def main_matches(found: Matches, most: int = MOST_LISTED) -> np.ndarray:
    """Return the matches with the most persistence, summed over their runs and steps."""
    weights = np.bincount(found.points["Match"], found.points["Runs"] * found.points["Persistence"])
    return np.sort(np.argsort(-weights, kind="stable")[:most])


def match_colours(found: Matches, listed: np.ndarray) -> np.ndarray:
    """Return (match, 3): a colour for each listed match, and grey for the others."""
    colours = np.tile(_OTHERS, (len(found.matches["Match"]), 1))
    # The palette's last colour is a grey, and those past it are too bright for lines.
    palette = np.array([*CATEGORIES[:-1], *0.7 * np.array(category_colours(MOST_LISTED + 1)[12:])])
    colours[listed] = palette[: len(listed)]
    return colours


@styled
def matches_figure(found: Matches, *, size: FigureSettings = USUAL_SIZE) -> Figure:
    width = size.width_or(10)
    ground = Ground(found.geometry, found.paths, Units.of(found.provenance), is_close=True)
    listed = main_matches(found, MOST_LISTED if width >= 6 else MOST_LISTED // 2)
    colours, table_height = match_colours(found, listed), _ROW_HEIGHT * len(listed) + 1.1
    is_beside = ground.aspect < 1.4 and width >= 9
    inches = min(_MAX_MAP_HEIGHT * ground.aspect, 0.5 * width if is_beside else width - 0.8)
    height = inches / ground.aspect + 1
    if is_beside:
        height, room = max(height, table_height + _COUNT_HEIGHT), width - inches - 2.4
        rows = [(height, {"map": inches, "runs": room})]
    elif width >= 6:
        room = 0.6 * width - 1.4
        rows = [(height, {"map": 1}), (max(table_height, 2), {"runs": 3, "counts": 2})]
    else:
        room = width - 1.4
        rows = [(height, {"map": 1}), (table_height, {"runs": 1}), (_COUNT_HEIGHT, {"counts": 1})]
    figure, panels = panels_of(size, width, rows, found.summary, found.doubt)
    if is_beside:
        _split(panels, (table_height, _COUNT_HEIGHT))
    _draw_paths(panels["map"], found, ground, listed, colours)
    ground.finish(panels["map"], inches)
    backdrop = f", on their mean {'last ' * ('Time' in found.points)}field" * (
        found.backdrop is not None
    )
    title = f"All runs' {'paths' if 'Time' in found.points else 'features'}{backdrop}{ground.view}"
    panels["map"].set_title(wrapped(title, inches if is_beside else width - 0.9))
    _draw_runs(panels["runs"], found, listed, colours, room)
    _draw_counts(panels["counts"], found)
    is_timed = "Time" in found.points
    thin, thick = ({"lw": 0.6}, {"lw": 2.6}) if is_timed else ({"ms": 2.5}, {"ms": 6})
    plain = {"color": _OTHERS} | ({} if is_timed else {"marker": "o", "ls": "", "mew": 0})
    keys = {
        "one run": Line2D([], [], **plain, **thin),
        "mean, paler if fewer agree": Line2D([], [], **plain, **thick),
        "one standard deviation": Line2D(
            [], [], color=_OTHERS, marker="o", ms=9, mfc="none", ls=""
        ),
    }
    add_legend(figure, size, [*keys.values()], [*keys])
    return figure


def _split(panels: dict[str, Axes], heights: tuple[float, float]) -> None:
    """Make room for the counts below the table of runs."""
    whole: Any = panels["runs"]
    upper, lower = whole.get_subplotspec().subgridspec(2, 1, height_ratios=heights)
    whole.set_subplotspec(upper)
    panels["counts"] = whole.figure.add_subplot(lower)


def _draw_paths(
    axes: Axes, found: Matches, ground: Ground, listed: np.ndarray, colours: np.ndarray
) -> None:
    if found.backdrop is not None:
        ground.draw(axes, found.backdrop, scale_of(_PALE, *limits(found.backdrop)))
    paths, means = found.paths, found.points
    # The more lines there are, the paler are those of the matches that are not listed.
    pale = np.full(len(colours), np.clip(20 / len(found.features["Match"]) ** 0.5, 0.1, 1))
    pale[listed] = 1
    places, lines = ground.flat(positions_of(paths)), ground.lines(paths, "Feature")
    heads = [rows[0] for rows in lines]
    owners = paths["Match"][heads]
    inks = np.c_[colours, pale * np.clip(2 / len(found.runs) ** 0.5, 0.15, 0.6)][owners]
    is_heavy, is_dot = len(places) > 20_000, np.array([len(rows) == 1 for rows in lines])
    style = {"rasterized": is_heavy, "zorder": 2}
    looks = (
        np.where(np.isin(owners, listed), owners, -1) * len(found.runs) + paths["RunIndex"][heads]
    )
    firsts = np.unique(looks, return_index=True)[1]
    axes.add_collection(
        LineCollection(bundled(places, lines, looks), colors=inks[firsts], lw=0.5, **style)
    )
    dots = [rows[0] for rows in lines if len(rows) == 1]
    axes.scatter(*places[dots].T, 5, inks[is_dot], linewidths=0, **style)

    places, shared = ground.flat(positions_of(means)), take_rows(means, means["Runs"] > 1)
    strengths = np.c_[
        colours[shared["Match"]], pale[shared["Match"]] * (0.15 + 0.85 * shared["Share"])
    ]
    starts = np.concatenate([[], *(rows[:-1] for rows in ground.lines(shared, "Match"))]).astype(
        int
    )
    starts = starts[np.argsort(strengths[starts, 3], kind="stable")]
    pieces = places[means["Runs"] > 1][np.c_[starts, starts + 1]]
    widths = (0.7 + 1.9 * shared["Share"]) * np.where(np.isin(shared["Match"], listed), 1, 0.6)
    axes.add_collection(
        LineCollection(pieces, colors=strengths[starts], lw=widths[starts], **style)
    )

    own = take_rows(means, np.isin(means["Match"], listed) if "Time" in means else slice(None))
    own = take_rows(own, spaced_rows(own, ground.world))
    seen = (0, 1, 2) if ground.is_unrolled else ground.plane.tolist()
    rings = ground.flat(ellipses(own, ground.world, seen))
    is_whole = np.ptp(rings[..., 0], axis=1) < (180 if ground.is_unrolled else np.inf)
    edges = np.c_[colours[own["Match"]], 0.25 + 0.75 * own["Share"]][is_whole]
    axes.add_collection(
        PolyCollection(rings[is_whole], fc=edges * [1, 1, 1, 0.18], ec=edges, lw=0.9, zorder=3)
    )
    named = {}
    for match in listed:
        rows = np.flatnonzero(means["Match"] == match)
        rows = rows[2 * means["Runs"][rows] >= means["Runs"][rows].max()]
        named[match] = places[rows]
        add_arrowhead(
            axes,
            places[rows[ground.lines(take_rows(means, rows), "Match")[-1]]],
            colours[match],
            11,
        )
    add_numbers(axes, named, [*0.8 * colours[listed]])


def _draw_runs(
    axes: Axes, found: Matches, listed: np.ndarray, colours: np.ndarray, inches: float
) -> None:
    """Draw a row for each listed match, with a mark for each run that has it."""
    count, matches = len(found.runs), take_rows(found.matches, listed)
    cells = np.full((len(listed), count, 3), 0.95)
    for row, match in enumerate(listed):
        cells[row, found.paths["RunIndex"][found.paths["Match"] == match]] = colours[match]
    gaps = {"edgecolors": "w", "linewidth": 1.0} if count < 12 * inches else {"rasterized": True}
    axes.pcolormesh(np.arange(count + 1) - 0.5, np.arange(len(listed) + 1) - 0.5, cells, **gaps)
    rows = range(len(listed))
    axes.set_yticks(rows, [f"{m} ({k[:3]})" for m, k in zip(listed, matches["Kind"], strict=True)])
    names = shortened(found.runs, 14)
    stride = int(np.ceil(count * (0.085 * max(map(len, names)) + 0.1) / max(inches, 0.5)))
    axes.set_xticks(range(0, count, stride), names[::stride])
    axes.set(xlabel="Run", ylabel="Match", ylim=(len(listed) - 0.5, -0.5))
    shares = axes.secondary_yaxis("right")
    shares.set_yticks(rows, [f"{runs:,} of {count:,}" for runs in matches["Runs"]])
    for part in axes, shares:
        part.spines[:].set_visible(False)
        part.tick_params(length=0, labelsize="small")
    total = len(colours)
    which = (
        "each match"
        if len(listed) == total
        else f"the {len(listed)} strongest of {total:,} matches"
    )
    axes.set_title(wrapped(f"The runs that have {which}", inches + 0.8))


def _draw_counts(axes: Axes, found: Matches) -> None:
    counts = np.bincount(found.matches["Runs"], minlength=len(found.runs) + 1)[1:]
    axes.bar(np.arange(len(counts)) + 1, counts, 0.85 if len(counts) < 50 else 1, color="0.55")
    axes.set(xlabel="Runs that have a match", ylabel="Matches")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
