"""Arc images of the line segments that TTK's Morse-Smale Complex filter puts out."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.arcs.pixels import draw_segments
from morse_atlas.core.errors import AtlasError

# Mesh points are rounded to this many steps a pixel, which puts float32's 0.1 back on a border.
_MESH_STEPS = 1 << 14


@dataclass(frozen=True)
class Domain:
    """The rectangle (x, y) between the outermost points, and on a grid, its samples per axis."""

    low: tuple[float, float]
    high: tuple[float, float]
    samples: tuple[int, int] | None = None


def draw_separatrices(segments: np.ndarray, domain: Domain, shape: tuple[int, ...]) -> np.ndarray:
    """One image of segments given as (segment, end, xy)."""
    relative = (segments.astype(np.float64) - domain.low) / np.subtract(domain.high, domain.low)
    # On a periodic grid they reach one cell past the last sample.
    beyond = 1 / (np.array(domain.samples) - 1) if domain.samples else 0
    if not np.all((relative >= -0.001) & (relative <= 1.001 + beyond)):
        raise AtlasError("The separatrices leave the domain. Set Domain to the data they are from.")
    pixels = np.array(shape[::-1])
    if domain.samples:
        # Vertices and edge midpoints lie on half cells; the domain reaches one further.
        pixel_size = 2 * np.array(domain.samples)
        halves = _across_seams(np.rint(relative * (pixel_size - 2)), pixel_size)
        lattice = (halves + 1) * pixels
    else:
        pixel_size = np.array([_MESH_STEPS, _MESH_STEPS])
        lattice = np.rint(relative * pixels * pixel_size)
    image = np.zeros(shape, np.uint8)
    draw_segments(image, lattice.astype(np.int64).reshape(-1, 4), *pixel_size)
    return image


def _across_seams(segments: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """Segments in half cells, with those that cross a periodic grid's seam cut in two there.

    Any other segment is at most a cell long. For a point in the cell at the seam, TTK gives one
    past the last sample, or the mean of points at both ends of the grid, which lies far inside.
    """
    for axis, period in enumerate(periods):
        along, seam = segments[..., axis], period - 1
        is_long = np.abs(along[:, :1] - along[:, 1:]) > 2
        along[is_long & (along > 1) & (along < seam - 2)] = seam
        along[is_long & (along <= 1)] += period
        crosses = (along.min(axis=1) < seam) & (along.max(axis=1) > seam)
        start, end = segments[crosses, 0], segments[crosses, 1]
        share = (seam - start[:, [axis]]) / (end - start)[:, [axis]]
        cut = np.rint(start + share * (end - start))
        halves = np.stack([start, cut], axis=1), np.stack([cut, end], axis=1)
        segments = np.concatenate([segments[~crosses], *halves])
        segments[segments[..., axis].max(axis=1) > seam, :, axis] -= period
    return segments
