"""The latent vector of a compact network: learned codes on three grids, all read by the decoder.

The fine grid has cells of 8 pixels a side, the coarse one of 16, and the pooled one a single cell.
"""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from morse_atlas.core.models.blocks import averaged, convolution, resized, with_channels_last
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


def levels_for(cells: int, latent_size: int, dimensions: int) -> list[Level]:
    """Share out the numbers, pooled level first. Each has the finest grid that it can fill."""
    levels, left = [], latent_size
    for share, weight in ((FINE_SHARE, FINE_WEIGHT), (COARSE_SHARE, COARSE_WEIGHT)):
        numbers = min(round(share * latent_size), left - 1)
        while cells > numbers:
            cells //= 2**dimensions
        if cells > 1:
            left -= numbers // cells * cells
            levels.append(Level(left, cells, numbers // cells, weight))
            cells //= 2**dimensions
    return [Level(0, 1, left, POOLED_WEIGHT), *reversed(levels)]


class LevelEncoder(nn.Module):
    """Features, (n, width, *grid), to one level's numbers."""

    def __init__(self, width: int, level: Level) -> None:
        super().__init__()
        _, self.cells, channels, self.weight = level
        self.code = nn.Conv2d(width, channels, 1, bias=False)
        self.standardized = nn.BatchNorm2d(channels, affine=False)

    def forward(self, features: Tensor) -> Tensor:
        own = list(features.shape[2:])
        if self.cells == 1:
            codes = self.code(
                features.mean(dim=list(range(2, features.dim())), keepdim=True)
            ).float()
        else:
            codes, grid = self.code(features).float(), grid_within(self.cells, own)
            codes = codes if grid == own else averaged(codes, grid)
        codes = self.weight * self.standardized(codes).flatten(2)
        return functional.pad(codes, [0, self.cells - codes.shape[2]]).flatten(1)


class LevelDecoder(nn.Module):
    """One level's numbers, out of whole latent vectors, to features on a grid of cells."""

    def __init__(self, width: int, level: Level) -> None:
        super().__init__()
        self.start, self.cells, self.channels, self.weight = level
        self.features = convolution(self.channels, width, kernel=1 if self.cells == 1 else 3)

    def forward(self, latents: Tensor, grid: list[int]) -> Tensor:
        own, count = grid_within(self.cells, grid), 1
        for side in own:
            count *= side
        numbers = latents[:, self.start : self.start + self.channels * self.cells] / self.weight
        codes = numbers.reshape(-1, self.channels, self.cells)[:, :, :count].unflatten(2, own)
        features = self.features(with_channels_last(codes))
        return features if self.cells == 1 or own == grid else resized(features, grid)
