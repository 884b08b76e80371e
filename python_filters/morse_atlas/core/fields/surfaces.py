"""Triangle meshes that fields lie on, and the grids on which maps see them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from morse_atlas.core.errors import AtlasError

_SAMPLES_PER_CELL = 4
_SAMPLE_LIMITS = {2: (256**2, 2048**2), 3: (64**3, 160**3)}  # By the dimension.
_MIN_ACROSS = 16
_ROUND_WITHIN, _MAX_SAG = 0.02, 0.15  # In radii: a sphere's vertices, and its triangles' centres.
_TRIANGLES_AT_ONCE = 2**16


def even_axes(low: np.ndarray, sides: np.ndarray, cells: int) -> list[np.ndarray]:
    """Return the centres of the squares or cubes that sample a mesh's bounds, with x last."""
    wanted = np.clip(_SAMPLES_PER_CELL * cells, *_SAMPLE_LIMITS[len(sides)])
    counts = np.maximum(np.rint(sides / (sides.prod() / wanted) ** (1 / len(sides))), _MIN_ACROSS)
    return [low[k] + (np.arange(n) + 0.5) * sides[k] / n for k, n in enumerate(counts)][::-1]


def on_unit_sphere(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Return the points (..., 3) at longitudes and latitudes in degrees."""
    east, north = np.broadcast_arrays(np.radians(lon, dtype=float), np.radians(lat, dtype=float))
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], -1)


@dataclass(frozen=True, eq=False)
class Surface:
    """Points (vertex, 3) in the file's coordinates and `units`, and triangles (triangle, 3).

    in_degrees: the file gives longitudes and latitudes, so the points lie on the unit sphere.
    """

    points: np.ndarray
    triangles: np.ndarray
    in_degrees: bool = False
    units: str = ""

    @cached_property
    def centre(self) -> np.ndarray:
        """Return the centre of the sphere that fits the points best."""
        if self.in_degrees:
            return np.zeros(3)
        near = self.points - (mean := self.points.mean(axis=0))
        fit = np.linalg.lstsq(2 * near, (squares := (near**2).sum(1)) - squares.mean(), rcond=None)
        return np.asarray(mean + fit[0])

    @cached_property
    def is_globe(self) -> bool:
        """Tell whether it has longitudes and latitudes, or is a sphere around its centre."""
        offsets = self.points - self.centre
        if self.in_degrees or not np.all((offsets.min(axis=0) < 0) & (offsets.max(axis=0) > 0)):
            return self.in_degrees
        radii = np.linalg.norm(offsets, axis=1)
        sags = 1 - np.linalg.norm(offsets[self.triangles].mean(axis=1), axis=1) / radii.mean()
        return bool(np.ptp(radii) < _ROUND_WITHIN * radii.mean() and sags.max() < _MAX_SAG)

    @cached_property
    def directions(self) -> np.ndarray:
        """Return the unit vector from the centre to each point."""
        offsets = self.points - self.centre
        return np.asarray(offsets / np.linalg.norm(offsets, axis=1, keepdims=True))

    @cached_property
    def lon_lat(self) -> np.ndarray:
        """Return each point's longitude and latitude in degrees, with the poles on the z axis."""
        x, y, z = self.directions.T
        return np.degrees(np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))

    @cached_property
    def axes(self) -> list[np.ndarray]:
        """Return the y and x of the grid that samples it. On a globe they are in degrees."""
        low, sides = self.points[:, :2].min(axis=0), np.ptp(self.points[:, :2], axis=0)
        if self.is_globe:
            edges = np.diff(self.directions[self.triangles], axis=1)
            margin = np.degrees(np.linalg.norm(edges, axis=-1).max())
            lon, lat = np.sort(self.lon_lat, axis=0).T
            gaps = np.diff(lon, prepend=lon[-1] - 360)
            west, width = lon[gaps.argmax()], 360 - gaps.max()
            west, width = (west, width) if gaps.max() > margin else (-180, 360)
            ends = lat[[0, -1]]
            south, north = np.where(np.abs(ends) > 90 - margin, 90 * np.sign(ends), ends)
            low, sides = np.array([west, south]), np.array([width, north - south])
        return even_axes(low, sides, len(self.points))

    def sampled(self, values: np.ndarray) -> np.ndarray:
        """Interpolate (field, vertex) linearly onto the `axes`. Outside the mesh is a hole."""
        vertices, weights = self._interpolation
        nearest, *others = values.astype(kind := np.result_type(values.dtype, "f4")).T[vertices]
        # Differences keep a plateau exactly flat. A hole reaches half way to its neighbours.
        rises = np.subtract(others, nearest)
        shares = weights[1:, :, np.newaxis] * np.isfinite(rises)
        total = weights[0, :, np.newaxis] + shares.sum(axis=0)
        fields = (nearest + (shares * np.nan_to_num(rises)).sum(axis=0) / total).T
        return np.ascontiguousarray(fields, kind).reshape(len(values), *map(len, self.axes))

    @cached_property
    def _interpolation(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the vertices of each sample's triangle and their weights, the highest first."""
        from scipy.spatial import KDTree

        y, x = (part.ravel() for part in np.meshgrid(*self.axes, indexing="ij"))
        if self.is_globe:
            points, samples = self.directions, on_unit_sphere(x, y)
        elif np.ptp(self.points[:, 2]):
            raise AtlasError(
                "A curved surface has no map unless it is a sphere. Its features can be tracked."
                " For a map, flatten it, as Transform does with a Scale of 0 in z, or use Slice."
            )
        else:  # Seen from just below, a plane is projected as a sphere is from its centre.
            eye = self.points[0] - [0, 0, np.ptp(x)]
            points = self.points - eye
            samples = np.stack([x, y, 0 * x + self.points[0, 2]], 1) - eye
        tree = KDTree(samples)
        vertices, weights = np.zeros((len(x), 3), int), np.full((len(x), 3), np.nan)
        for part in np.array_split(self.triangles, len(self.triangles) // _TRIANGLES_AT_ONCE + 1):
            corners = points[part]
            centres = corners.mean(axis=1)
            centres /= np.linalg.norm(centres, axis=1, keepdims=True) if self.is_globe else 1
            reach = np.linalg.norm(corners - centres[:, np.newaxis], axis=-1).max(axis=1)
            near = tree.query_ball_point(centres, 1.001 * reach)
            at = np.fromiter(chain.from_iterable(near), int)
            own = np.repeat(np.arange(len(part)), [*map(len, near)])
            # A ray's barycentric coordinates are the volumes that it spans with the opposite edges.
            walls = np.cross(corners[:, [1, 2, 0]], corners[:, [2, 0, 1]])
            shares = np.einsum("pkd,pd->pk", walls[own], samples[at])
            with np.errstate(divide="ignore", invalid="ignore"):
                shares /= shares.sum(axis=1, keepdims=True)
            inside = shares.min(axis=1) > -1e-6
            vertices[at[inside]], weights[at[inside]] = part[own[inside]], shares[inside]
        order = np.argsort(-weights.T, axis=0)
        return np.take_along_axis(vertices.T, order, 0), np.take_along_axis(weights.T, order, 0)
