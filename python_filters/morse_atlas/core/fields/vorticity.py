"""The vorticity of a flow on a grid, by true distances: flat, curved or on the sphere."""

from dataclasses import replace

import numpy as np

from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.orientation import plane_axes

EARTH_RADIUS = 6_371_000.0  # In metres, so that winds in m/s give a vorticity in 1/s.


def vorticity(flow: np.ndarray, geometry: Geometry) -> np.ndarray:
    """The magnitude of the curl's part normal to the grid, from (field, y, x, component).

    Three components are the world's. Two lie in the grid's plane: on the sphere, east and north.
    With r the position, the curl is (dv/dx . dr/dy - dv/dy . dr/dx) / |dr/dx x dr/dy|.
    """
    right, up = _tangents(geometry)
    if geometry.is_spherical:
        latitude = np.radians(geometry.points(*np.indices(geometry.shape, sparse=True))[..., 1])
        shares = np.stack([np.cos(latitude), np.ones_like(latitude), np.zeros_like(latitude)], -1)
        metres = EARTH_RADIUS * np.pi / 180 * shares
        right, up = right * metres, up * metres
    normal = np.cross(right, up)
    area = normal[..., 2] if geometry.is_spherical else np.linalg.norm(normal, axis=-1)
    middle = (geometry.shape[0] // 2, geometry.shape[1] // 2)[: right.ndim - 1]
    world_axes = range(3) if flow.shape[-1] == 3 else plane_axes(right[middle], up[middle])
    curl = np.zeros(flow.shape[:-1])
    with np.errstate(divide="ignore", invalid="ignore"):
        for speed, k in zip(np.moveaxis(flow, -1, 0), world_axes, strict=True):
            for axis, weight in (-1, up[..., k]), (-2, -right[..., k]):
                if weight.any():
                    coordinates = geometry.x if axis == -1 else geometry.y
                    slope = _derivative(speed, coordinates, axis, geometry.periodic[axis])
                    slope *= weight / area
                    curl += slope
    if geometry.is_spherical:
        curl += flow[..., 0] * (np.tan(latitude) / EARTH_RADIUS)
        # A pole is one point, at which the formula divides by zero.
        for pole, next_row in (0, 1), (-1, -2):
            if np.all(np.abs(np.cos(latitude[pole])) < 1e-6):
                curl[:, pole] = np.ma.masked_invalid(curl[:, [next_row]]).mean(-1).filled(np.nan)
    curl[np.isnan(flow[..., 0])] = np.nan
    return np.abs(curl, out=curl)


def vorticity_along(flow: np.ndarray, geometry: Geometry) -> np.ndarray:
    """The same for two components of which the first follows the rows of the grid."""
    nodes, normal = geometry.points(*np.indices(geometry.shape)), np.array([0.0, 0, 1])
    if geometry.is_spherical:  # In space, a pole and a seam are places like any other.
        east, north = np.radians(nodes[..., 0]), np.radians(nodes[..., 1])
        parts = np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)
        nodes = EARTH_RADIUS * (normal := np.stack(parts, axis=-1))
    geometry = replace(geometry, nodes=nodes, is_spherical=False)
    right = _tangents(geometry)[0]
    right /= np.linalg.norm(right, axis=-1, keepdims=True)
    return vorticity(flow[..., :1] * right + flow[..., 1:] * np.cross(normal, right), geometry)


def volume_vorticity(flow: np.ndarray, geometry: Geometry) -> np.ndarray:
    """The magnitude of the curl, from (volume, z, y, x, component).

    The curl is the sum of grad(q) x dv/dq over the grid's coordinates q.
    """
    axes = [*enumerate(zip(geometry.axes, geometry.periodic, strict=True))]
    tangents = geometry.basis[::-1]
    if geometry.nodes is not None:
        nodes = geometry.points(*np.indices(geometry.shape, sparse=True))
        tangents = np.stack([_derivative(nodes, at, k, wraps) for k, (at, wraps) in axes], axis=-2)
    gradients, curl = np.linalg.pinv(tangents), np.zeros(flow.shape)
    for k, (at, wraps) in axes:
        curl += np.cross(gradients[..., k], _derivative(flow, at, k + 1, wraps))
    return np.where(np.isnan(flow[..., 0]), np.nan, np.linalg.norm(curl, axis=-1))


def _tangents(geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """dr/dx and dr/dy."""
    if geometry.nodes is None:
        return geometry.basis[0], geometry.basis[1]
    nodes = np.moveaxis(geometry.nodes, -1, 0)
    # Longitudes jump by 360 at a seam, so there the difference is one-sided.
    wraps = [periodic and not geometry.is_spherical for periodic in geometry.periodic]
    right = _derivative(nodes, geometry.x, -1, wraps[1])
    up = _derivative(nodes, geometry.y, -2, wraps[0])
    return np.moveaxis(right, 0, -1), np.moveaxis(up, 0, -1)


def _derivative(values: np.ndarray, at: np.ndarray, axis: int, periodic: bool) -> np.ndarray:
    if not periodic:
        return np.asarray(np.gradient(values.astype(np.float64, copy=False), at, axis=axis))
    seam = (at[1] - at[0] + at[-1] - at[-2]) / 2
    around = np.take(values, np.arange(-1, len(at) + 1), axis, mode="wrap")
    slopes = _derivative(around, np.concatenate([[at[0] - seam], at, [at[-1] + seam]]), axis, False)
    return np.take(slopes, np.arange(1, len(at) + 1), axis)
