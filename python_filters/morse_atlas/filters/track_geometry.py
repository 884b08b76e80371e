"""Tracks as lines, and one step's features and cells, where the data lies."""

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkMultiBlockDataSet, vtkPolyData

from morse_atlas.core.analysis.outlines import outline, pixel_corners
from morse_atlas.core.features.tracks import positions_of
from morse_atlas.core.features.views import SeriesView, paths_in
from morse_atlas.core.tables import Columns, take_rows
from morse_atlas.figures.portraits import ON_FIELD
from morse_atlas.filters.convert import add_columns, to_lines, to_outline, to_points
from morse_atlas.filters.members import on_member
from morse_atlas.filters.surfaces import to_surfaces


def _colours(kinds: np.ndarray) -> Columns:
    return {"Colours": ON_FIELD[(kinds == "maximum").astype(int)]}


def to_paths(points: Columns) -> vtkPolyData:
    lines = [rows.repeat(2) if len(rows) == 1 else rows for rows in paths_in(points)]
    paths = to_lines(positions_of(points), lines, points)
    firsts = take_rows(points, np.array([rows[0] for rows in lines], int))
    add_columns(paths.GetCellData(), {"Feature": firsts["Feature"], **_colours(firsts["Kind"])})
    return paths


def to_step(view: SeriesView, step: int) -> list[vtkDataObject]:
    """The cells on the field, the features, the cells' borders, and the field's surfaces."""
    own = take_rows(view.points, view.points["MemberId"] == view.members["MemberId"][step])
    blocks, current = vtkMultiBlockDataSet(), to_points(positions_of(own), own)
    add_columns(current.GetCellData(), _colours(own["Kind"]))
    if (shown := view.field(step)) is None:
        return [blocks, current, vtkPolyData(), vtkMultiBlockDataSet()]
    (field, geometry), cells = shown, view.cells(step, *shown)
    blocks.SetBlock(0, on_member(geometry, {"Field": field, **cells}, by_sample=True))
    corners = pixel_corners(geometry, field.shape, by_sample=True)
    pieces = [outline(labels, corners, closed=False) for labels in cells.values()]
    borders = to_outline(np.concatenate(pieces))
    kinds = np.repeat([name.removesuffix("Cell").lower() for name in cells], [*map(len, pieces)])
    add_columns(borders.GetCellData(), _colours(kinds))
    return [blocks, current, borders, to_surfaces(blocks.GetBlock(0))]
