"""An encoder and a decoder as one network, built from a few numbers."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from morse_atlas.core.models import compact_networks, paper_networks


class Architecture(NamedTuple):
    halves: Callable[[tuple[int, int], int], tuple[nn.Module, nn.Module]]
    any_size: bool
    epochs: int = 200  # The paper's, and the most that the fast recipe takes unasked.


ARCHITECTURES = {
    "resnet": Architecture(compact_networks.resnet, any_size=True),
    "hrnet": Architecture(compact_networks.hrnet, any_size=True),
    "paper-resnet18": Architecture(paper_networks.resnet18, any_size=False),
    "paper-hrnet": Architecture(paper_networks.hrnet, any_size=False, epochs=50),
}


class Autoencoder(nn.Module):
    """Calling it encodes. `decoder` gives logits, and `decode` probabilities."""

    def __init__(
        self, architecture: str, shape: tuple[int, int], latent_size: int, seed: int = 0
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.height, self.width = shape
        self.latent_size = latent_size
        with torch.random.fork_rng(devices=[]):  # The caller's random stream stays as it was.
            torch.default_generator.manual_seed(seed)
            self.encoder, self.decoder = ARCHITECTURES[architecture].halves(shape, latent_size)

    def forward(self, images: Tensor) -> Tensor:
        """(n, 1, height, width) of 0.0 and 1.0 to (n, latent size)."""
        return self.encoder(images)

    def redrawn(self, images: Tensor) -> Tensor:
        """The logits of (n, height, width) images, after a pass through both halves."""
        encoder, images = self.encoder, images.unsqueeze(1)
        if isinstance(encoder, compact_networks.CompactEncoder):  # Its decoder reads no summary.
            latents = encoder.detail_of(images, encoder.features(images))
        else:
            latents = encoder(images)
        return self.decoder(latents, *images.shape[2:])[:, 0]

    @torch.jit.export
    def decode(self, latents: Tensor, height: int = 0, width: int = 0) -> Tensor:
        """(n, latent size) to (n, 1, height, width), by default the size trained on."""
        if height == 0 or width == 0:
            height, width = self.height, self.width
        return torch.sigmoid(self.decoder(latents, height, width))


def reconstruction_errors(logits: Tensor, images: Tensor) -> Tensor:
    """Each image's binary cross-entropy, in nats per pixel."""
    errors = functional.binary_cross_entropy_with_logits(logits.float(), images, reduction="none")
    return errors.flatten(1).mean(dim=1)
