"""Small, fully convolutional autoencoders that take images of any size.

A code that redraws arcs well changes wholly when they move by two pixels, so alone it makes a poor
map. The latent vector therefore has two parts: a summary, which sets the distances between
members, and the detail, which the decoder reads.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from morse_atlas.core.models import canvas, waves
from morse_atlas.core.models.blocks import HighResolution, Residual, activated
from morse_atlas.core.models.summary import Summary, summary_size

# Channels for each cell of 8 x 8 pixels. "Fine" layers have a position for each 4 x 4.
ENCODER_WIDTH, DECODER_WIDTH = 96, 128
HRNET_WIDTHS = (24, 48, 64)

Shape = tuple[int, int]


class Detail(nn.Module):
    """Between the cells' codes and `size` numbers: their cosine waves, the short ones damped.

    Damping keeps them from disturbing distances, and the decoder undoes it. Where `size` leaves
    room for only part of the last channel, that one loses its shortest waves.
    """

    def __init__(self, shape: Shape, size: int, weight: float) -> None:
        super().__init__()
        self.size = size
        self.cells = canvas.cells_along(shape[0]) * canvas.cells_along(shape[1])
        self.channels = math.ceil(size / self.cells)
        self.gains = nn.Buffer(weight * torch.rsqrt(1 + torch.linspace(0, 14, self.cells)))

    def forward(self, codes: Tensor, grid: tuple[int, int]) -> Tensor:
        codes = functional.pad(codes, [0, grid[1] - codes.shape[3], 0, grid[0] - codes.shape[2]])
        return (waves.amplitudes(codes) * self.gains).flatten(1)[:, : self.size]

    @torch.jit.export
    def codes(self, latents: Tensor, grid: tuple[int, int]) -> Tensor:
        detail = functional.pad(latents[:, -self.size :], [0, -self.size % self.cells])
        codes = waves.superposed(detail.reshape(-1, self.channels, self.cells) / self.gains, grid)
        return codes.contiguous(memory_format=torch.channels_last)


class CompactEncoder(nn.Module):
    def __init__(self, trunk: nn.Module, summary: Summary, detail: Detail) -> None:
        super().__init__()
        self.trunk, self.summary, self.detail = trunk, summary, detail
        self.code = nn.Sequential(
            nn.Conv2d(ENCODER_WIDTH, detail.channels, 1, bias=False),
            nn.BatchNorm2d(detail.channels, affine=False),
        )

    def features(self, images: Tensor) -> Tensor:
        return self.trunk(canvas.padded(images))

    def forward(self, images: Tensor) -> Tensor:
        features = self.features(images)
        summary = self.summary(self.summary.measure(images, features))
        return torch.cat([summary, self.detail_of(images, features)], dim=1)

    def detail_of(self, images: Tensor, features: Tensor) -> Tensor:
        height, width = images.shape[2], images.shape[3]
        grid = canvas.grid_for(self.detail.cells, height, width)
        size = canvas.drawn_size(grid, height, width)
        if size[0] < height or size[1] < width:
            features = self.features(canvas.shrunk(images, size))
        return self.detail(self.code(features), grid)


class CompactDecoder(nn.Module):
    def __init__(self, trunk: nn.Module, detail: Detail) -> None:
        super().__init__()
        self.trunk, self.detail = trunk, detail

    def forward(self, latents: Tensor, height: int, width: int) -> Tensor:
        grid = canvas.grid_for(self.detail.cells, height, width)
        size = canvas.drawn_size(grid, height, width)
        codes = self.detail.codes(latents, grid)
        codes = codes[:, :, : canvas.cells_along(size[0]), : canvas.cells_along(size[1])]
        logits = self.trunk(codes)[:, :, : size[0], : size[1]]
        if size[0] < height or size[1] < width:
            return canvas.enlarged(logits, height, width)
        return logits


def _to_fine(width: int) -> list[nn.Module]:
    return [nn.PixelUnshuffle(4), activated(16, width)]


def _cells_to_fine(width: int) -> list[nn.Module]:
    return [activated(DECODER_WIDTH, 4 * width, kernel=1), nn.PixelShuffle(2)]


def _to_pixels(width: int) -> list[nn.Module]:
    return [nn.Conv2d(width, 16, 3, padding=1), nn.PixelShuffle(4)]


def _assembled(
    shape: Shape, latent_size: int, encoder: list[nn.Module], decoder: list[nn.Module]
) -> tuple[nn.Module, nn.Module]:
    summarized = summary_size(latent_size)
    # The smaller the summary, the more the detail must say about distances.
    detail = Detail(shape, latent_size - summarized, weight=min(16 / summarized, 1))
    return (
        CompactEncoder(nn.Sequential(*encoder), Summary(summarized, ENCODER_WIDTH), detail),
        CompactDecoder(nn.Sequential(activated(detail.channels, DECODER_WIDTH), *decoder), detail),
    )


def resnet(shape: Shape, latent_size: int) -> tuple[nn.Module, nn.Module]:
    """Wide, with few 3 x 3 kernels: on a CPU that learns more in a minute than depth does."""
    encoder = [
        *_to_fine(48),
        activated(48, ENCODER_WIDTH, stride=2),
        Residual(ENCODER_WIDTH, ENCODER_WIDTH, kernels=(1, 1)),
    ]
    decoder = [
        Residual(DECODER_WIDTH, DECODER_WIDTH, kernels=(1, 1)),
        *_cells_to_fine(32),
        Residual(32, 32, kernels=(3, 1)),
        *_to_pixels(32),
    ]
    return _assembled(shape, latent_size, encoder, decoder)


def hrnet(shape: Shape, latent_size: int) -> tuple[nn.Module, nn.Module]:
    finest = HRNET_WIDTHS[0]
    encoder = [*_to_fine(finest), HighResolution(HRNET_WIDTHS, 1, level=1, outputs=ENCODER_WIDTH)]
    decoder = [
        *_cells_to_fine(finest),
        HighResolution(HRNET_WIDTHS[:2], 1, level=0, outputs=finest),
        *_to_pixels(finest),
    ]
    return _assembled(shape, latent_size, encoder, decoder)
