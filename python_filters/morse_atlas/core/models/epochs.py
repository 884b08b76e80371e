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

TRIMMED_SHARE = 0.15


@dataclass
class Budget:
    """Training ends with whichever of the two runs out first."""

    epochs: int
    seconds: float = math.inf
    start: float = field(default_factory=time.monotonic)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.start

    def finished(self, epochs: float) -> float:
        return min(max(epochs / self.epochs, self.elapsed / self.seconds), 1.0)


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

    def epochs(
        self, images: np.ndarray, budget: Budget, rng: np.random.Generator, task: str
    ) -> Iterator[tuple[float, float]]:
        """Train. After each epoch, and at the end: the epochs so far and their latest mean loss."""
        steps = max(len(images) // self.batch_size, 1)
        step, finished = 0, 0.0
        while finished < 1:
            self.network.train()
            losses = []
            order = np.array_split(rng.permutation(len(images)), steps)
            batches = (self._varied(images[rows], rng) for rows in order)
            for batch in devices.sent(batches, self.device):
                self.recipe.before_step(finished)
                losses.append(self._step(batch.unsqueeze(1)))
                step += 1
                finished = budget.finished(step / steps)
                progress(task, int(1000 * finished), 1000)
                if finished == 1:
                    break
            loss = torch.stack(losses).mean().item()
            self.recipe.after_epoch(loss)
            yield step / steps, loss

    def _varied(self, images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if not self.recipe.augments:
            return images
        images = turned(images, rng)
        return trimmed(images, rng) if ARCHITECTURES[self.network.architecture].any_size else images

    def _step(self, batch: Tensor) -> Tensor:
        while True:
            try:
                loss = self._gradients(batch)
                break
            except RuntimeError as error:
                self.part_size = devices.halved(self.part_size, error, least=2)
        for optimizer in self.recipe.optimizers:
            self.scaler.step(optimizer)
        self.scaler.update()
        return loss

    def _gradients(self, batch: Tensor) -> Tensor:
        """Those of the whole batch, summed over parts where memory is short."""
        self.network.zero_grad()
        total = batch.new_zeros(())
        for part in batch.tensor_split(max(len(batch) // self.part_size, 1)):
            with devices.computing_in(self.precision, self.device):
                logits = self.network.decoder(self.network(part), *part.shape[2:])
            loss = reconstruction_errors(logits, part).sum() / len(batch)
            self.scaler.scale(loss).backward()
            total += loss.detach()
        return total
