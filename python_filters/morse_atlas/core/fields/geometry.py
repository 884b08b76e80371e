"""Where a field's samples lie in the world."""

from dataclasses import dataclass, field, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Geometry:
    """The sample in row j and column i lies at origin + x[i] * basis[0] + y[j] * basis[1].

    periodic: along y and along x, whether the first sample follows the last.
    """

    y: np.ndarray
    x: np.ndarray
    origin: np.ndarray = field(default_factory=lambda: np.zeros(3))
    basis: np.ndarray = field(default_factory=lambda: np.eye(2, 3))
    periodic: tuple[bool, bool] = (False, False)

    @classmethod
    def plain(cls, height: int, width: int) -> "Geometry":
        """Samples one unit apart, from the origin on."""
        return cls(np.arange(height, dtype=float), np.arange(width, dtype=float))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.y), len(self.x)

    @property
    def aspect(self) -> float:
        """The domain's width over its height."""
        height, width = (np.ptp(axis) * len(axis) / (len(axis) - 1) for axis in (self.y, self.x))
        return float(width / height)

    def window(self, y: int, x: int, height: int, width: int) -> "Geometry":
        """The geometry of a crop. It is periodic only along an axis that it spans."""
        wraps = (
            self.periodic[0] and height == len(self.y),
            self.periodic[1] and width == len(self.x),
        )
        return replace(self, y=self.y[y : y + height], x=self.x[x : x + width], periodic=wraps)

    def points(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """World coordinates (..., 3) of positions that are given in samples, fractions too."""
        x, y = _along(self.x, columns), _along(self.y, rows)
        return self.origin + x[..., np.newaxis] * self.basis[0] + y[..., np.newaxis] * self.basis[1]


def _along(axis: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Linear between the samples, and for one step past the outer ones."""
    extended = np.pad(axis, 1, "reflect", reflect_type="odd")
    return np.asarray(np.interp(positions, np.arange(-1, len(axis) + 1), extended))
