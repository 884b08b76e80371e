"""Where a field's samples lie in the world."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

# Coordinates stored as float32 or with few digits miss an even spacing by up to this share of it.
EVEN_WITHIN = 0.01


@dataclass(frozen=True, eq=False)
class Geometry:
    """The sample in row j and column i lies at origin + x[i] * basis[0] + y[j] * basis[1].

    periodic: along y and along x, whether the first sample follows the last.
    nodes: on a curved grid, where the samples lie instead, as (row, column, 3). Its x and y are
        then the typical distances along its grid lines.
    is_spherical: the world's x and y are longitude and latitude, in degrees.
    """

    y: np.ndarray
    x: np.ndarray
    origin: np.ndarray = field(default_factory=lambda: np.zeros(3))
    basis: np.ndarray = field(default_factory=lambda: np.eye(2, 3))
    periodic: tuple[bool, bool] = (False, False)
    nodes: np.ndarray | None = None
    is_spherical: bool = False

    @staticmethod
    @lru_cache(64)
    def plain(height: int, width: int) -> "Geometry":
        """Samples one unit apart, from the origin on."""
        return Geometry(np.arange(height, dtype=float), np.arange(width, dtype=float))

    @classmethod
    def through(cls, nodes: np.ndarray, is_spherical: bool = False) -> "Geometry":
        """The grid with these nodes, (row, column, 3). It counts as curved only if it is."""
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

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.y), len(self.x)

    @property
    def aspect(self) -> float:
        """The domain's width over its height."""
        height, width = (np.ptp(axis) * len(axis) / (len(axis) - 1) for axis in (self.y, self.x))
        return float(width / height)

    @cached_property
    def is_even(self) -> bool:
        return is_even(self.y) and is_even(self.x)

    @property
    def kind(self) -> tuple:
        """Equal for grids whose samples connect alike and are spaced alike."""
        return (
            self.periodic if self.is_even else (self.periodic, self.y.tobytes(), self.x.tobytes())
        )

    def window(self, y: int, x: int, height: int, width: int) -> "Geometry":
        """The geometry of a crop. It is periodic only along an axis that it spans."""
        if (height, width) == self.shape:
            return self
        wraps = (
            self.periodic[0] and height == len(self.y),
            self.periodic[1] and width == len(self.x),
        )
        return replace(self.part(slice(y, y + height), slice(x, x + width)), periodic=wraps)

    def part(self, rows: slice | np.ndarray, columns: slice | np.ndarray) -> "Geometry":
        """Some rows and columns, in the order given."""
        nodes = None if self.nodes is None else self.nodes[rows][:, columns]
        return replace(self, y=self.y[rows], x=self.x[columns], nodes=nodes)

    def points(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """World coordinates (..., 3) of positions that are given in samples, fractions too."""
        if self.nodes is not None:
            return _bilinear(self.nodes, *np.broadcast_arrays(rows, columns))
        x, y = _along(self.x, columns), _along(self.y, rows)
        return self.origin + x[..., np.newaxis] * self.basis[0] + y[..., np.newaxis] * self.basis[1]

    def pixel_centres(
        self, shape: tuple[int, ...], by_sample: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows and the columns, in samples, at which the pixels of an arc image are centred.

        The domain reaches half a step past the outer samples. Probability images cut it into
        equal distances, and binary images (`by_sample`) into equal numbers of samples.
        """

        def centres(axis: np.ndarray, count: int) -> np.ndarray:
            ends, shares = np.array([-0.5, len(axis) - 0.5]), (np.arange(count) + 0.5) / count
            if by_sample:
                return np.interp(shares, [0, 1], ends)
            wanted = np.interp(shares, [0, 1], _along(axis, ends))
            return np.interp(wanted, _extended(axis), np.arange(-1, len(axis) + 1))

        return centres(self.y, shape[0]), centres(self.x, shape[1])


def curved_layers(nodes: np.ndarray, is_spherical: bool = False) -> tuple[Geometry, ...]:
    """The geometry of each layer of (layer, row, column, 3). Equal grids in a row share theirs."""
    return _curved_layers(nodes.tobytes(), nodes.shape, nodes.dtype, is_spherical)


@lru_cache(4)
def _curved_layers(data: bytes, shape: tuple, dtype: np.dtype, is_spherical: bool) -> tuple:
    layers = np.frombuffer(data, dtype).reshape(shape).astype(float)
    if is_spherical:
        longitudes = layers[..., 0]
        longitudes[:, :, 0] = np.unwrap(longitudes[:, :, 0], period=360)
        longitudes[:] = np.unwrap(longitudes, period=360)
    return tuple(Geometry.through(layer, is_spherical) for layer in layers)


def flat_layers(
    zyx: Sequence[Any], origin: Sequence[float] = (0, 0, 0), directions: Any = None
) -> tuple[Geometry, ...]:
    """The geometry of each slice of a volume, from its coordinates along z, y and x.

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


def is_even(axis: np.ndarray) -> bool:
    step = (axis[-1] - axis[0]) / max(len(axis) - 1, 1)
    misses = axis - axis[0] - step * np.arange(len(axis))
    return bool(np.abs(misses).max() <= EVEN_WITHIN * abs(step))


def _distances(nodes: np.ndarray) -> np.ndarray:
    """How far each column is from the first, by the median step between neighbouring columns."""
    some = nodes[:: max(len(nodes) // 32, 1)]
    steps = np.median(np.linalg.norm(np.diff(some, axis=1), axis=-1), axis=0)
    return np.append(0, np.cumsum(steps)) if steps.all() else np.arange(len(steps) + 1.0)


def _extended(axis: np.ndarray) -> np.ndarray:
    return np.concatenate([[2 * axis[0] - axis[1]], axis, [2 * axis[-1] - axis[-2]]])


def _along(axis: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Linear between the samples, and for one step past the outer ones."""
    return np.asarray(np.interp(positions, np.arange(-1, len(axis) + 1), _extended(axis)))


def _bilinear(nodes: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Between the nodes, and continued past the outer ones."""
    j = np.clip(np.floor(rows), 0, nodes.shape[0] - 2).astype(int)
    i = np.clip(np.floor(columns), 0, nodes.shape[1] - 2).astype(int)
    up, right = (rows - j)[..., np.newaxis], (columns - i)[..., np.newaxis]
    below, above = ((1 - right) * nodes[k, i] + right * nodes[k, i + 1] for k in (j, j + 1))
    return (1 - up) * below + up * above
