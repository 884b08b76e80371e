"""The lines that show tracks and matches: paths, and ellipses of one standard deviation."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from morse_atlas.core.features.tracks import positions_of
from morse_atlas.core.features.world import World
from morse_atlas.core.findings.places import compass, moved, unwrapped
from morse_atlas.core.tables import Columns

_MAX_ELLIPSES = 5  # Of one match.
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 41)).view(float).reshape(-1, 2)


def spaced_rows(points: Columns, world: World) -> np.ndarray:
    """Choose a few rows of each match that are far enough apart for an ellipse each."""
    chosen, shared = [np.empty(0, int)], np.flatnonzero(points["Runs"] > 1)
    spreads = sum(points[f"Spread{axis}"] ** 2 for axis in "XYZ" if axis in points) ** 0.5
    places, room = world.to_space(positions_of(points)), 2 * spreads + 2 * points["Radius"]
    for rows in np.split(shared, np.flatnonzero(np.diff(points["Match"][shared], prepend=-1)))[1:]:
        rows = rows[2 * points["Runs"][rows] >= points["Runs"][rows].max()]
        extent = np.linalg.norm(np.ptp(unwrapped(places[rows], world), axis=0))
        count = min(int(extent / room[rows].mean()) + 1, _MAX_ELLIPSES, len(rows))
        chosen.append(rows[((np.arange(count) + 0.5) * len(rows) / count).astype(int)])
    return np.concatenate(chosen)


def ellipses(
    points: Columns, world: World, seen: Sequence[int] = (0, 1, 2), minor: Sequence[int] = (1, 2)
) -> np.ndarray:
    """Return (row, corner, 3) in the data's coordinates.

    seen: the axes of the world that the spreads are projected on.
    minor: the two principal axes that span each ellipse, counted from the shortest.
    """
    spreads = np.zeros((len(points["X"]), 3))
    correlations = np.tile(np.eye(3), (len(spreads), 1, 1))
    for k in seen:
        spreads[:, k] = points.get(f"Spread{'XYZ'[k]}", 0)
    for (i, a), (j, b) in combinations(enumerate("XYZ"), 2):
        correlations[:, j, i] = points.get(f"Correlation{a}{b}", 0)
    variances, axes = np.linalg.eigh(
        correlations * spreads[:, np.newaxis] * spreads[..., np.newaxis]
    )
    offsets = _CIRCLE @ (axes * np.sqrt(variances.clip(0))[:, np.newaxis]).swapaxes(1, 2)[:, minor]
    middles = positions_of(points)[:, np.newaxis]
    centres = world.to_space(middles)
    if not world.is_spherical:  # An ellipse stays whole at a seam.
        return np.asarray(middles + offsets)
    rings = world.from_space(moved(centres, offsets @ compass(centres[:, 0]), world))
    rings[..., 0] -= 360 * np.rint((rings[..., 0] - middles[..., 0]) / 360)
    return rings


def lines_of(table: Columns, key: str, world: World) -> list[np.ndarray]:
    """Return the rows of each line: those with one value of a column, cut at the seams."""
    places = positions_of(table)
    if world.is_spherical:
        crosses = np.abs(np.diff(places[:, 0])) > 180
    else:
        places = world.to_space(places)
        ways = world.offsets(places[:-1], places[1:])
        crosses = (ways != np.diff(places, axis=0)).any(axis=1)
    cuts = np.flatnonzero(crosses | (np.diff(table[key]) != 0)) + 1
    return np.split(np.arange(len(places)), cuts) if len(places) else []
