"""A grid, a volume or a mesh, as the kernels see it: samples with neighbours, places and sizes."""

import itertools
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from morse_atlas.core.features.neighbours import Neighbours, grid_neighbours
from morse_atlas.core.features.world import World, sample_places, sample_sizes
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.kernels import kernel
from morse_atlas.core.morse.links import DX, DY, NOWHERE
from morse_atlas.core.morse.meshes import Rings, rings_of


class Samples(NamedTuple):
    """Sample k * len(places) + i lies at places[i] + lifts[k], with size sizes[i] * stretches[k].

    So a straight grid needs only one row's places. A place has three coordinates in space, and
    as a fourth the z of a sample on the sphere.
    """

    around: Neighbours
    on_boundary: np.ndarray
    places: np.ndarray
    sizes: np.ndarray
    lifts: np.ndarray
    stretches: np.ndarray
    sizes_before: np.ndarray  # The running sum of the sizes, from 0.
    periods: np.ndarray
    duals: np.ndarray
    widths: np.ndarray  # On a mesh, how much of a region's rim each vertex stands for.
    normals: np.ndarray  # On a curved mesh, each vertex's.


@dataclass(frozen=True, eq=False)
class Domain:
    """A geometry with all that finding regions on it takes.

    poles: how many rows are added before the first and after the last, to close a globe.
    structure: what the front end of a grid or of a mesh needs besides the samples.
    """

    geometry: Geometry
    world: World
    poles: tuple[int, int]
    samples: Samples
    structure: tuple[object, ...]

    def closed(self, fields: np.ndarray) -> np.ndarray:
        """Add each pole to some fields, as a row that holds the mean of the row around it."""
        if not any(self.poles):
            return fields
        rows = fields[..., [0, -1], :]
        ends = np.broadcast_to(rows.mean(-1, np.float64, keepdims=True), rows.shape)
        parts = ends[..., : self.poles[0], :], fields, ends[..., 2 - self.poles[1] :, :]
        return np.ascontiguousarray(np.concatenate(parts, axis=-2, dtype=fields.dtype))

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of a closed field."""
        *depth, height, width = self.geometry.shape
        return *depth, height + sum(self.poles), width

    def opened(self, values: np.ndarray) -> np.ndarray:
        """Shape a value for each sample as the member's field, without the poles."""
        return values.reshape(self.shape)[..., self.poles[0] : self.shape[-2] - self.poles[1], :]

    def coordinates(self, samples: np.ndarray) -> np.ndarray:
        """Return where some samples lie, in the data's coordinates."""
        *layer, row, column = np.unravel_index(samples, self.shape)
        at = *layer, row - self.poles[0], column
        return sample_places(self.geometry, np.ravel_multi_index(at, self.geometry.shape, "clip"))

    @cached_property
    def boundary(self) -> np.ndarray:
        """The places of the samples on the boundary."""
        outer, inner = np.divmod(np.flatnonzero(self.samples.on_boundary), len(self.samples.sizes))
        return np.asarray(self.samples.places[inner] + self.samples.lifts[outer])


@lru_cache(4)
def domain_of(geometry: Geometry) -> Domain:
    world = World.of(geometry)
    box = _in_four(world.periods), _in_four(world.duals)
    if (surface := geometry.surface) is None:
        poles = _poles_of(geometry)
        *depth, height, width = geometry.shape
        shape = *depth, height + sum(poles), width
        around, touching, on_boundary = _connections(shape, geometry.periodic, poles)
        tables = _grid_tables(geometry, world, poles)
        before = np.append(0, tables[1].cumsum())
        samples = Samples(around, on_boundary, *tables, before, *box, np.empty(0), np.empty((0, 3)))
        periodic = np.array([False, *geometry.periodic][-3:])
        return Domain(geometry, world, poles, samples, (touching, periodic))
    places = _in_four(world.to_space(sample_places(geometry)[0]))
    rings = rings_of(np.ascontiguousarray(surface.triangles, np.int32), len(places))
    sizes, widths, normals, laplacian = _measure_rings(places, rings)
    around = Neighbours(np.arange(len(places), dtype=np.uint32), rings.starts, rings.steps)
    is_curved = not world.is_spherical and np.ptp(surface.points, axis=0).all()
    tables, before = (places, sizes, np.zeros((1, 4)), np.ones(1)), np.append(0, sizes.cumsum())
    samples = Samples(
        around, rings.is_outer, *tables, before, *box, widths, normals[: None if is_curved else 0]
    )
    return Domain(geometry, world, (0, 0), samples, (rings, laplacian))


def _in_four(vectors: np.ndarray, fourth: float | np.ndarray = 0) -> np.ndarray:
    longer = np.empty((*vectors.shape[:-1], 4))
    longer[..., :3], longer[..., 3] = vectors, fourth
    return longer


def _poles_of(geometry: Geometry) -> tuple[int, int]:
    """A full circle of longitudes surrounds a pole if the next row would reach it."""
    if not (geometry.is_spherical and geometry.periodic[-1]) or geometry.periodic[-2]:
        return 0, 0
    *depth, height, width = geometry.shape
    rows = np.array([[-1.01], [height + 0.01]])
    beyond = geometry.points(*np.zeros(len(depth)), rows, np.arange(width))[..., 1]
    first, last = (np.abs(beyond) >= 90).all(axis=1)
    return int(first), int(last)


@lru_cache(4)
def _connections(
    shape: tuple[int, ...], periodic: tuple[bool, ...], poles: tuple[int, int]
) -> tuple[Neighbours, Neighbours, np.ndarray]:
    """Return a grid's neighbours, those that also touch at a corner, and its boundary."""
    touching = [move for move in itertools.product((-1, 0, 1), repeat=len(shape)) if any(move)]
    moves = [move for move in touching if np.count_nonzero(move) == 1]
    if len(shape) == 2:
        moves = np.c_[DY, DX][:NOWHERE].tolist()
    on_boundary = np.zeros(shape, bool)
    for axis in np.flatnonzero(np.logical_not(periodic)):
        ends = [end for end in (0, -1) if not (axis == len(shape) - 2 and poles[end])]
        np.moveaxis(on_boundary, axis, 0)[ends] = True
    around = grid_neighbours(shape, periodic, moves)
    return around, grid_neighbours(shape, periodic, touching), on_boundary.ravel()


def _grid_tables(
    geometry: Geometry, world: World, poles: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the places, sizes, lifts and stretches of `Samples`."""
    if geometry.nodes is None and not world.is_spherical:
        lifts = geometry.points(*np.indices((*geometry.shape[:-1], 1), sparse=True)).reshape(-1, 3)
        row = (geometry.x - geometry.x[0])[:, np.newaxis] * geometry.basis[0]
        *steps, along = (np.abs(np.gradient(axis)) for axis in geometry.axes)
        unit = np.sqrt(np.linalg.det(geometry.basis @ geometry.basis.T))
        stretches = steps[0] if len(steps) == 1 else np.outer(*steps).ravel()
        return _in_four(row), unit * along, _in_four(lifts), stretches
    coordinates, sizes = sample_places(geometry), sample_sizes(geometry)
    places = _in_four(world.to_space(coordinates), coordinates[..., 2] * world.is_spherical)
    rows = np.r_[[0] * poles[0], : sizes.shape[-2], [-1] * poles[1]].astype(int)
    places, sizes = places.take(rows, axis=-3), sizes.take(rows, axis=-2)
    sizes[..., : poles[0], :] = sizes[..., len(rows) - poles[1] :, :] = 0
    return places.reshape(-1, 4), sizes.ravel(), np.zeros((1, 4)), np.ones(1)


@kernel
def _measure_rings(places: np.ndarray, rings: Rings) -> tuple[np.ndarray, ...]:
    """Return each vertex's area, width and normal, and each edge's weight in the Laplacian.

    Those are the cotangent weights (Pinkall and Polthier 1993), which ignore an even slope.
    """
    starts, steps, follows, is_outer = rings
    sizes, widths = np.zeros(len(places)), np.zeros(len(places))
    normals, laplacian = np.zeros((len(places), 3)), np.zeros(steps.size, np.float32)
    for vertex in range(len(places)):
        first, end, here = np.int64(starts[vertex]), np.int64(starts[vertex + 1]), places[vertex]
        largest = total = squares = 0.0
        for edge in range(first, end):
            before = edge - 1 if edge > first else end - 1
            p, q = places[vertex + steps[before]], places[vertex + steps[edge]]
            ax, ay, az = p[0] - here[0], p[1] - here[1], p[2] - here[2]
            bx, by, bz = q[0] - here[0], q[1] - here[1], q[2] - here[2]
            a, b, both = ax**2 + ay**2 + az**2, bx**2 + by**2 + bz**2, ax * bx + ay * by + az * bz
            normal = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
            twice = np.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2)
            if not follows[edge]:
                widths[vertex] += (np.sqrt(a) + np.sqrt(b)) / 2
            elif twice > 0:
                sizes[vertex] += twice / 6
                laplacian[before] += (b - both) / twice
                laplacian[edge] += (a - both) / twice
                for axis in range(3 * (twice > largest)):
                    normals[vertex, axis], largest = normal[axis] / twice, twice
        for edge in range(first, end):
            total, squares = total + laplacian[edge], squares + laplacian[edge] ** 2
        for edge in range(first, end):
            laplacian[edge] *= 0 if is_outer[vertex] else 1 / np.sqrt(total**2 + squares)
        widths[vertex] = widths[vertex] if is_outer[vertex] else np.sqrt(sizes[vertex])
    return sizes, widths, normals, laplacian
