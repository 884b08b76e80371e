"""Volumes as flat pictures."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.names import number_text

PROJECTION = (
    "Each line of sight shows its strongest arc, and its value furthest from the volume's median."
)

_FIELD_ZOOM = 3  # A field's views have so many samples for each voxel of its lines.


@dataclass(frozen=True)
class View:
    """One of the `three_views` of a volume.

    across, up: an axis's name, and its coordinates at both ends if they are known.
    left, width, height: where it lies, in shares of the whole picture.
    """

    title: str
    across: tuple[str, str, str]
    up: tuple[str, str, str]
    left: float
    width: float
    height: float


def views_of(space: tuple[int, ...], geometry: Geometry | None = None) -> tuple[View, ...]:
    """Describe the `three_views` of an image of the size `space`."""
    z, y, x = (_axis(geometry, axis) if geometry else ("zyx"[axis], "", "") for axis in range(3))
    layers, rows, columns = space
    width, height = 2 * columns + rows + 2, max(layers, rows)
    return tuple(
        View(f"Along {along[0]}", across, up, left / width, wide / width, high / height)
        for along, across, up, left, wide, high in (
            (y, x, z, 0, columns, layers),
            (x, y, z, columns + 1, rows, layers),
            (z, x, y, columns + rows + 2, columns, rows),
        )
    )


def _axis(geometry: Geometry, axis: int) -> tuple[str, str, str]:
    """Name an axis of a straight grid after the coordinate that changes most along it."""
    if geometry.nodes is not None:
        return ("layer", "row", "column")[axis], "0", str(geometry.shape[axis] - 1)
    ends = geometry.points(*np.outer(np.eye(3)[axis], [0, geometry.shape[axis] - 1]))
    world = np.ptp(ends, axis=0).argmax()
    name = ("longitude", "latitude", "z")[world] if geometry.is_spherical else "xyz"[world]
    return name, number_text(ends[0, world], 4), number_text(ends[1, world], 4)


def projected(volume: np.ndarray, axis: int) -> np.ndarray:
    """Return for each line of sight the value that is furthest from the volume's median."""
    known = volume[np.isfinite(volume)]
    median = np.median(known[:: known.size // 10_000 | 1]) if known.size else 0
    offsets = np.nan_to_num(np.abs(volume - np.float32(median)), nan=-1)
    return np.take_along_axis(volume, offsets.argmax(axis, keepdims=True), axis).squeeze(axis)


def three_views(
    volume: np.ndarray, project: Callable[..., np.ndarray], blank: float, gap: int = 1
) -> np.ndarray:
    """Project (..., z, y, x) along y, x and z, and put the views side by side."""
    views = [project(volume, axis) for axis in (-2, -1, -3)]
    height, leading = max(view.shape[-2] for view in views), [(0, 0)] * (volume.ndim - 3)
    padded = [
        np.pad(v, [*leading, (0, height - v.shape[-2]), (0, gap)], constant_values=blank)
        for v in views
    ]
    return np.concatenate(padded, axis=-1)[..., :-gap]


def field_views(
    field: np.ndarray, geometry: Geometry, space: tuple[int, ...], by_sample: bool
) -> np.ndarray:
    """Return the `three_views` of a field, to lie under those of lines of the size `space`."""
    centres = geometry.pixel_centres(tuple(_FIELD_ZOOM * side for side in space), by_sample)
    nearest = (
        np.rint(at).astype(int).clip(0, side - 1)
        for at, side in zip(centres, field.shape, strict=True)
    )
    return three_views(field[np.ix_(*nearest)].astype(np.float32), projected, np.nan, _FIELD_ZOOM)
