"""How images of any size share one latent size.

A compact network gives a code to each cell of 8 x 8 pixels, and its latent vector has room for a
fixed number of cells: the canvas. Smaller images leave cells empty. Larger ones are redrawn on it.
These functions are compiled into model files, so they keep to what TorchScript knows.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from morse_atlas.core.models.blocks import resized


def cells_along(pixels: int) -> int:
    return (pixels + 7) // 8


def pixels_along(cells: int) -> int:
    return 8 * cells


def grid_for(cells: int, height: int, width: int) -> tuple[int, int]:
    """The rows and columns of cells that shrink an image least; of equals, the squarest."""
    best, least = 1, math.inf
    for rows in range(1, cells + 1):
        if cells % rows == 0:
            columns = cells // rows
            shrink = max(max(cells_along(height) / rows, cells_along(width) / columns), 1.0)
            cost = shrink + 1e-6 * (rows + columns)
            if cost < least:
                best, least = rows, cost
    return best, cells // best


def drawn_size(grid: tuple[int, int], height: int, width: int) -> tuple[int, int]:
    return min(height, pixels_along(grid[0])), min(width, pixels_along(grid[1]))


def padded(images: Tensor) -> Tensor:
    """Images with blank pixels added up to whole cells."""
    height, width = images.shape[2], images.shape[3]
    return functional.pad(images, [0, -width % 8, 0, -height % 8])


def shrunk(images: Tensor, size: tuple[int, int]) -> Tensor:
    """Each lit pixel lights the larger one that holds its centre, so arcs stay thin and joined."""
    for axis, count in [(2, size[0]), (3, size[1])]:
        shape = list(images.shape)
        doubled_centres = 2 * torch.arange(shape[axis], device=images.device) + 1
        holders = doubled_centres * count // (2 * shape[axis])
        shape[axis] = count
        images = images.new_zeros(shape).index_add_(axis, holders, images)
    return images.clamp(max=1.0)


def enlarged(logits: Tensor, height: int, width: int) -> Tensor:
    """The way back from `shrunk`. An arc lights only some small pixels of a large one."""
    lit_share = (logits.shape[2] / height + logits.shape[3] / width) / 2
    return torch.logit(resized(torch.sigmoid(logits), [height, width]) * lit_share, eps=1e-4)
