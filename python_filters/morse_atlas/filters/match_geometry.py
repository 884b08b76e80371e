"""Matches as lines and points where the data lies, in the colours of their figure."""

from itertools import combinations

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkPolyData

from morse_atlas.core.features.tracks import positions_of
from morse_atlas.core.features.world import World
from morse_atlas.core.findings.lines import ellipses, lines_of, spaced_rows
from morse_atlas.core.findings.matches import Matches
from morse_atlas.core.tables import Columns, take_rows
from morse_atlas.figures.matches import main_matches, match_colours
from morse_atlas.filters.convert import add_columns, to_cells, to_lines, to_polylines
from morse_atlas.filters.members import on_member
from morse_atlas.filters.surfaces import to_surfaces


def to_match_geometry(found: Matches) -> list[vtkDataObject]:
    """Return the runs' paths, the mean paths, their ellipses, and the field to show them on."""
    world, colours = World.of(found.geometry), match_colours(found, main_matches(found))
    paths, means = found.paths, take_rows(found.points, found.points["Runs"] > 1)
    singles = _to_paths(
        paths, lines_of(paths, "Feature", world), colours, np.full(len(paths["X"]), 0.4)
    )
    # Each step is a line of its own, since the share changes along a path.
    steps = [
        rows[k : k + 2] for rows in lines_of(means, "Match", world) for k in range(len(rows) - 1)
    ]
    ends = np.flatnonzero(np.diff(means["Match"], append=-1))
    steps += [*ends[:, np.newaxis]]  # A dot shows the direction, and a match that stands still.
    spread = take_rows(means, spaced_rows(means, world))
    planes = [*combinations(range(3), 2)] if found.geometry.z is not None else [(1, 2)]
    rings = to_polylines(np.concatenate([ellipses(spread, world, minor=plane) for plane in planes]))
    spread = take_rows(spread, np.tile(np.arange(len(spread["X"])), len(planes)))
    _colour(rings, spread["Match"], colours, spread["Share"])
    field = (
        None
        if found.backdrop is None
        else on_member(found.geometry, {"Field": found.backdrop}, True)
    )
    return [singles, _to_paths(means, steps, colours, means["Share"]), rings, to_surfaces(field)]


def _to_paths(
    table: Columns, lines: list[np.ndarray], colours: np.ndarray, strengths: np.ndarray
) -> vtkPolyData:
    """A line of one row becomes a point. VTK numbers the cells of points before those of lines."""
    dots = np.array([rows[0] for rows in lines if len(rows) == 1], int)
    paths = to_lines(positions_of(table), lines := [rows for rows in lines if len(rows) > 1], table)
    paths.SetVerts(to_cells(dots, np.ones(len(dots), int)))
    firsts = np.array([*dots, *(rows[0] for rows in lines)], int)
    _colour(paths, table["Match"][firsts], colours, strengths[firsts])
    return paths


def _colour(
    cells: vtkPolyData, matches: np.ndarray, colours: np.ndarray, shares: np.ndarray
) -> None:
    inks = np.rint(255 * np.c_[colours[matches], 0.15 + 0.85 * shares]).astype(np.uint8)
    add_columns(cells.GetCellData(), {"Match": matches, "Colours": inks})
