"""The autoencoders of Li, Van Boxel and Levine (2022), section 3.1, for one image size each.

The paper does not give the widths of its decoder and its HRNet. Here the decoder halves its width
at each enlargement, and the HRNet has the four branches of HRNet-W18.
"""

from itertools import pairwise

from torch import Tensor, nn

from morse_atlas.core.models.blocks import Enlarge, HighResolution, activated, residuals

FEATURES = 512
RESNET_WIDTHS = (64, 128, 256, FEATURES)
HRNET_WIDTHS = (18, 36, 72, 144)

Shape = tuple[int, ...]


class DenseDecoder(nn.Module):
    """Latents to logits, through fully connected layers that fix the image size."""

    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, latents: Tensor, size: list[int]) -> Tensor:
        return self.layers(latents)


def resnet18(shape: Shape, channels: int, latent_size: int) -> tuple[nn.Module, nn.Module]:
    """ResNet-18 without its max pooling, and below 64 x 64 without its average pooling too."""
    sizes = [(-(-shape[0] // 2**level), -(-shape[1] // 2**level)) for level in range(5)]
    coarsest = FEATURES * sizes[-1][0] * sizes[-1][1]
    pooled = min(shape) >= 64
    encoder = nn.Sequential(
        activated(channels, RESNET_WIDTHS[0], kernel=7, stride=2),
        residuals(RESNET_WIDTHS[0], RESNET_WIDTHS[0], count=2),
        *(residuals(narrow, wide, count=2, stride=2) for narrow, wide in pairwise(RESNET_WIDTHS)),
        nn.AdaptiveAvgPool2d(1) if pooled else nn.Identity(),
        nn.Flatten(),
        nn.Linear(FEATURES if pooled else coarsest, latent_size),
    )
    layers = [nn.Linear(latent_size, coarsest), nn.Unflatten(1, (FEATURES, *sizes[-1]))]
    for size, (wide, narrow) in zip(
        sizes[-2::-1], pairwise([*RESNET_WIDTHS[::-1], channels]), strict=True
    ):
        layers += [nn.ReLU(), Enlarge(size), nn.Conv2d(wide, narrow, 3, padding=1)]
    return encoder, DenseDecoder(*layers)


def hrnet(shape: Shape, channels: int, latent_size: int) -> tuple[nn.Module, nn.Module]:
    """An HRNet to 512 features; and from 512 features a whole image, refined by a second HRNet."""
    finest = HRNET_WIDTHS[0]
    encoder = nn.Sequential(
        activated(channels, finest),
        residuals(finest, finest, count=2),
        HighResolution(HRNET_WIDTHS, blocks=2, level=len(HRNET_WIDTHS) - 1, outputs=FEATURES),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(FEATURES, latent_size),
    )
    decoder = DenseDecoder(
        nn.Linear(latent_size, FEATURES),
        nn.ReLU(),
        nn.Linear(FEATURES, channels * shape[0] * shape[1]),
        nn.Unflatten(1, (channels, *shape)),
        activated(channels, finest),
        residuals(finest, finest, count=2),
        HighResolution(HRNET_WIDTHS, blocks=2, level=0, outputs=finest),
        nn.Conv2d(finest, channels, 1),
    )
    return encoder, decoder
