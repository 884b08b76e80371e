"""From samples in the order stored to the order of a collection: x to the right, y upwards."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from morse_atlas.core.fields.geometry import Geometry

Order = slice | np.ndarray

_ALL, _REVERSED = slice(None), slice(None, None, -1)
_MAX_REPEATED_COLUMNS = 4  # Models keep a halo of a few columns at a seam.
_MAX_REPEATED_DEGREES = 40
_MAX_SEAM_WIDTH = 1.5  # In steps between samples.
_MIN_MEAN_SIGN = 0.8  # The mean sign of a curved grid's steps, above which it runs along an axis.


class Orientation(NamedTuple):
    """Which of the stored samples make up a field's rows and columns, after any transposing."""

    transposed: bool
    rows: Order
    columns: Order
    periodic: tuple[bool, bool]
    turned_over: bool = False

    def values(self, fields: np.ndarray) -> np.ndarray:
        """Turn fields shaped (field, row, column, ...) upright."""
        fields = fields.swapaxes(1, 2) if self.transposed else fields
        fields = fields[:, self.rows][:, :, self.columns]
        return fields[:, ::-1] if self.turned_over else fields

    def geometry(self, stored: Geometry) -> Geometry:
        """Return where those values lie. Its x and y ascend."""
        part = (_transposed(stored) if self.transposed else stored).part(self.rows, self.columns)
        part = part.part(_REVERSED, _ALL) if self.turned_over else part
        signs = np.where([part.x[0] > part.x[-1], part.y[0] > part.y[-1]], -1.0, 1.0)
        x, y, basis = part.x * signs[0], part.y * signs[1], part.basis * signs[:, np.newaxis]
        return replace(part, x=x, y=y, basis=basis, periodic=self.periodic)


@lru_cache(16)  # The files of a series share their geometry.
def upright(stored: Geometry, periodic: str, turned_over: bool) -> tuple[Orientation, Geometry]:
    """Return how to orient a grid, and its geometry then.

    periodic: the setting. A grid that closes on itself is periodic under "auto", and loses the
    columns that it repeats at its seam.
    """
    (up, rises), (right, advances) = _directions(stored)
    transposed = right > up
    if transposed:
        rises, advances = advances, rises
    grid = _transposed(stored) if transposed else stored
    orders, wraps = [], []
    for name, along, forwards in ("y", _transposed(grid), rises), ("x", grid, advances):
        order = _ascending(along.x if forwards else -along.x)
        may_close = periodic == "auto" or name in periodic
        count = _circle(along.part(_ALL, order)) if may_close else 0
        orders.append(np.arange(len(along.x))[order][:count] if 0 < count < len(along.x) else order)
        wraps.append(bool(count) if periodic == "auto" else name in periodic)
    orientation = Orientation(transposed, orders[0], orders[1], (wraps[0], wraps[1]), turned_over)
    return orientation, orientation.geometry(stored)


def _transposed(grid: Geometry) -> Geometry:
    nodes = None if grid.nodes is None else grid.nodes.swapaxes(0, 1)
    return replace(grid, y=grid.x, x=grid.y, basis=grid.basis[::-1], nodes=nodes)


def _directions(grid: Geometry) -> list[tuple[int, bool]]:
    """Return for y and x the world's axis that it runs along, and whether it runs forwards."""
    if grid.nodes is None:
        up, right = grid.basis[::-1]
    else:
        steps = [np.diff(grid.nodes, axis=axis).reshape(-1, 3) for axis in (0, 1)]
        signs = [np.sign(step).mean(axis=0) for step in steps]
        up, right = (
            sign * (np.abs(sign) > _MIN_MEAN_SIGN) * np.abs(step).mean(axis=0)
            for sign, step in zip(signs, steps, strict=True)
        )
    if not np.cross(right, up).any():  # A ring, say: it stays as it is stored, or nearly.
        return [(k, way[np.abs(way).argmax()] >= 0) for k, way in ((1, up), (0, right))]
    first, second = plane_axes(right, up)
    if abs(right[first] * up[second]) < abs(right[second] * up[first]):
        first, second = second, first
    return [(second, up[second] > 0), (first, right[first] > 0)]


def plane_axes(right: np.ndarray, up: np.ndarray) -> list[int]:
    """Return the two axes of the world that are closest to a plane."""
    normal = 2 - np.abs(np.cross(right, up))[::-1].argmax()
    return [axis for axis in range(3) if axis != normal]


def _ascending(axis: np.ndarray) -> Order:
    steps = np.diff(axis)
    return _ALL if np.all(steps > 0) else _REVERSED if np.all(steps < 0) else np.argsort(axis)


def _circle(grid: Geometry) -> int:
    """Return after how many columns a grid is back where it began; 0 if it never is."""
    width = len(grid.x)
    if width < 4:
        return 0
    if grid.nodes is None:
        if not (grid.is_spherical and abs(grid.basis[0, 0]) > 0.999):
            return 0
        turned, step = np.abs(grid.x - grid.x[0]), np.abs(np.diff(grid.x))
        count = np.count_nonzero(turned < 360 - step.min() / 4)
        closes = 360 - turned[count - 1] < _MAX_SEAM_WIDTH * step.max()
        return count if closes and turned[-1] <= 360 + max(_MAX_REPEATED_DEGREES, step[-1]) else 0
    ends = grid.nodes[:, [0, 1, *range(-min(_MAX_REPEATED_COLUMNS + 1, width - 2), 0)]]
    offsets = ends[:, 1:] - ends[:, :1]
    if grid.is_spherical:
        offsets[..., 0] = (offsets[..., 0] + 180) % 360 - 180
    step, *gaps = np.median(np.linalg.norm(offsets, axis=-1), axis=0)
    if min(gaps) < step / 4:
        return width - len(gaps) + int(np.argmin(gaps))
    return width if gaps[-1] < _MAX_SEAM_WIDTH * step and gaps[-1] < gaps[-2] else 0
