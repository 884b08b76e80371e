"""Tracks as lines, and one step's features, regions and cells, where the data lies."""

import numpy as np
from vtkmodules.vtkCommonDataModel import (
    vtkDataObject,
    vtkMultiBlockDataSet,
    vtkPolyData,
)

from morse_atlas.core.analysis.outlines import outline, pixel_corners
from morse_atlas.core.features.tracks import positions_of
from morse_atlas.core.features.views import SeriesView, drawn_triangles, paths_in
from morse_atlas.core.features.world import sample_places
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.tables import Columns, take_rows
from morse_atlas.figures.portraits import ON_FIELD
from morse_atlas.filters.convert import (
    add_columns,
    to_lines,
    to_outline,
    to_points,
)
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


def to_step(view: SeriesView, step: int) -> dict[str, vtkDataObject]:
    """Return the outputs that follow the time, by the names of their ports."""
    member = view.members["MemberId"][step]
    own = take_rows(view.points, view.points["MemberId"] == member)
    blocks, current = vtkMultiBlockDataSet(), to_points(positions_of(own), own)
    add_columns(current.GetCellData(), _colours(own["Kind"]))
    ports = {"Cells": blocks, "Current Features": current, "Tails": to_paths(view.tails(step))}
    if (shown := view.field(step)) is None:
        lines = {name: vtkPolyData() for name in ("Cell Borders", "Region Outlines")}
        return ports | lines | {"Surfaces": vtkMultiBlockDataSet()}
    (field, geometry), labels = shown, view.tracks.labels(member)
    blocks.SetBlock(0, on_member(geometry, {"Field": field, **labels}, by_sample=True))
    region = labels.pop("Region")
    cells = {name.removesuffix("Cell").lower(): image for name, image in labels.items()}
    regions = {
        kind: np.where(np.isin(region, own["Feature"][own["Kind"] == kind]), region, -1)
        for kind in cells
    }
    return ports | {
        "Cell Borders": _to_borders(geometry, cells),
        "Surfaces": to_surfaces(blocks.GetBlock(0)),
        "Region Outlines": _to_borders(geometry, regions),
    }


def _to_borders(geometry: Geometry, labels: Columns) -> vtkPolyData:
    """Draw where each kind's labels differ, in its colour."""
    if geometry.surface is None:
        corners = pixel_corners(geometry, geometry.shape, by_sample=True)
        pieces = [outline(image, corners, closed=False) for image in labels.values()]
    else:
        places, triangles = sample_places(geometry)[0], drawn_triangles(geometry.surface)
        pieces = [_mesh_outline(image[0], places, triangles) for image in labels.values()]
    borders = to_outline(np.concatenate(pieces))
    add_columns(borders.GetCellData(), _colours(np.repeat([*labels], [*map(len, pieces)])))
    return borders


def _mesh_outline(labels: np.ndarray, places: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Join the middles of each triangle's edges whose ends differ, as (piece, end, coordinate)."""
    own = labels[triangles]
    differs = own != np.roll(own, 1, axis=1)
    corners, differs = places[triangles[differs.any(axis=1)]], differs[differs.any(axis=1)]
    middles = (corners + np.roll(corners, 1, axis=1)) / 2
    centres = middles.mean(axis=1, where=differs[..., np.newaxis])
    return np.stack([middles[differs], centres.repeat(differs.sum(axis=1), axis=0)], axis=1)
