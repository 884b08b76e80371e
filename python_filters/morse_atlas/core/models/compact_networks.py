"""Small, fully convolutional autoencoders that take images or volumes of any size."""

import math

import torch
from torch import Tensor, nn

from morse_atlas.core.models import canvas
from morse_atlas.core.models.blocks import (
    HighResolution,
    Residual,
    activated,
    inflated,
    resized,
    with_channels_last,
)
from morse_atlas.core.models.pyramid import Level, LevelDecoder, LevelEncoder, levels_for

# Channels for each cell of 8 x 8 pixels. "Fine" layers have a position for each 4 x 4.
ENCODER_WIDTH, DECODER_WIDTH = 64, 96
HRNET_WIDTHS = (24, 48, 64)

Shape = tuple[int, ...]


class CompactEncoder(nn.Module):
    def __init__(self, trunk: list[nn.Module], cells: int, levels: list[Level]) -> None:
        super().__init__()
        self.trunk, self.cells = nn.Sequential(*trunk), cells
        self.levels = nn.ModuleList(LevelEncoder(ENCODER_WIDTH, level) for level in levels)
        # The standard deviation of each number before the fine level.
        deviations = [level.weight for level in levels[:-1] for _ in range(level.size)]
        self.register_buffer("coarse_deviations", torch.tensor(deviations))

    def forward(self, images: Tensor) -> Tensor:
        features = self.trunk(with_channels_last(canvas.fitted(images, self.cells)))
        return torch.cat([level(features) for level in self.levels], dim=1)


class CompactDecoder(nn.Module):
    def __init__(self, trunk: list[nn.Module], cells: int, levels: list[Level]) -> None:
        super().__init__()
        self.trunk, self.cells = nn.Sequential(nn.ReLU(), *trunk), cells
        self.levels = nn.ModuleList(LevelDecoder(DECODER_WIDTH, level) for level in levels)

    def forward(self, latents: Tensor, size: list[int]) -> Tensor:
        drawn = canvas.drawn_size(self.cells, size)
        grid = canvas.cells_of(drawn)
        parts = [level(latents, grid) for level in self.levels]
        features = parts[0].expand(list(parts[0].shape[:2]) + grid)
        for part in parts[1:]:
            features = part + features
        logits = self.trunk(features)
        for axis, side in enumerate(drawn):
            logits = logits.narrow(2 + axis, 0, side)
        return logits if drawn == size else resized(logits, size)


def _to_fine(channels: int, width: int) -> list[nn.Module]:
    return [activated(channels, width, kernel=8, stride=4)]


def _cells_to_fine(width: int, dimensions: int) -> list[nn.Module]:
    return [activated(DECODER_WIDTH, 2**dimensions * width, kernel=1), nn.PixelShuffle(2)]


def _to_pixels(width: int, channels: int, dimensions: int) -> list[nn.Module]:
    return [nn.Conv2d(width, 4**dimensions * channels, 3, padding=1), nn.PixelShuffle(4)]


def _assembled(
    shape: Shape, latent_size: int, encoder: list[nn.Module], decoder: list[nn.Module]
) -> tuple[nn.Module, nn.Module]:
    cells = math.prod(canvas.cells_of([*shape]))
    levels = levels_for(cells, latent_size, len(shape))
    first, second = CompactEncoder(encoder, cells, levels), CompactDecoder(decoder, cells, levels)
    return (inflated(first), inflated(second)) if len(shape) > 2 else (first, second)


def resnet(shape: Shape, channels: int, latent_size: int) -> tuple[nn.Module, nn.Module]:
    encoder = [
        *_to_fine(channels, 32),
        activated(32, ENCODER_WIDTH, stride=2),
        Residual(ENCODER_WIDTH, ENCODER_WIDTH),
    ]
    decoder = [
        Residual(DECODER_WIDTH, DECODER_WIDTH, kernels=(3, 1)),
        *_cells_to_fine(32, len(shape)),
        Residual(32, 32, kernels=(3, 1)),
        *_to_pixels(32, channels, len(shape)),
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
        *_cells_to_fine(finest, len(shape)),
        HighResolution(HRNET_WIDTHS[:2], 1, level=0, outputs=finest),
        *_to_pixels(finest, channels, len(shape)),
    ]
    return _assembled(shape, latent_size, encoder, decoder)
