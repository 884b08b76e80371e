"""The part of a latent vector that sets the distances between members.

complexity  the squared share of lit pixels, which grows as the number of Morse cells does
regularity  how well the image matches a copy of itself that is moved far, as a lattice does
texture     the network's features pooled over the image, so wherever the arcs lie
layout      the image's longest cosine waves, which a small shift changes little

A small network then corrects them all a little, to bring noisy and shifted copies together.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from morse_atlas.core.models import waves

FULL_SIZE = 192
TEXTURE_SIZE = 16
MEASURED_WAVES = 448
# With these weights complexity is the first principal axis wherever it varies widely.
COMPLEXITY_WEIGHT = 500.0
REGULARITY_WEIGHT = 8.0
BLUR = 0.9 / 64  # Of the layout, as a share of the image's side.


def summary_size(latent_size: int) -> int:
    """One number in 32, or more once the decoder has its 256 numbers."""
    return min(max(latent_size // 32, latent_size - 256, 1), FULL_SIZE)


def regularity(images: Tensor) -> Tensor:
    """The logarithm of the highest autocorrelation at shifts of 1/6 to 1/2 of the side; (n, 1)."""
    coarse = functional.adaptive_avg_pool2d(images.float(), 32)
    coarse = coarse - coarse.mean(dim=[2, 3], keepdim=True)
    spectrum = torch.fft.rfft2(coarse, s=[48, 48])  # Padded, so that these shifts do not wrap.
    overlaps = torch.fft.irfft2(spectrum * spectrum.conj())
    steps = 48 * torch.fft.fftfreq(48, device=images.device)
    shifts = torch.hypot(steps[:, None], steps)
    best = (overlaps * ((shifts > 4.9) & (shifts < 15.9))).amax(dim=[2, 3])
    return torch.log(best / (overlaps[:, :, 0, 0] + 1e-3) + 0.01)


class Summary(nn.Module):
    """Until `fit_summary` has run, it gives no texture and no correction."""

    def __init__(self, size: int, channels: int) -> None:
        super().__init__()
        self.size, self.pooled_size, self.measured_waves = size, 1 + 2 * channels, MEASURED_WAVES
        self.complexity_weight, self.regularity_weight = COMPLEXITY_WEIGHT, REGULARITY_WEIGHT
        measured, textures = self.pooled_size + MEASURED_WAVES, min(size // 4, TEXTURE_SIZE)
        self.centre = nn.Buffer(torch.zeros(measured))
        self.spread = nn.Buffer(torch.ones(measured))
        self.texture = nn.Buffer(torch.zeros(self.pooled_size, textures))
        # A Gaussian blur: the k-th longest wave has about sqrt(k / pi) cycles a side.
        ranks = torch.arange(max(size - 2 - textures, 0))
        self.blur = nn.Buffer(torch.exp(-2 * math.pi * BLUR**2 * ranks))
        hidden = min(4 * size, 256)
        self.correction = nn.Sequential(
            nn.Linear(measured, hidden),
            nn.SiLU(),
            nn.Linear(hidden, hidden),
            nn.SiLU(),
            nn.Linear(hidden, size),
        ).requires_grad_(False)
        self.forget()

    def forget(self) -> None:
        nn.init.zeros_(self.texture)
        for weight in self.correction[-1].parameters():
            nn.init.zeros_(weight)

    def measure(self, images: Tensor, features: Tensor) -> Tensor:
        """Regularity, the features' means and root mean squares, and the waves as if 64 x 64."""
        features = features.float()
        pooled = [features.mean(dim=[2, 3]), features.square().mean(dim=[2, 3]).sqrt()]
        longest = waves.amplitudes(images[:, 0], self.measured_waves).float()
        longest = longest * (64 / math.sqrt(images.shape[2] * images.shape[3]))
        longest = functional.pad(longest, [0, self.measured_waves - longest.shape[1]])
        return torch.cat([regularity(images), pooled[0], pooled[1], longest], dim=1)

    def parts(self, measures: Tensor) -> tuple[Tensor, Tensor]:
        """The summary before its correction, and that correction."""
        standard = (measures - self.centre) / self.spread
        longest = measures[:, self.pooled_size :]
        complexity = self.complexity_weight * (longest[:, :1] / 64).square()
        regular = self.regularity_weight * (measures - self.centre)[:, :1]
        texture = standard[:, : self.pooled_size] @ self.texture
        layout = longest[:, : len(self.blur)] * self.blur
        plain = torch.cat([complexity, regular, texture.float(), layout], dim=1)[:, : self.size]
        return plain, self.correction(standard)

    def forward(self, measures: Tensor) -> Tensor:
        plain, correction = self.parts(measures)
        return plain + correction
