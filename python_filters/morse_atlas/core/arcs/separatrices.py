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


def draw_separatrices(segments: np.ndarray, domain: Domain, shape: tuple[int, int]) -> np.ndarray:
    """One image of segments given as (segment, end, xy)."""
    relative = (segments.astype(np.float64) - domain.low) / np.subtract(domain.high, domain.low)
    if not np.all(np.abs(relative - 0.5) <= 0.501):
        raise AtlasError("The separatrices leave the domain. Set Domain to the data they are from.")
    pixels = np.array(shape[::-1])
    if domain.samples:
        # Vertices and edge midpoints lie on half cells; the domain reaches one further.
        pixel_size = 2 * np.array(domain.samples)
        lattice = (np.rint(relative * (pixel_size - 2)) + 1) * pixels
    else:
        pixel_size = np.array([_MESH_STEPS, _MESH_STEPS])
        lattice = np.rint(relative * pixels * pixel_size)
    image = np.zeros(shape, np.uint8)
    draw_segments(image, lattice.astype(np.int64).reshape(-1, 4), *pixel_size)
    return image
