"""Fitting the summary to a trained network, so that twins lie together and others apart.

Twins are a field's noisy variants where the members have such, and otherwise shifted copies.
No label of what a member shows is used.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from morse_atlas.core.models import devices
from morse_atlas.core.models.compact_networks import CompactEncoder
from morse_atlas.core.models.epochs import Budget
from morse_atlas.core.models.recipes import FastRecipe
from morse_atlas.core.models.summary import Summary
from morse_atlas.core.reporting import progress

LONGEST_SHIFT = 3  # Pixels.
TEXTURE_WEIGHT = 2.3
TRUSTED_RATIO = 3  # Of a texture's whole variance to that among twins. Below it, it is faded.
PAIRS = 256
NEIGHBOURHOODS = 4
# Likeness falls as a power of the distance, so that sparse and dense images count alike.
FALL = 4.0
NEAR = 0.3
RESTRAINT = 0.004  # The price of a correction's squared length.


class SummaryRecipe(FastRecipe):
    MUON_RATE = 0.01
    ADAM_RATE = 0.003
    WEIGHT_DECAY = 0.1


def fit_summary(
    encoder: CompactEncoder,
    images: np.ndarray,
    twins: np.ndarray,
    budget: Budget,
    rng: np.random.Generator,
) -> None:
    """`twins` numbers the groups of twins. Each of the budget's rounds is one step."""
    summary = encoder.eval().summary
    if not summary.blur.numel():
        return
    images, twins = _all_paired(images, twins, rng)

    def measure(batch: Tensor) -> Tensor:
        return summary.measure(batch[:, None], encoder.features(batch[:, None]))

    device = summary.centre.device
    batch_size = devices.good_batch_size(device, images[0].size)
    measured = devices.map_batches(measure, images, device, batch_size, "Measuring the images")
    fit_to_measures(summary, torch.from_numpy(measured).to(device), twins, budget, rng)


def fit_to_measures(
    summary: Summary, measures: Tensor, twins: np.ndarray, budget: Budget, rng: np.random.Generator
) -> None:
    summary.forget()
    _fit_scales(summary, measures)
    _fit_texture(summary, measures, twins)
    _fit_correction(summary, measures, twins, budget, rng)


def _all_paired(
    images: np.ndarray, twins: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """With a shifted copy of each member that has no twin; sorted by group, numbered from 0."""
    _, twins, sizes = np.unique(twins, return_inverse=True, return_counts=True)
    lone = np.flatnonzero(sizes[twins] == 1)
    _, height, width = images.shape
    copies = np.empty((len(lone), height, width), images.dtype)
    for copy, row in zip(copies, lone, strict=True):
        y, x = rng.integers(2 * LONGEST_SHIFT + 1, size=2)
        copy[:] = np.pad(images[row], LONGEST_SHIFT, "symmetric")[y : y + height, x : x + width]
    twins = np.concatenate([twins, twins[lone]])
    order = np.argsort(twins, kind="stable")
    return np.concatenate([images, copies])[order], twins[order]


def _fit_scales(summary: Summary, measures: Tensor) -> None:
    spread = measures.std(dim=0)
    pooled = spread[: summary.pooled_size]
    pooled.clamp_(min=0.1 * pooled.mean())  # A channel that is silent here may not be elsewhere.
    spread[summary.pooled_size :] = spread[summary.pooled_size :].mean()
    summary.centre.copy_(measures.mean(dim=0))
    summary.spread.copy_(2 * spread.clamp(min=0.01))


def _fit_texture(summary: Summary, measures: Tensor, twins: np.ndarray) -> None:
    """The mixtures of pooled features that vary most between groups, and least within them."""
    pooled = ((measures - summary.centre) / summary.spread)[:, : summary.pooled_size].double()
    steps = pooled.diff(dim=0)[torch.from_numpy(np.diff(twins) == 0)]
    ridge = 2.5e-4 * torch.eye(summary.pooled_size, device=pooled.device)
    within = steps.T @ steps / (2 * len(steps)) + ridge
    whitening = torch.linalg.inv(torch.linalg.cholesky(within)).T
    ratios, mixtures = torch.linalg.eigh(torch.cov((pooled @ whitening).T))
    best = ratios.argsort(descending=True)[: summary.texture.shape[1]]
    unit_variance = whitening @ mixtures[:, best] / ratios[best].clamp(min=1).sqrt()
    # Few twins agree on some mixtures by chance: by this much at most (Marchenko and Pastur).
    discount = max(1 - (summary.pooled_size / len(steps)) ** 0.5, 0) ** 2
    trust = ((discount * ratios[best] - 1) / (TRUSTED_RATIO - 1)).clamp(0, 1)
    summary.texture.copy_(TEXTURE_WEIGHT * unit_variance * trust)


def _fit_correction(
    summary: Summary, measures: Tensor, twins: np.ndarray, budget: Budget, rng: np.random.Generator
) -> None:
    coarse = measures[:, summary.pooled_size + 1 :][:, :64]
    outlines = functional.normalize(coarse - coarse.mean(dim=0))
    sizes = np.bincount(twins)
    starts = np.cumsum(sizes) - sizes
    recipe = SummaryRecipe(summary.correction.requires_grad_(True), fine_tuning=False)
    step = 0
    while (finished := budget.finished(step)) < 1:
        rows = _lookalikes(outlines, rng)
        group = twins[rows]
        others = (rows - starts[group] + rng.integers(1, sizes[group])) % sizes[group]
        plain, correction = summary.parts(measures[np.append(rows, starts[group] + others)])
        related = torch.from_numpy(group[:, None] == group).to(measures.device)
        members, their_twins = (plain + correction).chunk(2)
        loss = _confusion(members, their_twins, related)
        summary.zero_grad()
        (loss + RESTRAINT * correction.square().sum(dim=1).mean()).backward()
        recipe.before_step(finished)
        for optimizer in recipe.optimizers:
            optimizer.step()
        step += 1
        progress("Fitting the summary", int(1000 * finished), 1000)
    summary.correction.requires_grad_(False)


def _lookalikes(outlines: Tensor, rng: np.random.Generator) -> np.ndarray:
    """Rows from a few neighbourhoods: members drawn from all over are too easily told apart."""
    centres = outlines[rng.integers(len(outlines), size=NEIGHBOURHOODS)]
    reach = min(2 * PAIRS // NEIGHBOURHOODS, len(outlines))
    near = np.unique((centres @ outlines.T).topk(reach).indices.cpu().numpy())
    return rng.permutation(near)[:PAIRS]


def _confusion(members: Tensor, their_twins: Tensor, related: Tensor) -> Tensor:
    """The cross-entropy of picking each member's twin by distance, and the other way round."""
    lengths = members.square().sum(dim=1, keepdim=True) + their_twins.square().sum(dim=1)
    squared = torch.addmm(lengths, members, their_twins.T, alpha=-2).clamp(min=0)
    likeness = -FALL * torch.log(squared + NEAR)
    likeness = likeness.masked_fill(related.fill_diagonal_(False), -torch.inf)
    right = likeness.log_softmax(dim=0) + likeness.log_softmax(dim=1)
    return -right.diagonal().mean() / 2
