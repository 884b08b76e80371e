"""The figure of groups: their map, their distances, and their clusters' separation."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morse_atlas.core.analysis.groups import Groups
from morse_atlas.figures.colours import CATEGORIES, colouring
from morse_atlas.figures.maps import draw_points
from morse_atlas.figures.style import styled
from morse_atlas.figures.time_series import label_time

_MOST_NAMED = 30
_MOST_MARKED = 60
_LONGEST_NAME = 24


@styled
def groups_figure(groups: Groups) -> Figure:
    figure = Figure((9, 6.75 if groups.separation else 4.2), dpi=150, layout="constrained")
    top, bottom = (
        figure.subfigures(2, height_ratios=[3, 2]) if groups.separation else (figure, None)
    )
    left, right = top.subplots(1, 2)
    count = groups.columns["Cluster"].max() + 1
    clusters = f"{count} clusters" if count > 1 else "no clusters"
    figure.suptitle(f"{len(groups):,} groups by {groups.by}: {clusters}")
    names = [f"{name:.{_LONGEST_NAME}}" for name in groups.columns[groups.by].astype(str)]
    _draw_map(left, groups, names)
    _draw_distances(right, groups, names)
    if bottom:
        _draw_separation(bottom.subplots(), groups)
    return figure


def _draw_map(axes: Axes, groups: Groups, names: list[str]) -> None:
    squares = np.sum(groups.vectors**2, axis=0)
    shares = squares / (squares.sum() or 1)
    axes.set(
        title="Map", xlabel=f"X ({shares[0]:.0%} of the variance)", ylabel=f"Y ({shares[1]:.0%})"
    )
    axes.set_aspect("equal", "datalim")
    axes.margins(0.15)
    scale = colouring(groups.columns, "Cluster")
    draw_points(axes, groups.positions, groups.columns["Cluster"], scale)
    if len(groups) <= _MOST_NAMED:
        _name_points(axes, groups.positions, names)


def _name_points(axes: Axes, positions: np.ndarray, names: list[str]) -> None:
    """Each name goes on the side that faces away from the points nearby."""
    offsets = positions[:, np.newaxis] - positions
    pushes = offsets / (np.linalg.norm(offsets, axis=2, keepdims=True) ** 3 + 1e-30)
    for name, position, (x, y) in zip(names, positions, pushes.sum(axis=1), strict=True):
        x, y = np.cos(angle := np.arctan2(y, x)), np.sin(angle)
        anchor = "left" if x > 0.4 else "right" if x < -0.4 else "center"
        place = {"textcoords": "offset points", "ha": anchor, "va": "center"}
        axes.annotate(name, position, (6 * x, 9 * y), size="small", in_layout=False, **place)


def _draw_distances(axes: Axes, groups: Groups, names: list[str]) -> None:
    order = np.argsort(groups.columns["Cluster"], kind="stable")
    drawn = axes.imshow(
        groups.distances[np.ix_(order, order)], "viridis", vmin=0, interpolation="nearest"
    )
    axes.figure.colorbar(drawn, ax=axes, label="Latent distance", shrink=0.8)
    axes.set(title="Distances, by cluster", xlabel=groups.by, ylabel=groups.by)
    ticks = np.arange(0, len(order), -(-len(order) // _MOST_NAMED))
    labels = [names[row] for row in order[ticks]]
    size = "small" if len(ticks) < 16 else "xx-small"
    axes.set_xticks(ticks, labels, size=size, rotation=90 * (max(map(len, labels)) > 2))
    axes.set_yticks(ticks, labels, size=size)


def _draw_separation(axes: Axes, groups: Groups) -> None:
    (name, along), table = next(iter(groups.separation.items())), groups.separation
    has_clusters = groups.columns["Cluster"].any()
    curves = (
        {"Between": "between clusters", "Within": "within clusters"}
        if has_clusters
        else {"Within": "between groups"}
    )
    marker = "o" if len(along) <= _MOST_MARKED else ""
    for (column, label), colour in zip(curves.items(), (CATEGORIES[5], "0.35"), strict=False):
        axes.plot(along, table[column], color=colour, marker=marker, markersize=4, label=label)
    axes.set(title=groups.summary, xlabel=name, ylabel="Mean latent distance", ylim=(0, None))
    if name == "Time":
        label_time(axes, groups.made_from.columns)
    axes.legend(loc="best")
