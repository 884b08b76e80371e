"""What the fast recipe varies at random: the images, and the latents that the decoder gets."""

from itertools import combinations

import torch
from torch import Tensor
from torch.nn import functional

from morse_atlas.core.models.autoencoder import Autoencoder, reconstruction_errors
from morse_atlas.core.models.compact_networks import CompactEncoder

TRIMMED_SHARE = 0.1
DROPPED_SHARE = 0.25
LATENT_NOISE = 0.5  # In standard deviations of each number.

_BOX = 5


def turned(images: Tensor, generator: torch.Generator) -> Tensor:
    """Half-turned and transposed at random. A mirror would flip the grid's diagonals too."""
    axes = range(2, images.dim())
    swaps = [(a, b) for a, b in combinations(axes, 2) if images.shape[a] == images.shape[b]]
    shape = 1 + len(swaps), len(images), *[1] * (images.dim() - 1)
    halves = torch.rand(shape, generator=generator, device=images.device) < 0.5
    images = torch.where(halves[0], images.flip(*axes), images)
    for half, swap in zip(halves[1:], swaps, strict=True):
        images = torch.where(half, images.transpose(*swap), images)
    return images


def trimmed(images: Tensor, margin: int) -> Tensor:
    """The last few with blank margins, which an image has that does not fill its last cells."""
    some = images[len(images) - int(TRIMMED_SHARE * len(images)) :]
    for axis in range(2, images.dim()):
        some.movedim(axis, 0)[-margin:] = 0
    return images


def blurred(images: Tensor) -> Tensor:
    """Two box filters, which together have a standard deviation of 2 pixels.

    A line in a volume is blurred along one more axis, and is made that much darker.
    """
    for axis in [*range(2, images.dim())] * 2:
        side = images.shape[axis]
        padded = images.index_select(
            axis, torch.arange(-2, side + 2, device=images.device).clamp(0, side - 1)
        )
        images = sum(padded.narrow(axis, shift, side) for shift in range(_BOX)) / _BOX  # type: ignore[assignment]
    return (images * _BOX ** (images.dim() - 4)).clamp(max=1)


def nested_dropout_errors(
    network: Autoencoder, images: Tensor, generator: torch.Generator
) -> Tensor:
    """Reconstruction errors, with the first few images redrawn without their fine level.

    This is nested dropout (Rippel, Gelbart and Adams 2014). Those images are compared with blurred
    copies, and their other levels get noise, so those levels learn roughly where arcs run.
    """
    encoder, count = network.encoder, int(DROPPED_SHARE * len(images))
    latents = encoder(images)
    if isinstance(encoder, CompactEncoder) and len(encoder.levels) > 1 and count:
        deviations = encoder.get_buffer("coarse_deviations")
        noise = torch.randn(count, len(deviations), generator=generator, device=images.device)
        coarse = latents[:count, : len(deviations)] + LATENT_NOISE * deviations * noise
        dropped = functional.pad(coarse, [0, network.latent_size - len(deviations)])
        latents = torch.cat([dropped, latents[count:]])
        images = torch.cat([blurred(images[:count]), images[count:]])
    return reconstruction_errors(network.decoder(latents, [*images.shape[2:]]), images)
