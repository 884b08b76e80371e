"""The vorticity and the Q criterion of a flow, by true distances: on grids, globes and meshes.

The quantity "curl" is positive where the flow turns counter-clockwise, as seen from above.
"vorticity" is its magnitude. "q" is half of rotation squared less strain squared, which is minus
half the trace of the squared velocity gradient (Hunt, Wray and Moin 1988).
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.orientation import plane_axes
from morse_atlas.core.fields.surfaces import Surface, on_unit_sphere

EARTH_RADIUS = 6_371_000.0  # In metres, so that winds in m/s give a vorticity in 1/s.


def _from_slopes(
    slope: Callable[[int, np.ndarray], np.ndarray],
    tangents: tuple[np.ndarray, np.ndarray],
    upward: np.ndarray,
    quantity: str,
) -> np.ndarray:
    """Return the signed quantity in the plane of two tangents.

    slope: takes a tangent's number and a vector. It returns that vector's product with the flow's
        change along the tangent.
    """
    right, up = tangents
    normal = np.cross(right, up)
    area = np.linalg.norm(normal, axis=-1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        if quantity != "q":
            area *= np.sign(np.sum(normal * upward, axis=-1, keepdims=True))
            return np.asarray(slope(0, up / area) - slope(1, right / area))
        first, second = np.cross(up, normal) / area**2, np.cross(normal, right) / area**2
        stretching = slope(0, first) ** 2 + slope(1, second) ** 2
        return np.asarray(-stretching / 2 - slope(0, second) * slope(1, first))


def _as_asked(signed: np.ndarray, flow: np.ndarray, quantity: str) -> np.ndarray:
    signed[np.isnan(flow[..., 0])] = np.nan
    return np.abs(signed, out=signed) if quantity == "vorticity" else signed


def on_grid(
    flow: np.ndarray, geometry: Geometry, quantity: str, upward: np.ndarray | None = None
) -> np.ndarray:
    """Return the quantity of (field, y, x, component) within the grid's surface.

    Three components are the world's. Two lie in the grid's plane: on the sphere, east and north.
    """
    right, up = _tangents(geometry)
    if geometry.is_spherical:
        latitude = np.radians(geometry.points(*np.indices(geometry.shape, sparse=True))[..., 1])
        shares = np.stack([np.cos(latitude), np.ones_like(latitude), np.zeros_like(latitude)], -1)
        metres = EARTH_RADIUS * np.pi / 180 * shares
        right, up = right * metres, up * metres
    middle = (geometry.shape[0] // 2, geometry.shape[1] // 2)[: right.ndim - 1]
    plane = plane_axes(right[middle], up[middle])

    @cache
    def derivative(tangent: int, part: int) -> np.ndarray:
        axis, at = -1 - tangent, geometry.axes[-1 - tangent]
        change = _derivative(flow[..., part], at, axis, geometry.periodic[axis])
        if geometry.is_spherical and part < 2:  # East and north turn as one goes east.
            turn = (right, up)[tangent][..., 0] * np.tan(latitude) / EARTH_RADIUS
            change += (2 * part - 1) * turn * flow[..., 1 - part] if turn.any() else 0
        return change

    def slope(tangent: int, vector: np.ndarray) -> np.ndarray:
        parts = enumerate(range(3) if flow.shape[-1] == 3 else plane)
        terms = [derivative(tangent, p) * vector[..., k] for p, k in parts if vector[..., k].any()]
        return sum(terms[1:], terms[0]) if terms else np.zeros(flow.shape[:-1])

    upward = np.cross(*np.eye(3)[plane]) if upward is None else upward
    signed = _from_slopes(slope, (right, up), upward, quantity)
    for pole, ring in ((0, 1), (-1, -2)) if geometry.is_spherical else ():
        if np.all(np.abs(np.cos(latitude[pole])) < 1e-6):  # There the formula divides by zero.
            signed[:, pole] = np.ma.masked_invalid(signed[:, [ring]]).mean(-1).filled(np.nan)
    return _as_asked(signed, flow, quantity)


def along_grid(flow: np.ndarray, geometry: Geometry, quantity: str) -> np.ndarray:
    """Return the same for two components of which the first follows the rows of the grid."""
    nodes, normal = geometry.points(*np.indices(geometry.shape)), np.array([0.0, 0, 1])
    if geometry.is_spherical:  # In space, a pole and a seam are places like any other.
        nodes = EARTH_RADIUS * (normal := on_unit_sphere(nodes[..., 0], nodes[..., 1]))
    geometry = replace(geometry, nodes=nodes, is_spherical=False)
    right = _tangents(geometry)[0]
    right /= np.linalg.norm(right, axis=-1, keepdims=True)
    in_space = flow[..., :1] * right + flow[..., 1:] * np.cross(normal, right)
    return on_grid(in_space, geometry, quantity, normal)


def on_surface(flow: np.ndarray, surface: Surface, quantity: str) -> np.ndarray:
    """Return the quantity of (field, vertex, component), as a mean over each vertex's triangles.

    Above is outside on a globe, and on any other curved surface where the triangles' normals point.
    """
    points, corners = surface.points, surface.triangles.T
    frame = np.eye(3)[: flow.shape[-1]]
    if surface.in_degrees:
        east = on_unit_sphere(surface.lon_lat[:, 0] + 90, np.zeros(1))
        frame = np.stack([east, np.cross(points, east), points], axis=1)[:, : flow.shape[-1]]
        points = EARTH_RADIUS * points
    right, up = points[corners[1:]] - points[corners[0]]
    upward = np.cross(right, up)
    areas = np.linalg.norm(upward, axis=1)
    if surface.is_globe:
        upward = surface.directions[corners[0]]
    elif not np.ptp(points, axis=0).all():
        plane = np.eye(3)[plane_axes(right[areas.argmax()], up[areas.argmax()])]
        upward, frame = np.cross(*plane), plane if flow.shape[-1] == 2 else frame

    def at_vertices(vectors: np.ndarray) -> np.ndarray:
        in_space = (vectors[:, np.newaxis] @ frame)[:, 0]
        changes = in_space[corners[1:]] - in_space[corners[0]]
        signed = _from_slopes(
            lambda tangent, vector: np.sum(changes[tangent] * vector, axis=1),
            (right, up),
            upward,
            quantity,
        )
        weights = np.where(np.isfinite(signed), areas, 0)
        total, weight = (
            np.bincount(corners.ravel(), np.tile(part, 3), len(points))
            for part in (weights * np.nan_to_num(signed), weights)
        )
        return np.asarray(total / np.where(weight, weight, np.nan))

    return _as_asked(np.stack([*map(at_vertices, flow)]), flow, quantity)


def in_volume(flow: np.ndarray, geometry: Geometry, quantity: str) -> np.ndarray:
    """Return the quantity of (volume, z, y, x, component). The signed curl is that around z."""
    axes = [*enumerate(zip(geometry.axes, geometry.periodic, strict=True))]
    tangents = geometry.basis[::-1]
    if geometry.nodes is not None:
        nodes = geometry.points(*np.indices(geometry.shape, sparse=True))
        tangents = np.stack([_derivative(nodes, at, k, wraps) for k, (at, wraps) in axes], axis=-2)
    gradients = np.linalg.pinv(tangents)
    changes = (_derivative(flow, at, k + 1, wraps) for k, (at, wraps) in axes)
    if quantity == "q":
        mixed = [(change[..., np.newaxis, :] @ gradients)[..., 0, :] for change in changes]
        signed = -sum(mixed[j][..., k] * mixed[k][..., j] for j, k in np.ndindex(3, 3)) / 2
    else:
        curl = sum(np.cross(gradients[..., k], change) for k, change in enumerate(changes))
        signed = np.take(curl, 2, -1) if quantity == "curl" else np.linalg.norm(curl, axis=-1)
    return _as_asked(np.asarray(signed), flow, quantity)


def _tangents(geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """Return the change of position along x, and that along y."""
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
