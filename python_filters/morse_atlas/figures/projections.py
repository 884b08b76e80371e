"""Volumes as flat pictures."""

from collections.abc import Callable

import numpy as np

from morse_atlas.core.fields.geometry import Geometry

_FIELD_ZOOM = 3  # A field's views have so many samples for each voxel of its lines.


def projected(volume: np.ndarray, axis: int) -> np.ndarray:
    """Along each line of sight, the value that is furthest from the volume's median."""
    known = volume[np.isfinite(volume)]
    median = np.median(known[:: known.size // 10_000 | 1]) if known.size else 0
    offsets = np.nan_to_num(np.abs(volume - np.float32(median)), nan=-1)
    return np.take_along_axis(volume, offsets.argmax(axis, keepdims=True), axis).squeeze(axis)


def three_views(
    volume: np.ndarray, project: Callable[..., np.ndarray], blank: float, gap: int = 1
) -> np.ndarray:
    """(..., z, y, x) seen along y, x and z, side by side."""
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
    """The `three_views` of a field, to lie under those of lines of the size `space`."""
    centres = geometry.pixel_centres(tuple(_FIELD_ZOOM * side for side in space), by_sample)
    nearest = (
        np.rint(at).astype(int).clip(0, side - 1)
        for at, side in zip(centres, field.shape, strict=True)
    )
    return three_views(field[np.ix_(*nearest)].astype(np.float32), projected, np.nan, _FIELD_ZOOM)
