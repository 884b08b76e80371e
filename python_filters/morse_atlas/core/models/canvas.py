"""How images and volumes of any size share one latent size.

A compact network gives a code to each cell of 8 pixels a side, and its latent vector has room for a
fixed number of cells: the canvas. Smaller images leave cells empty. Larger ones are averaged down.
These functions are compiled into model files, so they keep to what TorchScript knows.
"""

import math

from torch import Tensor
from torch.nn import functional


def cells_of(size: list[int]) -> list[int]:
    return [(pixels + 7) // 8 for pixels in size]


def grid_within(cells: int, grid: list[int]) -> list[int]:
    """The grid of at most so many cells that shrinks this one least."""
    layers, rows, columns = grid[0] if len(grid) > 2 else 1, grid[-2], grid[-1]
    best, least = [1, 1, 1], math.inf
    for fewer_layers in range(1, min(layers, cells) + 1):
        for fewer_rows in range(1, min(rows, cells // fewer_layers) + 1):
            fewer_columns = min(columns, cells // (fewer_layers * fewer_rows))
            cost = rows / fewer_rows + columns / fewer_columns + (layers / fewer_layers - 1)
            if cost < least:
                best, least = [fewer_layers, fewer_rows, fewer_columns], cost
    return best[3 - len(grid) :]


def drawn_size(cells: int, size: list[int]) -> list[int]:
    """The size in pixels that an image has on a canvas of so many cells."""
    grid = grid_within(cells, cells_of(size))
    return [min(pixels, 8 * grid[axis]) for axis, pixels in enumerate(size)]


def fitted(images: Tensor, cells: int) -> Tensor:
    """Images on the canvas, with blank pixels added up to whole cells."""
    size = drawn_size(cells, list(images.shape[2:]))
    if size != list(images.shape[2:]):
        if len(size) > 2:
            images = functional.adaptive_avg_pool3d(images, (size[0], size[1], size[2]))
        else:
            images = functional.adaptive_avg_pool2d(images, (size[0], size[1]))
    margins = [0 if k % 2 == 0 else -size[-1 - k // 2] % 8 for k in range(2 * len(size))]
    return functional.pad(images, margins) if sum(margins) > 0 else images
