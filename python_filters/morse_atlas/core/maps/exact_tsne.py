"""t-SNE over all pairs of members, which on a GPU is quicker than any tree."""

import math

import numpy as np
import torch
from torch import Tensor

from morse_atlas.core.reporting import progress

_MAX_MEMBERS = 40_000  # Beyond this, the pairs take longer than a tree on the CPU.
_BYTES_PER_PAIR = 20
# The schedule is openTSNE's: a quarter of the steps with exaggerated attraction, then the rest.
_PHASES = ((125, 12.0, 0.5), (375, 1.0, 0.8))  # Steps, exaggeration and momentum.
_BISECTIONS = 40


def fits(count: int, device: torch.device) -> bool:
    free, _ = torch.cuda.mem_get_info(device)
    return count <= _MAX_MEMBERS and _BYTES_PER_PAIR * count**2 < free


@torch.no_grad()
def exact_tsne(
    latents: np.ndarray, start: np.ndarray, perplexity: float, device: torch.device
) -> np.ndarray:
    affinities = _affinities(torch.tensor(latents, device=device), perplexity)
    positions = torch.tensor(start, device=device)
    velocity, gains = torch.zeros_like(positions), torch.ones_like(positions)
    rate, done = len(latents) / _PHASES[0][1], 0
    for steps, exaggeration, momentum in _PHASES:
        for _ in range(steps):
            gradient = _gradient(positions, affinities, exaggeration)
            gains = torch.where(gradient * velocity < 0, gains + 0.2, gains * 0.8).clamp_(min=0.01)
            velocity = momentum * velocity - rate * gains * gradient
            positions += velocity
            positions -= positions.mean(dim=0)
            progress("Laying out", done := done + 1, sum(phase[0] for phase in _PHASES))
    return positions.cpu().numpy()


def _affinities(latents: Tensor, perplexity: float) -> Tensor:
    """The symmetric joint probabilities, from each member's 3 x perplexity nearest."""
    count = len(latents)
    distances = torch.cdist(latents, latents).fill_diagonal_(math.inf)
    near, rows = distances.topk(min(int(3 * perplexity) + 1, count - 1), largest=False)
    squares = near.square() - near[:, :1].square()
    squares /= squares.mean(dim=1, keepdim=True).clamp(min=1e-30)
    # Bisect the logarithm of each member's precision until its entropy is the wanted one.
    low, high = torch.full_like(near[:, :1], -20), torch.full_like(near[:, :1], 20)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        conditional = torch.softmax(-squares * middle.exp(), dim=1)
        too_wide = torch.special.entr(conditional).sum(dim=1, keepdim=True) > math.log(perplexity)
        low, high = torch.where(too_wide, middle, low), torch.where(too_wide, high, middle)
    joint = distances.zero_().scatter_(1, rows, conditional / (2 * count))
    return joint + joint.T


def _gradient(positions: Tensor, affinities: Tensor, exaggeration: float) -> Tensor:
    """A quarter of the gradient of the Kullback-Leibler divergence."""
    squares, ones = positions.square().sum(dim=1, keepdim=True), torch.ones_like(positions[:, :1])
    # One product gives 1 + |a - b|² for all pairs, and another both the sums that forces need.
    left = torch.cat([-2 * positions, squares + 1, ones], dim=1)
    kernel = (left @ torch.cat([positions, ones, squares], dim=1).T).reciprocal_().fill_diagonal_(0)
    weights = torch.addcmul(affinities, kernel, -1 / (exaggeration * kernel.sum())).mul_(kernel)
    sums = weights @ torch.cat([positions, ones], dim=1)
    return exaggeration * (sums[:, -1:] * positions - sums[:, :-1])
