"""One run of training, from the split to the written model."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from torch import Tensor

from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.files import check_writable
from morse_atlas.core.models import devices, relatives
from morse_atlas.core.models.autoencoder import (
    ARCHITECTURES,
    Autoencoder,
    reconstruction_errors,
    with_channels,
)
from morse_atlas.core.models.blocks import laid_out
from morse_atlas.core.models.epochs import Budget, Trainer
from morse_atlas.core.models.examples import Examples
from morse_atlas.core.models.files import ModelWriter, read_model
from morse_atlas.core.models.objectives import Contrast, Network, Redrawing, new_network
from morse_atlas.core.models.recipes import FastRecipe, PaperRecipe, Recipe
from morse_atlas.core.models.settings import PATTERN, TrainingSettings, model_for
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.reporting import log, progress_to

DEFAULT_MINUTES = 3
CLOSING_TIME = 0.025  # The share of the time that the last review and the files take.
CHECKPOINT_SECONDS = 5
LARGE_BATCH = 1024
SAMPLE_COUNT = 8


class Review(NamedTuple):
    """The mean training loss and held-out error at one point of a run."""

    seed: int
    epochs: float
    seconds: float
    training: float
    held_out: float


@dataclass(frozen=True)
class Trained:
    path: Path
    held_out_error: float
    history: list[Review]


class TrainingRun:
    def __init__(self, output: Path, settings: TrainingSettings) -> None:
        if output.suffix != ".pt" or output.is_dir():
            raise AtlasError(f"The model cannot be written to {output}. Name a file ending in .pt.")
        self.output, self.settings = output, settings
        self.device = devices.choose_device(settings.device)
        self.start = read_model(settings.start_from) if settings.start_from else None
        if self.start:
            self.start.check_trainable()
        self.architecture = (
            self.start.metadata["architecture"] if self.start else settings.architecture
        )
        self.objective = Contrast if self.architecture == PATTERN else Redrawing
        check_writable(output.parent)
        # An earlier model stays until this run is complete.
        self.checkpoint = output.with_suffix(".unfinished.pt") if output.exists() else output
        self.history: list[Review] = []
        self.best = Review(settings.seed, 0, 0, math.inf, math.inf)
        self.best_weights: dict[str, Tensor] = {}
        self.written = -math.inf

    def suited(self, drawing: ArcSettings) -> ArcSettings:
        """With images drawn for what the network is to learn, unless the user has chosen."""
        is_free = drawing.drawn_for == AUTO and self.architecture == PATTERN
        return replace(drawing, drawn_for="patterns") if is_free else drawing

    def train(self, examples: Examples) -> Trained:
        settings, count = self.settings, len(examples.pixels)
        if self.start:
            self.start = read_model(model_for(settings.start_from, examples.pixels.ndim - 2))
        rng = np.random.default_rng(settings.seed)
        split = relatives.split(examples.columns, count, settings.held_out, examples.crop, rng)
        if self.objective is Contrast and len(split.held_out) < 2:
            raise AtlasError(
                "A model of patterns is judged by telling held-out members apart, and only one is"
                " held out. Give more fields or crops, or raise held_out."
            )
        # In random order, since twins are sought among the members of one batch.
        self.held_out = examples.pixels[rng.permutation(split.held_out)]
        stacks = [examples.pixels[split.training], *examples.other_sizes]
        if self.architecture in ARCHITECTURES and not ARCHITECTURES[self.architecture].any_size:
            del stacks[1:]
        self.stacks, self.count = devices.resident(stacks, self.device), sum(map(len, stacks))
        self.network = self._new_network(settings.seed)
        self.writer, self.drawing = ModelWriter(self.network), examples.drawing
        self.batch_size = self._batch_size()
        self.epochs, self.seconds = self._limits()
        try:
            for seed in range(settings.seed, settings.seed + settings.seed_count):
                self._train_network(seed)
        except KeyboardInterrupt:
            if self.best_weights:
                self._write(self.checkpoint, finished=False)
                log.warning(f"The best model so far is in {self.checkpoint}.")
            raise
        self._finish()
        return Trained(self.output, self.best.held_out, self.history)

    def samples(self) -> list[np.ndarray]:
        """A few held-out images, their reconstructions and their errors, if there is a decoder."""
        if not isinstance(network := self.network, Autoencoder):
            return []
        rows = np.unique(np.linspace(0, len(self.held_out) - 1, SAMPLE_COUNT, dtype=int))

        def redraw(images: Tensor) -> list[Tensor]:
            logits = network.redrawn(images)
            return [images, logits.sigmoid(), reconstruction_errors(logits, images)]

        return self._mapped(redraw, self.held_out[rows])

    def _new_network(self, seed: int) -> Network:
        settings, channels = self.settings, self.held_out.shape[1]
        shapes = [tuple(stack.shape[2:]) for stack in self.stacks]
        if self.start:
            self.start.check_size(shapes[0])
            network = self.start.rebuilt()
        else:
            size = (
                self.objective.latent_size if settings.latent_size == AUTO else settings.latent_size
            )
            network = new_network(self.architecture, shapes, channels, size, seed)
        laid_out(network.to(self.device))
        return network

    def _batch_size(self) -> int:
        if self.settings.batch_size != AUTO:
            return self.settings.batch_size
        if self.device.type == "cpu" or self.settings.recipe == "paper":
            return self.objective.batch_size
        # A GPU takes as long for a large batch as for a small one, but an epoch needs some steps.
        return min(max(self.count // 8, self.objective.batch_size), LARGE_BATCH)

    def _limits(self) -> tuple[int, float]:
        """The epochs and the seconds that each seed may take."""
        settings, architecture = self.settings, self.network.architecture
        epochs, minutes = settings.epochs, settings.minutes
        if minutes == AUTO:
            minutes = DEFAULT_MINUTES if epochs == AUTO and settings.recipe == "fast" else math.inf
        if epochs == AUTO:
            epochs = 50 if architecture == "paper-hrnet" else 200  # As in the paper.
        log.info(
            f"Training {architecture} with {self.network.latent_size} latent numbers on"
            f" {self.count:,} images, with {len(self.held_out):,} held out, in batches of"
            f" {self.batch_size}, for {epochs:,} epochs"
            + (f" or {minutes:g} minutes." if minutes < math.inf else ".")
        )
        return epochs, 60 * minutes

    def _recipe(self) -> Recipe:
        if self.settings.recipe == "paper":
            return PaperRecipe(self.network)
        return FastRecipe(self.network, fine_tuning=self.start is not None)

    def _train_network(self, seed: int) -> None:
        self.network = self._new_network(seed)
        budget = Budget(self.epochs, (1 - CLOSING_TIME) * self.seconds)
        recipe = self._recipe()
        objective = self.objective(self.network, self.device, seed, recipe.augments)
        trainer = Trainer(objective, recipe, self.device, self.batch_size, seed)

        def errors(images: Tensor) -> list[Tensor]:
            return [objective.errors(images)]

        def review() -> None:
            error = float(self._mapped(errors, self.held_out)[0].mean())
            self._record(Review(seed, trainer.epochs, budget.elapsed, trainer.take_loss(), error))

        if self.start:
            review()  # Fine-tuning must beat the model that it starts from.
        try:
            for _ in trainer.stages(self.stacks, budget):
                review()
        except KeyboardInterrupt:
            if trainer.steps:
                review()
            raise

    def _record(self, review: Review) -> None:
        self.history.append(review)
        if review.held_out < self.best.held_out:
            weights = self.network.state_dict()
            self.best = review
            self.best_weights = {name: value.clone() for name, value in weights.items()}
        # On a GPU a file takes as long to write as a small epoch takes to train.
        if self.best_weights and time.monotonic() - self.written > CHECKPOINT_SECONDS:
            self._write(self.checkpoint, finished=False)

    def _mapped(self, function: devices.BatchFunction, pixels: np.ndarray) -> list[np.ndarray]:
        def of_pixels(batch: Tensor) -> Sequence[Tensor]:
            return function(with_channels(batch, self.network.channels) / CERTAIN)

        self.network.eval()
        batch_size = devices.good_batch_size(self.device, pixels[0].size)
        if self.objective is Contrast:  # Its error depends on the number of rivals.
            batch_size = Contrast.batch_size
        with progress_to(None):
            return devices.map_batches(of_pixels, pixels, self.device, batch_size, "")

    def _write(self, path: Path, finished: bool) -> None:
        recipe = {
            "name": self.settings.recipe,
            "seed": self.best.seed,
            "epochs": round(self.best.epochs, 2),
            "batch_size": self.batch_size,
            "images": self.count,
            "device": self.device.type,
            "precision": str(
                devices.training_precision(self.device, self.held_out.ndim - 2)
            ).removeprefix("torch."),
            "started_from": self.start and self.start.sha256,
            "finished": finished,
        }
        notes = self.drawing | {"recipe": recipe, "held_out_error": self.best.held_out}
        self.writer.write(path, self.best_weights, notes)
        self.written = time.monotonic()

    def _finish(self) -> None:
        if not self.best_weights:
            raise AtlasError("Training gave no finite loss. Try another seed or device.")
        self.network.load_state_dict(self.best_weights)
        self._write(self.output, finished=True)
        if self.checkpoint != self.output:
            self.checkpoint.unlink(missing_ok=True)
        last = self.history[-1]
        rate = last.epochs * self.count / last.seconds
        log.info(
            f"The model is in {self.output}. Its held-out error is {self.best.held_out:.4f}."
            f" Training took {last.seconds:.0f} s, at {rate:,.0f} images a second."
        )
