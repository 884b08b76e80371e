"""Features as discs in the space in which they are linked."""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.features.domains import Domain
from morse_atlas.core.features.nearby import RADIUS, Box
from morse_atlas.core.features.world import EARTH_RADIUS
from morse_atlas.core.fields.surfaces import on_unit_sphere


class Sequence(NamedTuple):
    """The features of one kind in an unbroken run of steps."""

    discs: np.ndarray
    weights: np.ndarray
    starts: np.ndarray  # The rows of step k run from starts[k] to starts[k + 1].
    times: np.ndarray
    box: Box
    globe: float  # The radius of the sphere that they lie on, or 0.


def stretching_of(domain: Domain) -> np.ndarray:
    """Return the matrix that makes thin layers as thick as their samples are wide.

    Else a flat eddy would have the reach of a small ball, and a pressure would count as a length.
    """
    geometry, is_spherical = domain.geometry, domain.world.is_spherical
    if geometry.z is None or (
        geometry.nodes is not None and geometry.nodes.ndim == 4 and not is_spherical
    ):
        return np.eye(4)
    size = np.median(domain.samples.sizes) * np.median(domain.samples.stretches)
    factor = np.sqrt(size / np.median(np.abs(np.diff(geometry.z))) ** 3)
    if is_spherical:
        return np.diag([1, 1, 1, factor])
    up = np.append(geometry.basis[2], 0)
    return np.asarray(np.eye(4) + max(factor - 1, 0) * np.outer(up, up))


def radii_of(sizes: np.ndarray, domain: Domain) -> np.ndarray:
    """Return the radii of the discs or balls of these sizes, after the stretching."""
    if domain.geometry.z is None:
        return np.asarray(np.sqrt(sizes / np.pi))
    return np.asarray(np.cbrt(0.75 / np.pi * sizes * np.linalg.det(stretching_of(domain))))


def sequence_of(
    features: np.ndarray, places: np.ndarray, domain: Domain, starts: np.ndarray, times: np.ndarray
) -> Sequence:
    stretching, discs = stretching_of(domain), np.empty((len(features), RADIUS + 1))
    discs[:, :RADIUS] = np.c_[places, features["place"][:, 3]] @ stretching
    discs[:, RADIUS] = radii_of(features["size"], domain)
    box = Box.around(discs[:, :RADIUS], domain.samples.periods @ stretching)
    globe = EARTH_RADIUS * domain.world.is_spherical
    return Sequence(discs, np.sqrt(features["persistence"]), starts, times, box, globe)


def velocities_of(drift: tuple[float, ...], centres: np.ndarray, domain: Domain) -> np.ndarray:
    """Return a drift in that space, at each of these coordinates."""
    x, y, z = (*drift, 0.0)[:3]
    velocities = np.tile([x, y, z, 0.0], (len(centres), 1))
    if domain.world.is_spherical:
        east = on_unit_sphere(centres[:, 0] + 90, np.zeros(1))
        north = on_unit_sphere(centres[:, 0], centres[:, 1] + 90)
        velocities = np.c_[x * east + y * north, velocities[:, 2]]
    return np.asarray(velocities @ stretching_of(domain))
