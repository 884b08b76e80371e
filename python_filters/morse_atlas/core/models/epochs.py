"""The training loop: passes over the images until the epochs or the time are used up."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.models import devices
from morse_atlas.core.models.autoencoder import with_channels
from morse_atlas.core.models.objectives import Objective
from morse_atlas.core.models.recipes import Recipe
from morse_atlas.core.reporting import progress

LONGEST_STAGE = 1000  # Steps.


@dataclass
class Budget:
    """Training ends with whichever runs out first: the rounds, such as epochs, or the time."""

    rounds: int
    seconds: float = math.inf
    start: float = field(default_factory=time.monotonic)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.start

    def finished(self, rounds: float) -> float:
        return min(max(rounds / self.rounds, self.elapsed / self.seconds), 1.0)


class Trainer:
    """Trains on stacks of pixels, (member, channel, *space), which may differ in image size."""

    def __init__(
        self, objective: Objective, recipe: Recipe, device: torch.device, batch_size: int, seed: int
    ) -> None:
        self.objective, self.recipe, self.device, self.seed = objective, recipe, device, seed
        self.network = objective.network
        self.batch_size = self.part_size = batch_size
        self.precision = devices.training_precision(device, len(self.network.shapes[0]))
        self.steps, self.epochs = 0, 0.0
        self._losses: list[Tensor] = []

    def stages(self, stacks: Sequence[Tensor], budget: Budget) -> Iterator[None]:
        """Train, pausing for a review after each epoch, within long ones, and at the end."""
        per_epoch = sum(map(self._batch_count, stacks))
        per_stage = math.ceil(per_epoch / math.ceil(per_epoch / LONGEST_STAGE))
        rng, finished = np.random.default_rng(self.seed), 0.0
        while finished < 1:
            total = torch.zeros((), device=self.device)
            for step, batch in enumerate(self._batches(stacks, rng), start=1):
                self.recipe.before_step(finished)
                total += self._step(self.objective.varied(batch, finished, rng))
                self.epochs = self.steps / per_epoch
                finished = budget.finished(self.epochs)
                progress(f"Training from seed {self.seed}", int(1000 * finished), 1000)
                if finished == 1 or step == per_epoch or step % per_stage == 0:
                    yield
                if finished == 1:
                    return
            self.recipe.after_epoch(total.item() / per_epoch)

    def take_loss(self) -> float:
        """The mean loss of the steps since the last call; NaN if there were none."""
        losses, self._losses = self._losses, []
        return torch.stack(losses).mean().item() if losses else math.nan

    def _batch_count(self, stack: Tensor) -> int:
        return max(len(stack) // self.batch_size, 1)

    def _batches(self, stacks: Sequence[Tensor], rng: np.random.Generator) -> Iterator[Tensor]:
        """One epoch. Batches keep one size, as cuDNN plans anew for each, so a few members wait."""
        batches = []
        for stack in stacks:
            order = torch.from_numpy(rng.permutation(len(stack))).to(stack.device)
            batches += [(stack, rows) for rows in order.split(self.batch_size)][
                : self._batch_count(stack)
            ]
        for number in rng.permutation(len(batches)):
            stack, rows = batches[number]
            yield with_channels(stack[rows].to(self.device), self.network.channels) / CERTAIN

    def _step(self, batch: Tensor) -> Tensor:
        if self.network.training != self.recipe.renews_statistics:
            self.network.train(self.recipe.renews_statistics)
        loss = self.gradients(batch)
        for optimizer in self.recipe.optimizers:
            optimizer.step()
        self.steps += 1
        self._losses.append(loss)
        return loss

    def gradients(self, batch: Tensor) -> Tensor:
        """Set those of the whole batch, in smaller parts if memory is short. Returns the loss."""
        while True:
            try:
                return self._summed_over_parts(batch)
            except RuntimeError as error:
                self.part_size = devices.halved(self.part_size, error, least=2)

    def _summed_over_parts(self, batch: Tensor) -> Tensor:
        self.network.zero_grad()
        total = batch.new_zeros(())
        for part in batch.tensor_split(max(len(batch) // self.part_size, 1)):
            with devices.computing_in(self.precision, self.device):
                loss = self.objective.losses(part).sum() / len(batch)
            loss.backward()
            total += loss.detach()
        return total
