"""What a network learns: to redraw an image, or to find its twin."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from morse_atlas.core.models.augmentation import nested_dropout_errors, trimmed, turned
from morse_atlas.core.models.autoencoder import Autoencoder, Shape, reconstruction_errors
from morse_atlas.core.models.pattern_network import PatternNetwork
from morse_atlas.core.models.settings import PATTERN

Network = Autoencoder | PatternNetwork

# Up to each share of the training, the longest side of a crop. Small crops are quick, and the last
# are as large as what the model will be given (Touvron et al. 2019).
CROP_SIDES = {0.35: 64, 0.85: 96, 1.0: 128}


def new_network(
    architecture: str, shapes: Sequence[Shape], channels: int, latent_size: int, seed: int = 0
) -> Network:
    if architecture == PATTERN:
        return PatternNetwork(shapes, channels, latent_size, seed)
    return Autoencoder(architecture, shapes, channels, latent_size, seed)


class Objective(ABC):
    """Batches are (member, channel, *space), from 0 to 1."""

    batch_size: int  # On a CPU.
    latent_size: int
    measure: str

    def __init__(self, network: Network, device: torch.device, seed: int, augments: bool) -> None:
        self.network, self.augments = network, augments
        self.generator = torch.Generator(device).manual_seed(seed)

    @abstractmethod
    def varied(self, images: Tensor, finished: float, rng: np.random.Generator) -> Tensor:
        """The batch for one step, with a row for each member. `finished` runs from 0 to 1."""

    @abstractmethod
    def losses(self, batch: Tensor) -> Tensor:
        """Each member's loss in a varied batch."""

    @abstractmethod
    def errors(self, images: Tensor) -> Tensor:
        """Each member's loss with nothing left to chance, by which a model is judged."""


class Redrawing(Objective):
    network: Autoencoder
    batch_size, latent_size = 32, 512
    measure = "Reconstruction error, nats per pixel"

    def varied(self, images: Tensor, finished: float, rng: np.random.Generator) -> Tensor:
        if not self.augments:
            return images
        return trimmed(turned(images, self.generator), int(rng.integers(1, 8)))

    def losses(self, batch: Tensor) -> Tensor:
        if not self.augments:
            return self.errors(batch)
        return nested_dropout_errors(self.network, batch, self.generator)

    def errors(self, images: Tensor) -> Tensor:
        return reconstruction_errors(self.network.redrawn(images), images)


class Contrast(Objective):
    """InfoNCE (van den Oord et al. 2018): among all crops of a batch, each must find its twin.

    Twins come from the two halves of an image, so they share their kind and none of their arcs.
    """

    batch_size, latent_size = 128, 64
    measure = "Error in finding the twin, nats"

    def varied(self, images: Tensor, finished: float, rng: np.random.Generator) -> Tensor:
        side = next(side for share, side in CROP_SIDES.items() if finished <= share)
        crops = [_cropped(half, side, rng) for half in _halves(images)]
        return torch.stack([_mirrored(turned(crop, self.generator), rng) for crop in crops], dim=1)

    def losses(self, batch: Tensor) -> Tensor:
        latents = self.network(batch.flatten(0, 1)).float()
        with torch.autocast(latents.device.type, enabled=False):
            # Minus half the squared distances, but for a term that is the same along each row.
            nearness = latents @ latents.T - latents.square().sum(dim=1) / 2
            twins = torch.arange(len(latents), device=latents.device) ^ 1
            losses = functional.cross_entropy(
                nearness.fill_diagonal_(-torch.inf), twins, reduction="none"
            )
        return losses.view(-1, 2).mean(dim=1)

    def errors(self, images: Tensor) -> Tensor:
        return self.losses(torch.stack(_halves(images), dim=1))


def _halves(images: Tensor) -> tuple[Tensor, ...]:
    """Cut across the longest side."""
    axis = 2 + int(np.argmax(images.shape[2:]))
    return images.split(images.shape[axis] // 2, axis)[:2]


def _cropped(images: Tensor, side: int, rng: np.random.Generator) -> Tensor:
    for axis, length in enumerate(images.shape[2:], start=2):
        if length > side:
            images = images.narrow(axis, int(rng.integers(length - side + 1)), side)
    return images


def _mirrored(images: Tensor, rng: np.random.Generator) -> Tensor:
    return images.flip([axis for axis in range(2, images.dim()) if rng.random() < 0.5])
