"""The figure of groups: their map, their distances, and their clusters' separation."""

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morse_atlas.core.analysis.groups import Groups
from morse_atlas.core.names import shortened
from morse_atlas.figures.colours import CATEGORIES, colouring
from morse_atlas.figures.maps import draw_points
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import new_figure, styled, wrapped
from morse_atlas.figures.time_axis import label_time

_MAX_NAMED = 30
_MAX_MARKED = 60
_MIN_PANEL = 3  # In inches.
_LETTERS_AN_INCH, _LABELS_AN_INCH = 4, 2.5


@styled
def groups_figure(groups: Groups, *, size: FigureSettings = USUAL_SIZE) -> Figure:
    width, count = size.width_or(9), groups.columns["Cluster"].max() + 1
    across = 2 if width >= 2 * _MIN_PANEL else 1
    side = width / across
    heights = [0.85 * side * (2 // across), *[min(0.6 * width, 2.5)] * bool(groups.separation)]
    title = f"{len(groups):,} groups by {groups.by}: {count if count > 1 else 'no'} clusters"
    figure = new_figure(size, width, sum(heights), title)
    rows = figure.add_gridspec(len(heights), height_ratios=heights)
    first, second = rows[0].subgridspec(2 // across, across).subplots()
    names = shortened(groups.columns[groups.by], int(_LETTERS_AN_INCH * side))
    _draw_map(first, groups, names, size, side)
    _draw_distances(second, groups, names, side)
    if groups.separation:
        _draw_separation(figure.add_subplot(rows[1]), groups, width)
    return figure


def _draw_map(
    axes: Axes, groups: Groups, names: list[str], size: FigureSettings, side: float
) -> None:
    squares = np.sum(groups.vectors**2, axis=0)
    shares = squares / (squares.sum() or 1)
    axes.set(xlabel=f"X ({shares[0]:.0%} of the variance)", ylabel=f"Y ({shares[1]:.0%})")
    axes.set_aspect("equal", "datalim")
    axes.margins(0.15)
    scale = colouring(groups.columns, "Cluster")
    draw_points(axes, groups.positions, groups.columns["Cluster"], scale, size)
    _name_points(axes, groups.positions, names, side)


def _name_points(axes: Axes, positions: np.ndarray, names: list[str], side: float) -> None:
    """Each name takes the first free place around its point, or is left out."""
    points = 0.85 * rcParams["font.size"]
    # In points, for the least share of the panel that the data may fill.
    places = positions / (np.ptp(positions, axis=0).max() or 1) * 0.33 * side * 72
    centres, halves = places, np.full(places.shape, 1.0)  # Names keep off the points too.
    for name, position, place in zip(names[:_MAX_NAMED], positions, places, strict=False):
        half = np.array([0.35 * len(name) + 0.1, 0.65]) * points
        # Towards the middle, so that a long name stays within the panel.
        inward = 1 if 2 * place[0] < places[:, 0].min() + places[:, 0].max() else -1
        along = inward * max(half[0] - points, 0)
        aside, above = inward * (half[0] + 3), half[1] + 3
        offsets = [(along, above), (along, -above), (aside, 0), (aside, above), (aside, -above)]
        for offset in offsets + [(-aside, 0)] * (not along):
            if np.all((np.abs(centres - place - offset) > halves + half).any(axis=1)):
                centres, halves = np.vstack([centres, place + offset]), np.vstack([halves, half])
                style = {"textcoords": "offset points", "ha": "center", "va": "center"}
                axes.annotate(name, position, offset, size=points, in_layout=False, **style)
                break


def _draw_distances(axes: Axes, groups: Groups, names: list[str], side: float) -> None:
    order = np.argsort(groups.columns["Cluster"], kind="stable")
    drawn = axes.imshow(
        groups.distances[np.ix_(order, order)],
        "viridis",
        vmin=0,
        interpolation="nearest",
        aspect="auto",
    )
    axes.figure.colorbar(drawn, ax=axes, label="Latent distance", shrink=0.8)
    axes.set(title="Distances, by cluster")
    ticks = np.arange(0, len(order), -(-len(order) // int(_LABELS_AN_INCH * side)))
    labels = [names[row] for row in order[ticks]]
    axes.set_xticks(ticks, labels, rotation=90 * (max(map(len, labels)) > 1))
    axes.set_yticks(ticks, labels)


def _draw_separation(axes: Axes, groups: Groups, width: float) -> None:
    (name, along), table = next(iter(groups.separation.items())), groups.separation
    has_clusters = groups.columns["Cluster"].any()
    curves = (
        {"Between": "between clusters", "Within": "within clusters"}
        if has_clusters
        else {"Within": "between groups"}
    )
    marker = "o" if len(along) <= _MAX_MARKED else ""
    for (column, label), colour in zip(curves.items(), (CATEGORIES[5], "0.35"), strict=False):
        axes.plot(along, table[column], color=colour, marker=marker, markersize=4, label=label)
    axes.set(
        title=wrapped(groups.parting, width - 1),
        xlabel=name,
        ylabel="Mean latent distance",
        ylim=(0, None),
    )
    if name == "Time":
        label_time(axes, groups.made_from.columns, width)
    axes.legend(loc="best")
