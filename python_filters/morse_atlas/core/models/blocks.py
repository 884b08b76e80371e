"""The layers that every architecture is built from.

They are written for flat images, and `inflated` turns them into those for volumes.
"""

import copy

import torch
from torch import Tensor, nn


def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    """A batch-normalized convolution that divides the image size by its stride."""
    padding = kernel // 2 if kernel % 2 else (kernel - stride) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False), nn.BatchNorm2d(outputs)
    )


def activated(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(*convolution(inputs, outputs, kernel, stride), nn.ReLU(inplace=True))


def inflated(network: nn.Module) -> nn.Module:
    """The same network with a third axis in every layer (Carreira and Zisserman 2017)."""
    if isinstance(network, nn.Conv2d):
        sizes = network.kernel_size[0], network.stride[0], network.padding[0]
        return nn.Conv3d(
            network.in_channels, network.out_channels, *sizes, bias=network.bias is not None
        )
    if isinstance(network, nn.BatchNorm2d):
        return nn.BatchNorm3d(network.num_features, affine=network.affine)
    if isinstance(network, nn.PixelShuffle):
        return VoxelShuffle(network.upscale_factor)
    for name, part in network.named_children():
        setattr(network, name, inflated(part))
    return network


def with_channels_last(features: Tensor) -> Tensor:
    """The layout in which convolutions are fastest."""
    if features.dim() > 4:
        return features.contiguous(memory_format=torch.channels_last_3d)
    return features.contiguous(memory_format=torch.channels_last)


def laid_out(network: nn.Module) -> nn.Module:
    """With its weights in that layout too."""
    for weight in network.parameters():
        weight.data = with_channels_last(weight.data) if weight.dim() > 3 else weight.data
    return network


def folded(network: nn.Module) -> nn.Module:
    """A faster copy for inference, with each batch normalization merged into its convolution."""
    network = copy.deepcopy(network)
    for layers in [part for part in network.modules() if isinstance(part, nn.Sequential)]:
        match list(layers):
            case [
                nn.Conv2d() | nn.Conv3d() as first,
                nn.BatchNorm2d() | nn.BatchNorm3d() as normalization,
                *_,
            ]:
                layers[0] = nn.utils.fuse_conv_bn_eval(first, normalization)
                del layers[1]
    return network


def resized(features: Tensor, size: list[int]) -> Tensor:
    """Linear interpolation.

    `functional.interpolate` would put all its modes in a model file, and older torch lacks some.
    """
    if len(size) > 2:
        return torch.ops.aten.upsample_trilinear3d(features, size, False, None)
    return torch.ops.aten.upsample_bilinear2d(features, size, False, None)


def averaged(features: Tensor, size: list[int]) -> Tensor:
    """Anti-aliased downsampling (Zhang 2019), which a small shift changes little."""
    layers = features.float().flatten(1, -3)
    layers = torch.ops.aten._upsample_bilinear2d_aa(layers, size[-2:], False, None)
    if len(size) == 2:
        return layers
    columns = layers.flatten(2).unflatten(1, features.shape[1:3])
    columns = torch.ops.aten._upsample_bilinear2d_aa(
        columns, [size[0], columns.shape[3]], False, None
    )
    return columns.unflatten(3, size[1:])


class VoxelShuffle(nn.Module):
    """As PixelShuffle: channels become a finer grid."""

    def __init__(self, factor: int) -> None:
        super().__init__()
        self.factor = factor

    def forward(self, features: Tensor) -> Tensor:
        count, depth, height, width = (
            features.shape[0],
            features.shape[2],
            features.shape[3],
            features.shape[4],
        )
        n = self.factor
        parts = features.permute(0, 2, 3, 4, 1).reshape(count, depth, height, width, n, n, n, -1)
        fine = parts.permute(0, 1, 4, 2, 5, 3, 6, 7).reshape(
            count, n * depth, n * height, n * width, -1
        )
        return fine.permute(0, 4, 1, 2, 3)


class Residual(nn.Module):
    """ResNet's basic block (He et al. 2016), or with smaller kernels a cheaper one."""

    def __init__(
        self, inputs: int, outputs: int, stride: int = 1, kernels: tuple[int, int] = (3, 3)
    ) -> None:
        super().__init__()
        self.body = nn.Sequential(
            activated(inputs, outputs, kernels[0], stride),
            convolution(outputs, outputs, kernels[1]),
        )
        same = inputs == outputs and stride == 1
        self.shortcut = nn.Identity() if same else convolution(inputs, outputs, 1, stride)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu_(self.body(features) + self.shortcut(features))


def residuals(inputs: int, outputs: int, count: int, stride: int = 1) -> nn.Sequential:
    """One stage of a ResNet: only its first block changes width and size."""
    rest = [Residual(outputs, outputs) for _ in range(count - 1)]
    return nn.Sequential(Residual(inputs, outputs, stride), *rest)


class Enlarge(nn.Module):
    """Bilinear interpolation to a stated size, since doubling misses odd ones."""

    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__()
        self.size = list(size)

    def forward(self, features: Tensor) -> Tensor:
        return resized(features, self.size)


class Fusion(nn.Module):
    """The sum of all branches at the resolution of one. Each level halves the one before."""

    def __init__(self, widths: tuple[int, ...], level: int, outputs: int) -> None:
        super().__init__()
        self.level = level
        self.paths = nn.ModuleList(
            self._path(width, outputs, level - source) for source, width in enumerate(widths)
        )

    @staticmethod
    def _path(inputs: int, outputs: int, halvings: int) -> nn.Module:
        if halvings > 0:
            early = [activated(inputs, inputs, stride=2) for _ in range(halvings - 1)]
            return nn.Sequential(*early, convolution(inputs, outputs, stride=2))
        if halvings == 0 and inputs == outputs:
            return nn.Identity()
        return convolution(inputs, outputs, kernel=1)

    def forward(self, branches: list[Tensor]) -> Tensor:
        size = list(branches[self.level].shape[2:])
        parts = [path(branches[source]) for source, path in enumerate(self.paths)]
        total = parts[self.level]
        for source, part in enumerate(parts):
            if source != self.level:
                total = total + (resized(part, size) if source > self.level else part)
        return torch.relu(total)


class Branching(nn.Module):
    """One stage of an HRNet: open a coarser branch, run all side by side, and fuse them."""

    def __init__(self, widths: tuple[int, ...], blocks: int, fused: list[tuple[int, int]]) -> None:
        super().__init__()
        self.opening = activated(widths[-2], widths[-1], stride=2)
        self.branches = nn.ModuleList(residuals(width, width, blocks) for width in widths)
        self.fusions = nn.ModuleList(Fusion(widths, level, width) for level, width in fused)

    def forward(self, branches: list[Tensor]) -> list[Tensor]:
        branches.append(self.opening(branches[-1]))
        branches = [branch(branches[level]) for level, branch in enumerate(self.branches)]
        return [fusion(branches) for fusion in self.fusions]


class HighResolution(nn.Module):
    """HRNet (Wang et al. 2020): a branch per width, ending in `outputs` channels at one level."""

    def __init__(self, widths: tuple[int, ...], blocks: int, level: int, outputs: int) -> None:
        super().__init__()
        early = [widths[:count] for count in range(2, len(widths))]
        self.stages = nn.ModuleList(
            [
                *(Branching(opened, blocks, list(enumerate(opened))) for opened in early),
                Branching(widths, blocks, [(level, outputs)]),
            ]
        )

    def forward(self, features: Tensor) -> Tensor:
        branches = [features]
        for stage in self.stages:
            branches = stage(branches)
        return branches[0]
