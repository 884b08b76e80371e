"""Small, fully convolutional autoencoders that take images of any size.

Their latent vector has two parts. The spectrum holds the codes of the cells as cosine waves, the
short ones damped: a small shift then moves it little, yet the decoder can undo the damping. The
summary describes the image as a whole, wherever its arcs lie.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from morse_atlas.core.models import canvas
from morse_atlas.core.models.blocks import HighResolution, Residual, activated

FINE_WIDTH = 32  # Channels at 4 x 4 pixels a position.
CELL_WIDTH = 64  # Channels at 8 x 8.
HRNET_WIDTHS = (24, 48, 64)

Shape = tuple[int, int]


class Spectrum(nn.Module):
    """Between codes (n, channels, rows, columns) and their `size` longest waves, damped."""

    def __init__(self, shape: Shape, size: int) -> None:
        super().__init__()
        self.size = size
        self.cells = canvas.cells_along(shape[0]) * canvas.cells_along(shape[1])
        self.channels = -(-size // self.cells)
        self.corner = 0.3

    def waves(self, grid: tuple[int, int], device: torch.device) -> tuple[Tensor, Tensor]:
        """Each wave over the cells, longest first, and its gain."""
        frequencies, order = torch.sort(canvas.frequencies(grid), stable=True)
        waves = torch.kron(canvas.cosines(grid[0]), canvas.cosines(grid[1]))[order]
        gains = torch.rsqrt(1 + (frequencies / self.corner).square())
        return waves.to(device), gains[:, None].to(device)

    def forward(self, codes: Tensor, grid: tuple[int, int]) -> Tensor:
        waves, gains = self.waves(grid, codes.device)
        codes = functional.pad(codes, [0, grid[1] - codes.shape[3], 0, grid[0] - codes.shape[2]])
        return (codes.flatten(2) @ (waves * gains).T).flatten(1)[:, : self.size]

    @torch.jit.export
    def codes(self, latents: Tensor, grid: tuple[int, int]) -> Tensor:
        waves, gains = self.waves(grid, latents.device)
        spectrum = functional.pad(latents[:, : self.size], [0, -self.size % self.cells])
        codes = spectrum.reshape(-1, self.cells) @ (waves / gains)
        codes = codes.reshape(-1, self.channels, grid[0], grid[1])
        return codes.contiguous(memory_format=torch.channels_last)


class CompactEncoder(nn.Module):
    def __init__(self, trunk: nn.Module, spectrum: Spectrum, summary_size: int) -> None:
        super().__init__()
        self.trunk = trunk
        self.code = nn.Sequential(
            nn.Conv2d(CELL_WIDTH, spectrum.channels, 1, bias=False),
            nn.BatchNorm2d(spectrum.channels, affine=False),
        )
        self.spectrum = spectrum
        self.summary = nn.Linear(CELL_WIDTH, summary_size).requires_grad_(False)

    def forward(self, images: Tensor) -> Tensor:
        height, width = images.shape[2], images.shape[3]
        grid = canvas.layout(self.spectrum.cells, height, width)
        features = self.trunk(canvas.padded(images))
        summary = self.summary(features.mean(dim=[2, 3]))
        size = canvas.drawn_size(grid, height, width)
        if size[0] < height or size[1] < width:
            features = self.trunk(canvas.padded(canvas.shrunk(images, size)))
        return torch.cat([self.spectrum(self.code(features), grid), summary], dim=1)


class CompactDecoder(nn.Module):
    def __init__(self, trunk: nn.Module, spectrum: Spectrum) -> None:
        super().__init__()
        self.spectrum = spectrum
        self.trunk = trunk

    def forward(self, latents: Tensor, height: int, width: int) -> Tensor:
        grid = canvas.layout(self.spectrum.cells, height, width)
        size = canvas.drawn_size(grid, height, width)
        codes = self.spectrum.codes(latents, grid)
        codes = codes[:, :, : canvas.cells_along(size[0]), : canvas.cells_along(size[1])]
        logits = self.trunk(codes)[:, :, : size[0], : size[1]]
        if size[0] < height or size[1] < width:
            return canvas.enlarged(logits, height, width)
        return logits


def _to_fine(width: int) -> list[nn.Module]:
    return [nn.PixelUnshuffle(4), activated(16, width)]


def _cells_to_fine(width: int) -> list[nn.Module]:
    return [activated(CELL_WIDTH, 4 * width, kernel=1), nn.PixelShuffle(2)]


def _to_pixels(width: int) -> list[nn.Module]:
    return [nn.Conv2d(width, 16, 3, padding=1), nn.PixelShuffle(4)]


def _assembled(
    shape: Shape, latent_size: int, encoder: list[nn.Module], decoder: list[nn.Module]
) -> tuple[nn.Module, nn.Module]:
    summary_size = max(latent_size // 16, 1)
    spectrum = Spectrum(shape, latent_size - summary_size)
    return (
        CompactEncoder(nn.Sequential(*encoder), spectrum, summary_size),
        CompactDecoder(nn.Sequential(activated(spectrum.channels, CELL_WIDTH), *decoder), spectrum),
    )


def resnet(shape: Shape, latent_size: int) -> tuple[nn.Module, nn.Module]:
    encoder = [
        *_to_fine(FINE_WIDTH),
        activated(FINE_WIDTH, CELL_WIDTH, stride=2),
        Residual(CELL_WIDTH, CELL_WIDTH),
    ]
    decoder = [
        Residual(CELL_WIDTH, CELL_WIDTH),
        *_cells_to_fine(FINE_WIDTH),
        Residual(FINE_WIDTH, FINE_WIDTH),
        *_to_pixels(FINE_WIDTH),
    ]
    return _assembled(shape, latent_size, encoder, decoder)


def hrnet(shape: Shape, latent_size: int) -> tuple[nn.Module, nn.Module]:
    finest = HRNET_WIDTHS[0]
    encoder = [*_to_fine(finest), HighResolution(HRNET_WIDTHS, 1, level=1, outputs=CELL_WIDTH)]
    decoder = [
        *_cells_to_fine(finest),
        HighResolution(HRNET_WIDTHS[:2], 1, level=0, outputs=finest),
        *_to_pixels(finest),
    ]
    return _assembled(shape, latent_size, encoder, decoder)
