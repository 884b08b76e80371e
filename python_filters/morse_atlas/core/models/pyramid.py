"""The latent vector of a compact network: learned codes on three grids, all read by the decoder.

The fine grid has a cell for each 8 x 8 pixels, the coarse one a quarter as many, and the pooled one
a single cell.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from morse_atlas.core.models.blocks import averaged, convolution, resized
from morse_atlas.core.models.canvas import grid_within

# Shares of the numbers. The rest are pooled over the whole image.
FINE_SHARE, COARSE_SHARE = 7 / 9, 1 / 6
# A fine code changes wholly when arcs move by two pixels, so it has little say in distances.
FINE_WEIGHT, COARSE_WEIGHT, POOLED_WEIGHT = 0.15, 1.0, 2.0


class Level(NamedTuple):
    """A stretch of the latent vector: `channels` codes for each of at most `cells` cells.

    weight: the standard deviation of its numbers, and so its say in the distances.
    """

    start: int
    cells: int
    channels: int
    weight: float

    @property
    def size(self) -> int:
        return self.cells * self.channels


def levels_for(cells: int, latent_size: int) -> list[Level]:
    """Share out the numbers, pooled level first. Each has the finest grid that it can fill."""
    levels, left = [], latent_size
    for share, weight in ((FINE_SHARE, FINE_WEIGHT), (COARSE_SHARE, COARSE_WEIGHT)):
        numbers = min(round(share * latent_size), left - 1)
        while cells > numbers:
            cells //= 4
        if cells > 1:
            left -= numbers // cells * cells
            levels.append(Level(left, cells, numbers // cells, weight))
            cells //= 4
    return [Level(0, 1, left, POOLED_WEIGHT), *reversed(levels)]


class LevelEncoder(nn.Module):
    """Features, (n, width, rows, columns), to one level's numbers."""

    def __init__(self, width: int, level: Level) -> None:
        super().__init__()
        _, self.cells, channels, self.weight = level
        self.code = nn.Conv2d(width, channels, 1, bias=False)
        self.standardized = nn.BatchNorm2d(channels, affine=False)

    def forward(self, features: Tensor) -> Tensor:
        rows, columns = grid_within(self.cells, features.shape[2], features.shape[3])
        if self.cells == 1:
            codes = self.code(features.mean(dim=[2, 3], keepdim=True)).float()
        else:
            codes = self.code(features).float()
            if rows < codes.shape[2] or columns < codes.shape[3]:
                codes = averaged(codes, [rows, columns])
        codes = self.weight * self.standardized(codes).flatten(2)
        return functional.pad(codes, [0, self.cells - rows * columns]).flatten(1)


class LevelDecoder(nn.Module):
    """One level's numbers, out of whole latent vectors, to features on a grid of cells."""

    def __init__(self, width: int, level: Level) -> None:
        super().__init__()
        self.start, self.cells, self.channels, self.weight = level
        self.features = convolution(self.channels, width, kernel=1 if self.cells == 1 else 3)

    def forward(self, latents: Tensor, grid: list[int]) -> Tensor:
        rows, columns = grid_within(self.cells, grid[0], grid[1])
        numbers = latents[:, self.start : self.start + self.channels * self.cells] / self.weight
        codes = numbers.reshape(-1, self.channels, self.cells)[:, :, : rows * columns]
        codes = codes.reshape(-1, self.channels, rows, columns)
        features = self.features(codes.contiguous(memory_format=torch.channels_last))
        if self.cells == 1 or [rows, columns] == grid:
            return features
        return resized(features, grid)
