"""How images of any size share one latent size.

A compact network gives a code to each cell of 8 x 8 pixels, and its latent vector has room for a
fixed number of cells: the canvas. Smaller images leave cells empty. Larger ones are averaged down.
These functions are compiled into model files, so they keep to what TorchScript knows.
"""

import math

from torch import Tensor
from torch.nn import functional


def cells_along(pixels: int) -> int:
    return (pixels + 7) // 8


def grid_within(cells: int, rows: int, columns: int) -> tuple[int, int]:
    """The grid of at most so many cells that shrinks a grid of these rows and columns least."""
    best, least = (1, 1), math.inf
    for fewer_rows in range(1, min(rows, cells) + 1):
        fewer_columns = min(columns, cells // fewer_rows)
        cost = rows / fewer_rows + columns / fewer_columns
        if cost < least:
            best, least = (fewer_rows, fewer_columns), cost
    return best


def drawn_size(cells: int, height: int, width: int) -> tuple[int, int]:
    """The size in pixels that an image has on a canvas of so many cells."""
    rows, columns = grid_within(cells, cells_along(height), cells_along(width))
    return min(height, 8 * rows), min(width, 8 * columns)


def fitted(images: Tensor, cells: int) -> Tensor:
    """Images on the canvas, with blank pixels added up to whole cells."""
    height, width = drawn_size(cells, images.shape[2], images.shape[3])
    if height < images.shape[2] or width < images.shape[3]:
        images = functional.adaptive_avg_pool2d(images, (height, width))
    if height % 8 or width % 8:
        images = functional.pad(images, [0, -width % 8, 0, -height % 8])
    return images
