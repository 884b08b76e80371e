"""What is drawn on a map beside its points: thumbnails, and rings around members."""

from collections.abc import Sequence

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPolyData

from morse_atlas.figures.colours import point_size
from morse_atlas.figures.portraits import Portrait
from morse_atlas.figures.thumbnails import Placement, reach_of
from morse_atlas.filters.convert import add_columns, to_cells, to_geometry

_FRAME = (0.55, 0.55, 0.55)
_MAX_QUADS = 150_000
_MAP_PIXELS = 520  # About how many a map's longer side takes on the screen.


def to_thumbnails(
    placement: Placement, portraits: Sequence[Portrait], positions: np.ndarray, ids: np.ndarray
) -> vtkPolyData:
    """Draw a quad for each pixel, as a state cannot hold a texture, and a line to each member."""
    side = int(np.clip((_MAX_QUADS / max(len(portraits), 1)) ** 0.5, 8, 56))
    own, behind = _in_space(positions[placement.rows]), -reach_of(positions) / 100
    centres = np.column_stack([placement.centres, own[:, 2]])
    points, quads = (
        [np.stack([own, centres], axis=1).reshape(-1, 3) + np.array([0, 0, 2 * behind])],
        [],
    )
    colours, counts = [np.tile(_FRAME, (len(own), 1))], []
    for centre, portrait in zip(centres, portraits, strict=True):
        picture = portrait.over_field(side, strength=0.5)
        picture[[0, -1]] = picture[:, [0, -1]] = _FRAME
        shape = np.array([portrait.shown_aspect, 1])
        corners, faces = _grid(picture.shape[:2], shape * (placement.size / shape).min())
        quads.append(faces + sum(map(len, points)))
        points.append(corners + centre + np.array([0, 0, behind]))
        colours.append(picture.reshape(-1, 3))
        counts.append(len(faces))
    geometry = to_geometry(np.concatenate(points))
    geometry.SetLines(to_cells(np.arange(2 * len(own)), np.full(len(own), 2)))
    connectivity = np.concatenate([np.empty((0, 4), int), *quads])
    geometry.SetPolys(to_cells(connectivity.ravel(), np.full(len(connectivity), 4)))
    owners = ids[placement.rows]
    cells = {
        "Colours": np.rint(255 * np.concatenate(colours)).astype(np.uint8),
        "MemberId": np.concatenate([owners, np.repeat(owners, np.array(counts, int))]),
    }
    add_columns(geometry.GetCellData(), cells)
    return geometry


def _grid(shape: tuple[int, ...], size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the corners of (rows, columns) pixels around the origin, and each pixel's four."""
    y, x = np.meshgrid(*(np.linspace(-0.5, 0.5, count + 1) for count in shape), indexing="ij")
    first = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    corners = np.column_stack([size[0] * x.ravel(), size[1] * y.ravel(), np.zeros(x.size)])
    return corners, first + np.array([0, 1, shape[1] + 2, shape[1] + 1])


def ring_radius(positions: np.ndarray, gap: float) -> float:
    """Return the radius that is about `gap` pixels clear of a point in a view of the whole map."""
    return reach_of(positions) * (point_size(len(positions)) / 2 + gap) / _MAP_PIXELS


def to_rings(
    centres: np.ndarray, radii: np.ndarray, lifts: np.ndarray, ids: np.ndarray
) -> vtkPolyData:
    """Draw a closed line around each centre, `lifts` above it, with the cell array MemberId."""
    corners = int(np.clip(_MAX_QUADS // max(len(centres), 1), 6, 32))
    angles = np.linspace(0, 2 * np.pi, corners + 1)
    circle = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(len(angles))])
    points = _in_space(centres)[:, np.newaxis] + radii[:, np.newaxis, np.newaxis] * circle
    points[..., 2] += lifts[:, np.newaxis]
    rings = to_geometry(points.reshape(-1, 3))
    rings.SetLines(to_cells(np.arange(points.size // 3), np.full(len(centres), len(angles))))
    add_columns(rings.GetCellData(), {"MemberId": ids})
    return rings


def _in_space(positions: np.ndarray) -> np.ndarray:
    return np.pad(positions, ((0, 0), (0, 3 - positions.shape[1])))
