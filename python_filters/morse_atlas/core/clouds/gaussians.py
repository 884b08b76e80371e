"""The mean of Gaussians centred on many points, and its gradient, in bounded memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from morse_atlas.core.clouds.kernels import weigh_rows, weighted_sums
from morse_atlas.core.threads import one_blas_thread, threaded_map

if TYPE_CHECKING:
    import torch

Sums = tuple[np.ndarray, np.ndarray]

_KERNEL_DIMENSIONS = 16  # Above this, matrix products are the faster way.
_PAIRS_PER_TASK = 2**21
_CPU_TILE = (512, 1024)
_GPU_TILE = (2048, 32_768)
# Squared distances come from dot products, whose rounding grows with the squared radius.
_SINGLE_PRECISION_RADIUS = 50


@dataclass(frozen=True)
class Arithmetic:
    """How sums are computed. With a device, torch computes them there."""

    double: bool = False
    device: "torch.device | None" = None


SINGLE = Arithmetic()


class Gaussians:
    """x -> mean over the sources p of exp(-|x - p|² / 2 sigma²), for sources near the origin."""

    def __init__(self, sources: np.ndarray, sigma: float, arithmetic: Arithmetic = SINGLE) -> None:
        self.sigma = sigma
        self._device = arithmetic.device
        self._scale = np.sqrt(np.log2(np.e) / 2) / sigma
        radius = max(sources.max(), -sources.min()) / sigma
        double = arithmetic.double or radius > _SINGLE_PRECISION_RADIUS
        self._dtype = np.float64 if double else np.float32
        self._sources = self._scaled(sources)

    def at(self, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The value and the gradient at each probe."""
        masses, moments = self._sums(self._scaled(probes))
        count = len(self._sources)
        pulls = moments / self._scale - masses[:, None] * probes
        return masses / count, pulls / (count * self.sigma**2)

    def _scaled(self, points: np.ndarray) -> Any:
        scaled = (points * self._scale).astype(self._dtype, order="C", copy=False)
        if self._device is None:
            return scaled
        import torch

        return torch.from_numpy(scaled).to(self._device)

    def _sums(self, probes: Any) -> Sums:
        if self._device is not None:
            return _sums_by_torch(probes, self._sources)
        by_kernel = self._dtype is np.float32 and probes.shape[1] <= _KERNEL_DIMENSIONS
        sums = weighted_sums if by_kernel else _sums_by_products
        return _in_threads(partial(sums, probes), self._sources, len(probes))


def _in_threads(sums: Callable[[np.ndarray], Sums], sources: np.ndarray, probes: int) -> Sums:
    # The split depends on the sizes alone, so that results do not depend on the thread count.
    blocks = [sources[part] for part in _slices(len(sources), max(_PAIRS_PER_TASK // probes, 4096))]
    if len(blocks) == 1:
        return sums(sources)
    with one_blas_thread():
        return reduce(lambda a, b: (a[0] + b[0], a[1] + b[1]), threaded_map(sums, blocks))


def _sums_by_products(probes: np.ndarray, sources: np.ndarray) -> Sums:
    masses, moments = np.zeros(len(probes)), np.zeros(probes.shape)
    doubled, probe_squares = 2 * probes, np.einsum("ij,ij->i", probes, probes)
    for columns in _slices(len(sources), _CPU_TILE[1]):
        tile = sources[columns]
        squares = np.einsum("ij,ij->i", tile, tile)
        for rows in _slices(len(probes), _CPU_TILE[0]):
            weights = doubled[rows] @ tile.T
            if weights.dtype == np.float32:
                masses[rows] += weigh_rows(weights, probe_squares[rows], squares)
            else:
                weights -= squares
                weights -= probe_squares[rows, None]
                masses[rows] += np.exp2(weights.clip(-1000, 0, out=weights), out=weights).sum(1)
            moments[rows] += weights @ tile
    return masses, moments


def _sums_by_torch(probes: "torch.Tensor", sources: "torch.Tensor") -> Sums:
    masses, moments = (
        probes.new_zeros(len(probes)).double(),
        probes.new_zeros(probes.shape).double(),
    )
    probe_squares = probes.square().sum(dim=1, keepdim=True)
    for columns in _slices(len(sources), _GPU_TILE[1]):
        tile = sources[columns]
        squares = tile.square().sum(dim=1)
        for rows in _slices(len(probes), _GPU_TILE[0]):
            weights = squares.addmm(probes[rows], tile.T, beta=-1, alpha=2)
            weights.sub_(probe_squares[rows]).clamp_(max=0).exp2_()
            masses[rows] += weights.sum(dim=1)
            moments[rows] += weights @ tile
    return masses.cpu().numpy(), moments.cpu().numpy()


def _slices(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]
