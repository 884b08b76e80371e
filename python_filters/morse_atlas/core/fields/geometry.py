"""Where a field's samples lie in the world."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from morse_atlas.core.fields.surfaces import Surface

# Coordinates stored as float32 or with few digits miss an even spacing by up to this share of it.
EVEN_WITHIN = 0.01


@dataclass(frozen=True, eq=False)
class Geometry:
    """The sample in row j and column i lies at origin + x[i] * basis[0] + y[j] * basis[1].

    z: in a volume, layer k lies z[k] * basis[2] further.
    periodic: for each of the `axes`, whether the first sample follows the last.
    nodes: on a curved grid, where the samples lie instead, as (row, column, 3). Its x and y are
        then the typical distances along its grid lines. If a volume's layers are not copies of
        each other, they are (layer, row, column, 3).
    is_spherical: the world's x and y are longitude and latitude, in degrees.
    surface: if there is one, the samples are one row of its vertices, and lie where it says.
    """

    y: np.ndarray
    x: np.ndarray
    origin: np.ndarray = field(default_factory=lambda: np.zeros(3))
    basis: np.ndarray = field(default_factory=lambda: np.eye(2, 3))
    periodic: tuple[bool, ...] = (False, False)
    nodes: np.ndarray | None = None
    is_spherical: bool = False
    z: np.ndarray | None = None
    surface: Surface | None = None

    @staticmethod
    @lru_cache(64)
    def plain(*shape: int) -> "Geometry":
        """Return the grid whose samples are one unit apart, from the origin on."""
        *z, y, x = (np.arange(side, dtype=float) for side in shape)
        return Geometry(y, x).extruded(z[0]) if z else Geometry(y, x)

    @classmethod
    def through(cls, nodes: np.ndarray, is_spherical: bool = False) -> "Geometry":
        """Return the grid with these nodes, (row, column, 3). It counts as curved only if it is."""
        nodes = np.asarray(nodes, float)
        if not np.isfinite(nodes).all() or min(nodes.shape[:2]) < 2:
            return cls.plain(*nodes.shape[:2])
        edges = nodes[:, 0] - nodes[0, 0], nodes[0] - nodes[0, 0]
        if all(edge[-1].any() for edge in edges):
            up, right = (edge[-1] / np.linalg.norm(edge[-1]) for edge in edges)
            y, x = edges[0] @ up, edges[1] @ right
            step = min(np.diff(y).min(), np.diff(x).min())
            misses = nodes - nodes[0, 0] - y[:, None, None] * up - x[:, None] * right
            if np.abs(misses).max() < EVEN_WITHIN * step:
                basis = np.array([right, up])
                return cls(y, x, nodes[0, 0].copy(), basis, is_spherical=is_spherical)
        y, x = _distances(nodes.swapaxes(0, 1)), _distances(nodes)
        return cls(y, x, nodes=nodes, is_spherical=is_spherical)

    def extruded(self, z: np.ndarray, direction: Any = (0, 0, 1)) -> "Geometry":
        """Return the volume whose layers are this flat grid, moved by z times a direction."""
        basis = np.vstack([self.basis, direction])
        return replace(self, z=z, basis=basis, periodic=(False, *self.periodic))

    @property
    def axes(self) -> tuple[np.ndarray, ...]:
        """Return the coordinates along y and x, or in a volume along z, y and x."""
        return (self.y, self.x) if self.z is None else (self.z, self.y, self.x)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    @property
    def sides(self) -> np.ndarray:
        """Return the domain's length along each of the `axes`."""
        return np.array([np.ptp(axis) * len(axis) / (len(axis) - 1) for axis in self.axes])

    @property
    def aspect(self) -> float:
        """Return the domain's width over its height."""
        return float(self.sides[-1] / self.sides[-2])

    @cached_property
    def is_even(self) -> bool:
        return all(map(is_even, self.axes))

    @property
    def kind(self) -> tuple[Any, ...]:
        """This is equal for grids whose samples connect alike and are spaced alike."""
        uneven = () if self.is_even else self.axes
        return self.periodic, self.surface, *(axis.tobytes() for axis in uneven)

    def window(self, box: Sequence[slice]) -> "Geometry":
        """Return the geometry of a crop. It is periodic only along an axis that it spans."""
        spans = [part.stop - part.start == n for part, n in zip(box, self.shape, strict=True)]
        if all(spans):
            return self
        return replace(self.part(*box), periodic=tuple(map(min, self.periodic, spans)))

    def part(self, *orders: slice | np.ndarray) -> "Geometry":
        """Return some samples along each of the `axes`, in the order given."""
        *z, y, x = (axis[order] for axis, order in zip(self.axes, orders, strict=True))
        nodes = self.nodes
        for axis in range(-nodes.ndim, -1) if nodes is not None else ():
            nodes = nodes[(..., orders[axis + 1], *[slice(None)] * (-1 - axis))]  # type: ignore[index]
        return replace(self, y=y, x=x, nodes=nodes, z=z[0] if z else None)

    def points(self, *at: np.ndarray) -> np.ndarray:
        """Return the world's (..., 3) at positions along the `axes`, in samples or fractions."""
        curved = 0 if self.nodes is None else self.nodes.ndim - 1
        points = self.origin if self.nodes is None else _interpolated(self.nodes, at[-curved:])
        straight = [*zip(self.axes[::-1], at[::-1], self.basis, strict=True)][curved:]
        for axis, positions, direction in straight:
            points = points + _along(axis, positions)[..., np.newaxis] * direction
        return points

    def pixel_centres(
        self, shape: tuple[int, ...], by_sample: bool = False
    ) -> tuple[np.ndarray, ...]:
        """Return where the pixels of an arc image are centred along each axis, in samples.

        The domain reaches half a step past the outer samples. Probability images cut it into
        equal distances, and binary images (`by_sample`) into equal numbers of samples.
        """

        def centres(axis: np.ndarray, count: int) -> np.ndarray:
            ends, shares = np.array([-0.5, len(axis) - 0.5]), (np.arange(count) + 0.5) / count
            if by_sample:
                return np.interp(shares, [0, 1], ends)
            wanted = np.interp(shares, [0, 1], _along(axis, ends))
            return np.interp(wanted, _extended(axis), np.arange(-1, len(axis) + 1))

        return tuple(map(centres, self.axes, shape))


def curved_layers(nodes: np.ndarray, is_spherical: bool = False) -> tuple[Geometry, ...]:
    """Return the geometry of each layer of (layer, row, column, 3)."""
    return _curved_layers(nodes.tobytes(), nodes.shape, nodes.dtype, is_spherical)


@lru_cache(4)
def _curved_layers(data: bytes, shape: Any, dtype: Any, is_spherical: bool) -> tuple[Geometry, ...]:
    layers = np.frombuffer(data, dtype).reshape(shape).astype(float)
    if is_spherical:
        longitudes = layers[..., 0]
        longitudes[:, :, 0] = np.unwrap(longitudes[:, :, 0], period=360)
        longitudes[:] = np.unwrap(longitudes, period=360)
    return tuple(Geometry.through(layer, is_spherical) for layer in layers)


def flat_layers(
    zyx: Sequence[Any], origin: Sequence[float] = (0, 0, 0), directions: Any = None
) -> tuple[Geometry, ...]:
    """Return the geometry of each slice of a volume, from its coordinates along z, y and x.

    directions: those of z, y and x in the world, as rows.
    """
    directions = np.eye(3)[::-1] if directions is None else directions
    return _flat_layers(*(np.asarray(part, float).tobytes() for part in (*zyx, origin, directions)))


@lru_cache(16)
def _flat_layers(*parts: bytes) -> tuple[Geometry, ...]:
    z, y, x, origin, directions = (np.frombuffer(part).copy() for part in parts)
    directions = directions.reshape(3, 3)
    y, x = (axis if np.diff(axis).all() else np.arange(len(axis), dtype=float) for axis in (y, x))
    return tuple(Geometry(y, x, origin + at * directions[0], directions[:0:-1]) for at in z)


def piled(layers: Sequence[Geometry]) -> Geometry:
    """Return the volume of flat grids of one size. Its z ascends in their order."""
    first, offsets = layers[0], np.array([layer.origin - layers[0].origin for layer in layers])
    if any(own.nodes is not None or not np.allclose(own.basis, first.basis) for own in layers):
        nodes = np.stack([g.points(*np.indices(g.shape, sparse=True)) for g in layers])
        z = _distances(nodes.reshape(len(layers), -1, 3).swapaxes(0, 1))
        return replace(first.extruded(z), nodes=nodes)
    direction = offsets[-1] / np.linalg.norm(offsets[-1])
    return first.extruded(offsets @ direction, direction)


def is_even(axis: np.ndarray) -> bool:
    step = (axis[-1] - axis[0]) / max(len(axis) - 1, 1)
    misses = axis - axis[0] - step * np.arange(len(axis))
    return bool(np.abs(misses).max() <= EVEN_WITHIN * abs(step))


def _distances(nodes: np.ndarray) -> np.ndarray:
    """Return how far each column is from the first, by the median step between columns."""
    some = nodes[:: max(len(nodes) // 32, 1)]
    steps = np.median(np.linalg.norm(np.diff(some, axis=1), axis=-1), axis=0)
    return np.append(0, np.cumsum(steps)) if steps.all() else np.arange(len(steps) + 1.0)


def _extended(axis: np.ndarray) -> np.ndarray:
    return np.concatenate([[2 * axis[0] - axis[1]], axis, [2 * axis[-1] - axis[-2]]])


def _along(axis: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Interpolate linearly between the samples, and for one step past the outer ones."""
    return np.asarray(np.interp(positions, np.arange(-1, len(axis) + 1), _extended(axis)))


def _interpolated(nodes: np.ndarray, at: Sequence[np.ndarray]) -> np.ndarray:
    """Interpolate multilinearly between the nodes, and past the outer ones."""
    lows = [np.floor(a).clip(0, n - 2).astype(int) for a, n in zip(at, nodes.shape, strict=False)]
    total = np.zeros(3)
    for corner in itertools.product((0, 1), repeat=len(at)):
        ends = tuple(low + step for low, step in zip(lows, corner, strict=True))
        along = zip(at, lows, corner, strict=True)
        shares = (a - low if step else 1 - (a - low) for a, low, step in along)
        total = total + np.asarray(math.prod(shares))[..., np.newaxis] * nodes[ends]
    return total
