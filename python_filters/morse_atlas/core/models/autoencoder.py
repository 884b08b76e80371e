"""An encoder and a decoder as one network, built from a few numbers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.models import compact_networks, paper_networks

Shape = tuple[int, ...]

# The distance of each form's origin from zero: far more than latents spread along one direction.
ORIGIN_DISTANCE = 32.0
_MAX_LOGIT = 80  # The exponential of a larger logit would soon overflow.


class Architecture(NamedTuple):
    halves: Callable[[Shape, int, int], tuple[nn.Module, nn.Module]]
    any_size: bool


ARCHITECTURES = {
    "resnet": Architecture(compact_networks.resnet, any_size=True),
    "hrnet": Architecture(compact_networks.hrnet, any_size=True),
    "paper-resnet18": Architecture(paper_networks.resnet18, any_size=False),
    "paper-hrnet": Architecture(paper_networks.hrnet, any_size=False),
}


def with_channels(images: Tensor, channels: int) -> Tensor:
    """Leave the ascending channel out, or add a blank one."""
    if images.shape[1] < channels:
        return torch.cat([images, torch.zeros_like(images)], dim=1)
    return images[:, :channels]


class Autoencoder(nn.Module):
    """Calling it encodes, and `decode` gives probabilities.

    shapes: the image sizes that it is trained on. The first sets the room in the latent vector.
    channels: 1 reads descending arcs only. With 2, a binary image has no ascending arcs.

    A form is a number of channels with one of the shapes. Each form's latents lie around an origin
    of their own, from which `decode` tells the form. That changes no distance within a collection.
    """

    origins: Tensor
    forms: list[list[int]]

    def __init__(
        self,
        architecture: str,
        shapes: Sequence[Shape],
        channels: int,
        latent_size: int,
        seed: int = 0,
    ) -> None:
        super().__init__()
        if len(shapes[0]) > 2 and not ARCHITECTURES[architecture].any_size:
            raise AtlasError(
                f"{architecture} takes flat images only. For volumes, use resnet or hrnet."
            )
        self.architecture, self.shapes = architecture, list(shapes)
        self.channels, self.latent_size = channels, latent_size
        self.any_size = ARCHITECTURES[architecture].any_size
        self.forms = [[count + 1, *shape] for count in range(channels) for shape in shapes]
        with torch.random.fork_rng(devices=[]):  # The caller's random stream stays as it was.
            torch.default_generator.manual_seed(seed)
            halves = ARCHITECTURES[architecture].halves
            self.encoder, self.decoder = halves(shapes[0], channels, latent_size)
            origins = ORIGIN_DISTANCE * functional.normalize(
                torch.randn(len(self.forms), latent_size)
            )
        origins[0] = 0
        self.register_buffer("origins", origins)

    def forward(self, images: Tensor) -> Tensor:
        """(n, 1 or 2, *space), from 0 to 1, to (n, latent size)."""
        origin = self._origin(list(images.shape[1:]))
        return self.encoder(with_channels(images, self.channels)) + origin

    @torch.jit.export
    def decode(
        self, latents: Tensor, height: int = 0, width: int = 0, channels: int = 0, depth: int = 0
    ) -> Tensor:
        """(n, latent size) to (n, channels, *space). What is 0 is told from the latents."""
        form = self.form_of(latents).copy()
        for axis, given in enumerate([channels, depth, height, width]):
            if given > 0:
                form[axis - 4 if axis > 0 else 0] = given
        return with_channels(torch.sigmoid(self.logits(latents, form)), form[0])

    @torch.jit.export
    def logits(self, latents: Tensor, form: list[int]) -> Tensor:
        return self.decoder(latents - self._origin(form), form[1:])[:, : form[0]]

    @torch.jit.export
    def form_of(self, latents: Tensor) -> list[int]:
        """The channels and the size of the form whose origin is nearest to these latents."""
        return self.forms[int((self.origins - latents.mean(dim=0)).square().sum(dim=1).argmin())]

    def _origin(self, form: list[int]) -> Tensor:
        """Any size but those trained on counts as the first."""
        first = (min(form[0], self.channels) - 1) * len(self.shapes)
        for number in range(first, first + len(self.shapes)):
            if self.forms[number][1:] == form[1:]:
                return self.origins[number]
        return self.origins[first]

    def redrawn(self, images: Tensor) -> Tensor:
        """The logits of images with the network's own channels, after both halves."""
        return self.decoder(self.encoder(images), list(images.shape[2:]))


def reconstruction_errors(logits: Tensor, images: Tensor) -> Tensor:
    """Each image's binary cross-entropy beyond that of a perfect copy, in nats per pixel.

    This is the Kullback-Leibler divergence. A perfect copy of a binary image has no cross-entropy.
    """
    # Contiguous, so that loops vectorize. torch's softplus and entropy are several times slower.
    logits, images = logits.float().contiguous().clamp(max=_MAX_LOGIT), images.contiguous()
    errors = (logits.exp() + 1).log().addcmul(images, logits, value=-1)
    for share in (images, 1 - images):
        errors.addcmul_(share, share.clamp(min=1e-20).log_())
    return errors.flatten(1).mean(dim=1)
