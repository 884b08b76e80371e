"""How the weights are updated: by our fast recipe, or by the paper's."""

import math

import torch
from torch import nn

from morse_atlas.core.models.muon import Muon


class Recipe:
    """Optimizers and their schedule. With `augments`, images and latents are varied at random."""

    optimizers: list[torch.optim.Optimizer]
    augments: bool
    # Batch statistics of new, narrower data would undo what a trained network knows.
    renews_statistics = True

    def before_step(self, finished: float) -> None:
        """`finished` runs from 0 to 1 over the whole training."""

    def after_epoch(self, loss: float) -> None:
        pass

    def _scale_rates(self, factor: float) -> None:
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = optimizer.defaults["lr"] * factor


class FastRecipe(Recipe):
    """Muon for the weight matrices and Adam for the rest; a short warm-up, then a linear fall."""

    augments = True
    MUON_RATE = 0.04
    ADAM_RATE = 0.03
    WEIGHT_DECAY = 0.02
    WARM_UP = 0.02
    FINE_TUNING = 0.15

    def __init__(self, network: nn.Module, fine_tuning: bool) -> None:
        self.peak = self.FINE_TUNING if fine_tuning else 1.0
        self.renews_statistics = not fine_tuning
        matrices = [weight for weight in network.parameters() if weight.ndim > 1]
        vectors = [weight for weight in network.parameters() if weight.ndim == 1]
        self.optimizers = [
            Muon(matrices, self.MUON_RATE, self.WEIGHT_DECAY),
            torch.optim.Adam(vectors, self.ADAM_RATE, betas=(0.9, 0.99), foreach=True),
        ]

    def before_step(self, finished: float) -> None:
        self._scale_rates(self.peak * min(0.1 + finished / self.WARM_UP, 1 - finished))


class PaperRecipe(Recipe):
    """Adam at 1e-4, halved whenever an epoch's loss is no lower than that of the one before."""

    augments = False

    def __init__(self, network: nn.Module) -> None:
        self.optimizers = [torch.optim.Adam(network.parameters(), 1e-4)]
        self.factor, self.last_loss = 1.0, math.inf

    def after_epoch(self, loss: float) -> None:
        if loss >= self.last_loss:
            self.factor /= 2
            self._scale_rates(self.factor)
        self.last_loss = loss
