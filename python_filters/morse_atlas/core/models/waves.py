"""The orthonormal cosine transform of images, with its waves ordered from long to short."""

import math

import torch
from torch import Tensor


def _cosines(count: int, like: Tensor) -> Tensor:
    steps = torch.arange(count, dtype=torch.float32, device=like.device)
    rows = torch.cos(math.pi / count * steps[:, None] * (steps + 0.5))
    return rows / rows.square().sum(dim=1, keepdim=True).sqrt()


def _longest_first(height: int, width: int, like: Tensor) -> Tensor:
    # In whole numbers, so that equally long waves keep one order on every device.
    along_y = torch.arange(height, device=like.device) * width
    along_x = torch.arange(width, device=like.device) * height
    return torch.argsort((along_y[:, None].square() + along_x.square()).flatten(), stable=True)


def amplitudes(images: Tensor) -> Tensor:
    """(..., height, width) to (..., wave)."""
    height, width = images.shape[-2], images.shape[-1]
    table = _cosines(height, images) @ images @ _cosines(width, images).T
    return table.flatten(-2).index_select(-1, _longest_first(height, width, images))


def superposed(amplitudes: Tensor, size: tuple[int, int]) -> Tensor:
    """(..., wave) back to (..., height, width)."""
    height, width = size
    places = torch.argsort(_longest_first(height, width, amplitudes))
    table = amplitudes.index_select(-1, places).unflatten(-1, [height, width])
    return _cosines(height, table).T @ table @ _cosines(width, table)
