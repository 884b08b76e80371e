"""True places, distances and sizes. On longitudes and latitudes they are in kilometres."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.surfaces import on_unit_sphere

EARTH_RADIUS = 6371.0


@dataclass(frozen=True, eq=False)
class World:
    """How the data's coordinates map to space, which is Cartesian.

    is_spherical: x and y are longitude and latitude.
    periods: (axis, 3), the sides of a periodic box.
    corner: where that box starts in space. On the sphere, it starts with the lowest longitude.
    """

    is_spherical: bool = False
    periods: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    corner: np.ndarray = field(default_factory=lambda: np.zeros(3))

    @classmethod
    def of(cls, geometry: Geometry) -> "World":
        if (surface := geometry.surface) is not None:
            return cls._around(surface.lon_lat[:, 0]) if surface.in_degrees else cls()
        if geometry.is_spherical:
            lines = np.indices((1, *geometry.shape[-2:])[-len(geometry.shape) :], sparse=True)
            return cls._around(geometry.points(*lines)[..., 0])
        if not any(geometry.periodic):
            return cls()
        units = np.eye(len(geometry.shape))
        first, corner = (geometry.points(*np.full(len(units), at)) for at in (0, -0.5))
        sides, steps = (geometry.points(*at) - first for at in (units * geometry.shape, units))
        # A grid that is bent into a ring comes back to its start, and so needs no period.
        is_open = np.linalg.norm(sides, axis=1) > 1.5 * np.linalg.norm(steps, axis=1)
        return cls(False, sides[is_open & geometry.periodic], corner)

    @classmethod
    def _around(cls, longitudes: np.ndarray) -> "World":
        west = (longitudes.min() + longitudes.max()) / 2 - 180
        return cls(True, corner=np.array([west, 0, 0]))

    def to_space(self, points: np.ndarray) -> np.ndarray:
        """Convert coordinates shaped (..., 3). On the sphere, z is ignored."""
        if not self.is_spherical:
            return points
        return EARTH_RADIUS * on_unit_sphere(points[..., 0], points[..., 1])

    def from_space(self, places: np.ndarray) -> np.ndarray:
        """Return the coordinates of places, within the periodic box or the data's longitudes."""
        if not self.is_spherical:
            turns = np.floor((places - self.corner) @ self.duals.T)
            return np.asarray(places - turns @ self.periods)
        x, y, z = np.moveaxis(places, -1, 0)
        east = (np.degrees(np.arctan2(y, x)) - self.corner[0]) % 360 + self.corner[0]
        return np.stack([east, np.degrees(np.arctan2(z, np.hypot(x, y))), 0 * x], axis=-1)

    @cached_property
    def duals(self) -> np.ndarray:
        """The vectors whose products with an offset say how many periods it spans."""
        return np.linalg.pinv(self.periods).T if len(self.periods) else self.periods

    def offsets(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the straight ways between places in space, the shorter way around a box."""
        return np.asarray(ends - starts - np.rint((ends - starts) @ self.duals.T) @ self.periods)

    def distances(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the distances between places in space, along great circles on the sphere."""
        lengths = np.linalg.norm(self.offsets(starts, ends), axis=-1)
        if self.is_spherical:
            lengths = 2 * EARTH_RADIUS * np.arcsin(np.minimum(lengths / (2 * EARTH_RADIUS), 1))
        return np.asarray(lengths)


def sample_places(geometry: Geometry, samples: np.ndarray | None = None) -> np.ndarray:
    """Return the coordinates of every sample as (*shape, 3), or of some by their flat indices."""
    if (surface := geometry.surface) is not None:
        chosen = np.newaxis if samples is None else samples
        if not surface.in_degrees:
            return surface.points[chosen]
        return np.insert(surface.lon_lat[chosen], 2, 0, axis=-1)
    if samples is None:
        return geometry.points(*np.indices(geometry.shape, sparse=True))
    return geometry.points(*np.unravel_index(samples, geometry.shape))


def sample_sizes(geometry: Geometry) -> np.ndarray:
    """Return the true area or volume around each sample.

    In a volume on the sphere, heights keep their own unit.
    """
    world = World.of(geometry)
    coordinates = sample_places(geometry)
    places = world.to_space(coordinates)
    if (surface := geometry.surface) is not None:
        a, b, c = places[0, surface.triangles.T]
        thirds = np.linalg.norm(np.cross(b - a, c - a), axis=1).repeat(3) / 6
        return np.bincount(surface.triangles.ravel(), thirds, places.shape[1])[np.newaxis]
    up, right = np.gradient(places, axis=(-3, -2))
    if world.is_spherical and geometry.periodic[-1]:
        right = (np.roll(places, -1, axis=-2) - np.roll(places, 1, axis=-2)) / 2
    normals = np.cross(up, right)
    if geometry.z is not None and not world.is_spherical:
        return np.asarray(np.abs(np.sum(normals * np.gradient(places, axis=0), axis=-1)))
    areas = np.linalg.norm(normals, axis=-1)
    if world.is_spherical:  # The samples of a pole share a cap, an eighth of the ring around it.
        areas[..., [0, -1], :] = np.maximum(areas[..., [0, -1], :], areas[..., [1, -2], :] / 8)
    if geometry.z is not None:
        areas *= np.abs(np.gradient(coordinates[..., 2], axis=0))
    return np.asarray(areas)
