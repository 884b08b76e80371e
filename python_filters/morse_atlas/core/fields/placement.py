"""Where the fields of a DataArray lie, from its coordinates.

A grid that stands freely in space has the dimensions (Slice, y, x). It has either the coordinates
z, y and x with the attributes grid_origin and grid_directions (of z, y and x, as rows), or the
attribute grid_nodes, shaped (z, y, x, 3).
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from morse_atlas.core.fields.axes import Axis, Layout
from morse_atlas.core.fields.geometry import Geometry, curved_layers, flat_layers
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.reporting import log


def geometries_of(layout: Layout, settings: FieldSettings) -> Sequence[Geometry]:
    """Return one geometry for all fields or one for each, in the order stored."""
    y, x, (dx, dy) = layout.y, layout.x, settings.spacing
    stated = layout.array.attrs if (y.dim, x.dim) == ("y", "x") else {}
    if surface := layout.surface:
        return [_rectilinear(*map(np.ndarray.tobytes, surface.axes), *[surface.is_globe] * 2)]
    if dx or dy:
        ways = [np.sign(np.diff(np.frombuffer(_as_bytes(axis))[:2])) for axis in (y, x)]
        steps = np.ravel(ways) * (dy or dx, dx or dy)  # Coordinates still tell the direction.
        return flat_layers(([0], steps[0] * np.arange(y.size), steps[1] * np.arange(x.size)))
    if "grid_nodes" in stated:
        return curved_layers(stated["grid_nodes"])
    if "grid_directions" in stated:
        along = [layout.coordinates[name].values for name in "zyx"]
        layers = flat_layers(along, stated["grid_origin"], stated["grid_directions"])
        return [replace(layer, is_spherical=True) for layer in layers] if x.in_degrees else layers
    # A projection's own coordinates do, unless a flow's direction on the Earth is needed.
    is_enough = settings.quantity in ("scalar", "magnitude") or settings.flow_axes == "grid"
    is_enough &= all(a.in_degrees or "units" in getattr(a.coordinate, "attrs", ()) for a in (y, x))
    if layout.positions and not is_enough and (nodes := _nodes(layout)) is not None:
        return curved_layers(nodes[np.newaxis], layout.in_degrees)
    return [_rectilinear(_as_bytes(y), _as_bytes(x), y.in_degrees, x.in_degrees)]


def _nodes(layout: Layout) -> np.ndarray | None:
    """Positions may be repeated for each time. If they move, no one grid holds for all fields."""
    plane = layout.y.dim, layout.x.dim
    others = [dim for dim in layout.positions[0].dims if dim not in plane]
    first, *last = (
        [part[dict.fromkeys(others, end)].transpose(*plane).values for part in layout.positions]
        for end in (0, -1)[: len(others) + 1]
    )
    is_still = not last or np.array_equal(first, last[0], equal_nan=True)
    return np.stack([*first, np.zeros_like(first[0])], axis=-1) if is_still else None


def _as_bytes(axis: Axis) -> bytes:
    return (np.arange(float(axis.size)) if (at := axis.places) is None else at).tobytes()


@lru_cache(16)  # So that the files of a series share one geometry.
def _rectilinear(rows: bytes, columns: bytes, y_in_degrees: bool, x_in_degrees: bool) -> Geometry:
    y, x = np.frombuffer(rows).copy(), np.frombuffer(columns).copy()
    x = np.unwrap(x, period=360) if x_in_degrees else x
    if all(np.isfinite(axis).all() and len(np.unique(axis)) == len(axis) for axis in (y, x)):
        is_spherical = y_in_degrees and x_in_degrees and bool(np.abs(y).max() < 90.001)
        return Geometry(y, x, is_spherical=is_spherical)
    log.warning("The grid's coordinates repeat or are missing, so its samples are spaced evenly.")
    return Geometry.plain(len(y), len(x))
