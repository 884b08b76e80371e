"""Small, fully convolutional autoencoders that take images of any size."""

import torch
from torch import Tensor, nn

from morse_atlas.core.models import canvas
from morse_atlas.core.models.blocks import HighResolution, Residual, activated, resized
from morse_atlas.core.models.pyramid import Level, LevelDecoder, LevelEncoder, levels_for

# Channels for each cell of 8 x 8 pixels. "Fine" layers have a position for each 4 x 4.
ENCODER_WIDTH, DECODER_WIDTH = 64, 96
HRNET_WIDTHS = (24, 48, 64)

Shape = tuple[int, int]


class CompactEncoder(nn.Module):
    def __init__(self, trunk: list[nn.Module], cells: int, levels: list[Level]) -> None:
        super().__init__()
        self.trunk, self.cells = nn.Sequential(*trunk), cells
        self.levels = nn.ModuleList(LevelEncoder(ENCODER_WIDTH, level) for level in levels)
        # The standard deviation of each number before the fine level.
        deviations = [level.weight for level in levels[:-1] for _ in range(level.size)]
        self.register_buffer("coarse_deviations", torch.tensor(deviations))

    def forward(self, images: Tensor) -> Tensor:
        images = canvas.fitted(images, self.cells).contiguous(memory_format=torch.channels_last)
        features = self.trunk(images)
        return torch.cat([level(features) for level in self.levels], dim=1)


class CompactDecoder(nn.Module):
    def __init__(self, trunk: list[nn.Module], cells: int, levels: list[Level]) -> None:
        super().__init__()
        self.trunk, self.cells = nn.Sequential(nn.ReLU(), *trunk), cells
        self.levels = nn.ModuleList(LevelDecoder(DECODER_WIDTH, level) for level in levels)

    def forward(self, latents: Tensor, height: int, width: int) -> Tensor:
        size = canvas.drawn_size(self.cells, height, width)
        grid = [canvas.cells_along(size[0]), canvas.cells_along(size[1])]
        parts = [level(latents, grid) for level in self.levels]
        features = parts[0].expand(-1, -1, grid[0], grid[1])
        for part in parts[1:]:
            features = part + features
        logits = self.trunk(features)[:, :, : size[0], : size[1]]
        return resized(logits, [height, width]) if size[0] < height or size[1] < width else logits


def _to_fine(channels: int, width: int) -> list[nn.Module]:
    return [activated(channels, width, kernel=8, stride=4)]


def _cells_to_fine(width: int) -> list[nn.Module]:
    return [activated(DECODER_WIDTH, 4 * width, kernel=1), nn.PixelShuffle(2)]


def _to_pixels(width: int, channels: int) -> list[nn.Module]:
    return [nn.Conv2d(width, 16 * channels, 3, padding=1), nn.PixelShuffle(4)]


def _assembled(
    shape: Shape, latent_size: int, encoder: list[nn.Module], decoder: list[nn.Module]
) -> tuple[nn.Module, nn.Module]:
    cells = canvas.cells_along(shape[0]) * canvas.cells_along(shape[1])
    levels = levels_for(cells, latent_size)
    return CompactEncoder(encoder, cells, levels), CompactDecoder(decoder, cells, levels)


def resnet(shape: Shape, channels: int, latent_size: int) -> tuple[nn.Module, nn.Module]:
    encoder = [
        *_to_fine(channels, 32),
        activated(32, ENCODER_WIDTH, stride=2),
        Residual(ENCODER_WIDTH, ENCODER_WIDTH),
    ]
    decoder = [
        Residual(DECODER_WIDTH, DECODER_WIDTH, kernels=(3, 1)),
        *_cells_to_fine(32),
        Residual(32, 32, kernels=(3, 1)),
        *_to_pixels(32, channels),
    ]
    return _assembled(shape, latent_size, encoder, decoder)


def hrnet(shape: Shape, channels: int, latent_size: int) -> tuple[nn.Module, nn.Module]:
    finest = HRNET_WIDTHS[0]
    encoder = [
        *_to_fine(channels, finest),
        HighResolution(HRNET_WIDTHS, 1, level=1, outputs=ENCODER_WIDTH),
    ]
    decoder = [
        Residual(DECODER_WIDTH, DECODER_WIDTH, kernels=(3, 1)),
        *_cells_to_fine(finest),
        HighResolution(HRNET_WIDTHS[:2], 1, level=0, outputs=finest),
        *_to_pixels(finest, channels),
    ]
    return _assembled(shape, latent_size, encoder, decoder)
