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


def _transformed(tables: Tensor, of_rows: Tensor, of_columns: Tensor) -> Tensor:
    """of_rows @ table @ of_columns.T for each table, as two plain products.

    A batched product can crash in ParaView, where the system's OpenBLAS takes torch's call.
    """
    for matrix in (of_columns, of_rows):
        tables = (tables.flatten(0, -2) @ matrix.T).reshape(tables.shape).mT
    return tables


def amplitudes(images: Tensor, most: int | None = None) -> Tensor:
    """(..., height, width) to (..., wave)."""
    height, width = images.shape[-2], images.shape[-1]
    table = _transformed(images, _cosines(height, images), _cosines(width, images))
    return table.flatten(-2).index_select(-1, _longest_first(height, width, images)[:most])


def superposed(amplitudes: Tensor, size: tuple[int, int]) -> Tensor:
    """(..., wave) back to (..., height, width)."""
    height, width = size
    places = torch.argsort(_longest_first(height, width, amplitudes))
    table = amplitudes.index_select(-1, places).unflatten(-1, [height, width])
    return _transformed(table, _cosines(height, table).T, _cosines(width, table).T)
