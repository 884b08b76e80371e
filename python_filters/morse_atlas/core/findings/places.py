"""Places and directions in the tracks' world, where a seam is no edge."""

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.features.world import World
from morse_atlas.core.fields.geometry import Geometry


def geometry_of(tracks: Tracks) -> Geometry:
    """Return where the tracks' data lies, or refuse tracks that give no findings."""
    if tracks.geometry is None:
        raise AtlasError("These tracks were saved without regions. Track the fields again.")
    if not len(tracks.points["Feature"]):
        raise AtlasError("There are no features. Lower the tracks' threshold, or select more.")
    if tracks.geometry.is_spherical and tracks.geometry.z is not None:
        raise AtlasError(
            "In a volume on the globe, heights and distances have no common unit. Track its levels,"
            " without volumes."
        )
    return tracks.geometry


def axis_periods(world: World) -> np.ndarray:
    """Return the length of a periodic box along each axis of space, or 0 where it is open."""
    lengths = np.abs(world.periods)
    if np.any(np.sort(lengths, axis=1)[:, 1] > 1e-6 * lengths.max(axis=1)):
        raise AtlasError("The periodic box is oblique. Turn its edges onto x, y and z first.")
    return np.asarray(np.where(lengths == lengths.max(axis=1, keepdims=True), lengths, 0).sum(0))


def unwrapped(places: np.ndarray, world: World) -> np.ndarray:
    """Shift each place by whole periods to lie nearest to the one before it."""
    moves = world.offsets(places[:-1], places[1:])
    return np.cumsum(np.concatenate([places[:1], moves]), axis=0)


def compass(normals: np.ndarray) -> np.ndarray:
    """Return east, north and up (..., 3, 3) of a surface whose poles lie on the z axis."""
    x, y, _ = np.moveaxis(up := unit(normals), -1, 0)
    longitudes = np.arctan2(y, x)
    east = np.stack([-np.sin(longitudes), np.cos(longitudes), 0 * x], axis=-1)
    return np.stack([east, np.cross(up, east), up], axis=-2)


def unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300))


def moved(places: np.ndarray, offsets: np.ndarray, world: World) -> np.ndarray:
    """Add offsets to places in space. On a globe they are tangents, and follow great circles."""
    if not world.is_spherical:
        return np.asarray(places + offsets)
    radii = np.linalg.norm(places, axis=-1, keepdims=True)
    turns = np.linalg.norm(offsets, axis=-1, keepdims=True) / radii
    return np.asarray(places * np.cos(turns) + offsets * np.sinc(turns / np.pi))
