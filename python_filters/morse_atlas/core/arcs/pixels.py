"""The pixel rule: a pixel is lit if some length of arc lies in it.

Coordinates are integers on a lattice that has the pixel borders on it, so that borders and
corners are decided exactly. Pixels are half-open, but the last one includes the domain's edge.
"""

import numpy as np

from morse_atlas.core.kernels import kernel, subroutine


@subroutine
def pixel_entered(start: int, heading: int, size: int, count: int) -> int:
    return min(max((start - (heading < 0)) // size, 0), count - 1)


@subroutine
def draw_segment(
    image: np.ndarray, x0: int, y0: int, x1: int, y1: int, pixel_width: int, pixel_height: int
) -> None:
    dx, dy = x1 - x0, y1 - y0
    if dx == 0 and dy == 0:
        return
    rows, columns = image.shape
    column = pixel_entered(x0, dx, pixel_width, columns)
    row = pixel_entered(y0, dy, pixel_height, rows)
    last_column = pixel_entered(x1, -dx, pixel_width, columns)
    last_row = pixel_entered(y1, -dy, pixel_height, rows)
    image[row, column] = 1
    while column != last_column or row != last_row:
        # Which border comes first, by cross-multiplying; at a corner, both do.
        to_column = abs(((column + (dx > 0)) * pixel_width - x0) * dy)
        to_row = abs(((row + (dy > 0)) * pixel_height - y0) * dx)
        across = column != last_column and (row == last_row or to_column <= to_row)
        along = row != last_row and (column == last_column or to_row <= to_column)
        column += across * (1 if dx > 0 else -1)
        row += along * (1 if dy > 0 else -1)
        image[row, column] = 1


@kernel
def draw_segments(
    image: np.ndarray, segments: np.ndarray, pixel_width: int, pixel_height: int
) -> None:
    """Draw rows of (x0, y0, x1, y1)."""
    for x0, y0, x1, y1 in segments:
        draw_segment(image, x0, y0, x1, y1, pixel_width, pixel_height)


@subroutine
def mark_edges(
    passed: np.ndarray, edges: np.ndarray, steps: np.ndarray, pixel_of: np.ndarray, bit: int
) -> None:
    """Sets a bit in the pixels of both ends of each (vertex, direction)."""
    for k in range(len(edges)):
        passed[pixel_of[np.uint32(edges[k, 0])]] |= bit
        passed[pixel_of[np.uint32(edges[k, 0] + steps[edges[k, 1]])]] |= bit
