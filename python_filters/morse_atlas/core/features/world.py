"""Sizes and distances in the data's coordinates. On the sphere they are in kilometres."""

from dataclasses import replace

import numpy as np

from morse_atlas.core.fields.geometry import Geometry

EARTH_RADIUS = 6371.0


def sample_sizes(geometry: Geometry) -> np.ndarray:
    """Each sample's area or volume; a single number if that is the same for all."""
    if geometry.is_spherical and geometry.z is not None:  # Its height keeps its own unit.
        nodes = (
            geometry.nodes
            if geometry.nodes is None or geometry.nodes.ndim == 3
            else geometry.nodes[0]
        )
        layer = replace(geometry, z=None, basis=geometry.basis[:2], nodes=nodes)
        return np.multiply.outer(np.gradient(geometry.z), sample_sizes(layer))
    is_uniform = geometry.is_even and geometry.nodes is None and not geometry.is_spherical
    at = (
        [np.zeros(()) for _ in geometry.shape]
        if is_uniform
        else np.indices(geometry.shape, float, sparse=True)
    )
    edges = []
    for axis in range(len(geometry.shape)):
        low, high = (
            geometry.points(*(a + shift * (k == axis) for k, a in enumerate(at)))
            for shift in (-0.5, 0.5)
        )
        edges.append(_in_space(high, geometry) - _in_space(low, geometry))
    normals = np.cross(edges[0], edges[1])
    return (
        np.abs(np.sum(normals * edges[2], axis=-1))
        if len(edges) > 2
        else np.linalg.norm(normals, axis=-1)
    )


def _in_space(points: np.ndarray, geometry: Geometry) -> np.ndarray:
    if not geometry.is_spherical:
        return points
    east, north = np.radians(points[..., 0]), np.radians(points[..., 1])
    outward = np.stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], -1
    )
    return EARTH_RADIUS * outward


def distances(
    starts: np.ndarray, ends: np.ndarray, turns: np.ndarray, geometry: Geometry
) -> np.ndarray:
    """Between points of the world. turns: (pair, axis), how often the way crosses each seam."""
    if geometry.is_spherical:
        chords = np.linalg.norm(_in_space(ends, geometry) - _in_space(starts, geometry), axis=1)
        return 2 * EARTH_RADIUS * np.arcsin(np.minimum(chords / (2 * EARTH_RADIUS), 1))
    periods = geometry.points(*np.diag(geometry.shape)) - geometry.points(
        *np.zeros(len(geometry.shape))
    )
    return np.linalg.norm(ends + turns @ periods - starts, axis=1)
