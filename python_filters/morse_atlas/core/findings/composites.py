"""The mean of a field around features, in units of each one's radius."""

from functools import cached_property, lru_cache

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree

from morse_atlas.core.features.tracks import positions_of
from morse_atlas.core.features.world import World, sample_places, sample_sizes
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.findings.places import compass, moved, unit
from morse_atlas.core.findings.settings import COMPOSITE_REACH
from morse_atlas.core.tables import Columns, rows_with_ids
from morse_atlas.core.time.series import rows_by

_SIDES = {2: 31, 3: 19}  # Samples along each axis, by the dimension.
_FEATURES_AT_ONCE = 256


def composite_sums(
    fields: Collection, points: Columns, groups: np.ndarray, count: int
) -> np.ndarray:
    """Return (2, group, *space): the sums of the values around the points, and how many there are.

    Holes, and whatever lies outside the domain, count for nothing.
    """
    axis = np.linspace(-COMPOSITE_REACH, COMPOSITE_REACH, _SIDES[fields.dimensions])
    window = np.stack(np.meshgrid(*[axis] * fields.dimensions, indexing="ij")[::-1], axis=-1)
    sums = np.zeros((2, count, window[..., 0].size))
    places, by_member = positions_of(points), rows_by(points["MemberId"])
    used = fields.take(rows_with_ids(fields.columns["MemberId"], np.unique(points["MemberId"])))
    for batch, values in used.map(lambda _, values: values, "Averaging around the features"):
        for row, field in enumerate(values, batch.start):
            sampler, own = _sampler(used.geometry(row)), by_member[row]
            for rows in np.split(own, range(_FEATURES_AT_ONCE, len(own), _FEATURES_AT_ONCE)):
                offsets = np.multiply.outer(points["Radius"][rows], window.reshape(-1, field.ndim))
                around = sampler.around(field, places[rows], offsets)
                is_known = np.isfinite(around)
                for group in np.unique(groups[rows]):
                    picked = groups[rows] == group
                    sums[0, group] += around[picked].sum(axis=0, where=is_known[picked])
                    sums[1, group] += is_known[picked].sum(axis=0)
    _sampler.cache_clear()
    return sums.reshape(2, count, *window.shape[:-1])


class _Sampler:
    """Reads fields of one geometry between their samples."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry, self.world = geometry, World.of(geometry)
        self.is_straight = geometry.nodes is None and geometry.surface is None

    def around(self, field: np.ndarray, places: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Return the values at (place, offset), with offsets along each place's own axes."""
        centres = self.world.to_space(places)
        offsets = offsets @ self._axes_at(centres)[:, : field.ndim]
        wanted = moved(centres[:, np.newaxis], offsets, self.world).reshape(-1, 3)
        read = self._interpolated if self.is_straight else self._from_nearest
        return read(field, wanted).reshape(offsets.shape[:2])

    def _axes_at(self, centres: np.ndarray) -> np.ndarray:
        """Return the world's axes as they lie on the data, or on a round surface east and north."""
        if self.world.is_spherical:
            return compass(centres)
        if self.geometry.z is not None:
            return np.eye(3)[np.newaxis]
        normals = (
            self._normals[:1] if self.is_straight else self._normals[self._tree.query(centres)[1]]
        )
        if (up := self._upright_axis) is None:
            return compass(normals)
        first = np.eye(3)[int(up == 0)]
        right = unit(first - normals * (normals @ first)[:, np.newaxis])
        ahead = np.cross(normals, right)
        return np.stack([right, ahead * np.sign(ahead[:, [2 - (up == 2)]])], axis=1)

    def _interpolated(self, field: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        geometry, indices = self.geometry, []
        along = (self.world.from_space(wanted) - geometry.origin) @ np.linalg.pinv(geometry.basis)
        if self.world.is_spherical:
            along[:, 0] = (along[:, 0] - geometry.x.min()) % 360 + geometry.x.min()
        for axis, at, wraps in zip(geometry.axes, along.T[::-1], geometry.periodic, strict=True):
            sign = np.sign(axis[-1] - axis[0])
            axis, at = sign * (axis - axis[0]), sign * (at - axis[0])
            if wraps:
                axis = np.append(axis, axis[-1] * len(axis) / (len(axis) - 1))
                at %= axis[-1]
            indices.append(np.interp(at, axis, np.arange(len(axis)), left=np.nan, right=np.nan))
        values = np.full(len(wanted), np.nan)
        is_inside = np.isfinite(indices).all(axis=0)
        values[is_inside] = map_coordinates(
            field.astype(np.result_type(field, np.float32), copy=False),
            np.array(indices)[:, is_inside],
            order=1,
            mode="grid-wrap",
        )
        return values

    def _from_nearest(self, field: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Weigh the nearest samples by their inverse squared distances."""
        distances, nearest = self._tree.query(wanted, k=2**field.ndim)
        spacings, offsets = self._spacings[nearest], wanted - self._tree.data[nearest[:, 0]]
        if field.ndim == 2:  # Only the distance along the surface tells that it has ended.
            normals = self._normals[nearest[:, 0]]
            offsets -= normals * np.sum(normals * offsets, axis=1, keepdims=True)
        weights = 1 / (distances + 1e-6 * spacings.max()) ** 2
        values = (field.ravel()[nearest] * weights).sum(axis=1) / weights.sum(axis=1)
        return np.where(np.linalg.norm(offsets, axis=1) <= spacings.max(axis=1), values, np.nan)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.world.to_space(sample_places(self.geometry).reshape(-1, 3)))

    @cached_property
    def _spacings(self) -> np.ndarray:
        return np.asarray(np.ravel(sample_sizes(self.geometry)) ** (1 / len(self.geometry.shape)))

    @cached_property
    def _normals(self) -> np.ndarray:
        if self.is_straight:
            return unit(np.cross(*self.geometry.basis))[np.newaxis]
        places = self._tree.data
        if self.world.is_spherical:
            return unit(places)
        if (surface := self.geometry.surface) is None:
            edges = np.gradient(places.reshape(*self.geometry.shape, 3), axis=(1, 0))
            return unit(np.cross(*edges).reshape(-1, 3))
        edges = np.diff(places[surface.triangles], axis=1)
        normals = np.zeros_like(places)
        np.add.at(normals, surface.triangles, np.cross(edges[:, :1], edges[:, 1:]))
        return unit(normals)

    @cached_property
    def _upright_axis(self) -> int | None:
        """The axis that a plane or a terrain faces; None if the surface turns over."""
        up = int(np.abs(self._normals).sum(axis=0).argmax())
        return up if self._normals[:, up].min() * self._normals[:, up].max() >= 0 else None


_sampler = lru_cache(2)(_Sampler)
