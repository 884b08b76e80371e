"""The training loop: passes over the images until the epochs or the time are used up."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from morse_atlas.core.models import devices
from morse_atlas.core.models.autoencoder import ARCHITECTURES, Autoencoder, reconstruction_errors
from morse_atlas.core.models.recipes import Recipe
from morse_atlas.core.reporting import progress

TRIMMED_SHARE = 0.1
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


def turned(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Half-turned and transposed at random. A mirror would flip the grid's diagonals too."""
    halves = rng.random((2, len(images), 1, 1)) < 0.5
    images = np.where(halves[0], images[:, ::-1, ::-1], images)
    square = images.shape[1] == images.shape[2]
    return np.where(halves[1], images.transpose(0, 2, 1), images) if square else images


def trimmed(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Now and then a little smaller, so that the network meets cells that are partly empty."""
    if rng.random() >= TRIMMED_SHARE:
        return images
    cut = rng.integers(min(*images.shape[1:], 64) // 4 + 1)
    return images[:, cut:, cut:]


class Trainer:
    def __init__(
        self, network: Autoencoder, recipe: Recipe, device: torch.device, batch_size: int
    ) -> None:
        self.network, self.recipe, self.device = network, recipe, device
        self.batch_size = self.part_size = batch_size
        self.precision = devices.fast_precision(device)
        self.scaler = torch.amp.GradScaler(device.type, enabled=self.precision == torch.float16)
        self.steps, self.epochs = 0, 0.0
        self._losses: list[Tensor] = []

    def stages(
        self, images: np.ndarray, budget: Budget, rng: np.random.Generator, seed: int
    ) -> Iterator[None]:
        """Train, pausing for a review after each epoch, within long ones, and at the end."""
        per_epoch = max(len(images) // self.batch_size, 1)
        per_stage = math.ceil(per_epoch / math.ceil(per_epoch / LONGEST_STAGE))
        finished = 0.0
        while finished < 1:
            order = np.array_split(rng.permutation(len(images)), per_epoch)
            batches = (self._varied(images[rows], rng) for rows in order)
            total = torch.zeros((), device=self.device)
            for step, batch in enumerate(devices.sent(batches, self.device), start=1):
                self.recipe.before_step(finished)
                total += self._step(batch)
                self.epochs = self.steps / per_epoch
                finished = budget.finished(self.epochs)
                progress(f"Training from seed {seed}", int(1000 * finished), 1000)
                if finished == 1 or step == per_epoch or step % per_stage == 0:
                    yield
                if finished == 1:
                    return
            self.recipe.after_epoch(total.item() / per_epoch)

    def take_loss(self) -> float:
        """The mean loss of the steps since the last call; NaN if there were none."""
        losses, self._losses = self._losses, []
        return torch.stack(losses).mean().item() if losses else math.nan

    def _varied(self, images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if not self.recipe.augments:
            return images
        images = turned(images, rng)
        return trimmed(images, rng) if ARCHITECTURES[self.network.architecture].any_size else images

    def _step(self, batch: Tensor) -> Tensor:
        if self.network.training != self.recipe.renews_statistics:
            self.network.train(self.recipe.renews_statistics)
        loss = self.gradients(batch)
        for optimizer in self.recipe.optimizers:
            self.scaler.step(optimizer)
        self.scaler.update()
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
                logits = self.network.redrawn(part)
            loss = reconstruction_errors(logits, part).sum() / len(batch)
            self.scaler.scale(loss).backward()
            total += loss.detach()
        return total
