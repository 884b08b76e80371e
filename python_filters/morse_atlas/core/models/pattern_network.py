"""A network that says what kind of pattern arcs form, wherever they lie."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from morse_atlas.core.models.autoencoder import Shape, with_channels
from morse_atlas.core.models.blocks import Residual, activated, inflated, with_channels_last
from morse_atlas.core.models.settings import PATTERN

# By the dimension: the channels of the stem and of each stage, all of which halve the image.
WIDTHS = {2: (16, 32, 64, 128), 3: (12, 32, 48, 64)}
STEM_KERNELS = {2: 5, 3: 3}
HIDDEN_WIDTH = 256


class PatternNetwork(nn.Module):
    """A compact ResNet whose stages are each pooled over the whole image. It has no decoder."""

    architecture, any_size = PATTERN, True

    def __init__(self, shapes: Sequence[Shape], channels: int, latent_size: int, seed: int) -> None:
        super().__init__()
        self.shapes, self.channels, self.latent_size = list(shapes), channels, latent_size
        widths, kernel = WIDTHS[len(shapes[0])], STEM_KERNELS[len(shapes[0])]
        with torch.random.fork_rng(devices=[]):  # The caller's random stream stays as it was.
            torch.default_generator.manual_seed(seed)
            self.stem = nn.Sequential(activated(channels, widths[0], kernel, stride=2))
            self.stages = nn.ModuleList(
                nn.Sequential(activated(inputs, width, stride=2), Residual(width, width, 1, (3, 1)))
                for inputs, width in pairwise(widths)
            )
            if len(shapes[0]) > 2:
                inflated(self)
            pooled = 2 * sum(widths[1:])
            self.head = nn.Sequential(
                nn.BatchNorm1d(pooled),
                nn.Linear(pooled, HIDDEN_WIDTH, bias=False),
                nn.BatchNorm1d(HIDDEN_WIDTH),
                nn.SiLU(),
                nn.Linear(HIDDEN_WIDTH, latent_size, bias=False),
            )

    def forward(self, images: Tensor) -> Tensor:
        """(n, 1 or 2, *space), from 0 to 1, to (n, latent size)."""
        features = self.stem(with_channels_last(with_channels(images, self.channels)))
        moments = []
        for stage in self.stages:
            features = stage(features)
            places = features.movedim(1, -1).flatten(1, -2)
            moments += [places.mean(dim=1).float(), (places * places).mean(dim=1).float()]
        # In logarithms, a hole or a change of density scales all moments by one offset.
        return self.head((torch.cat(moments, dim=1) + 0.01).log())
