"""One run of training, from the split to the written model."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.files import staged
from morse_atlas.core.models import devices, relatives
from morse_atlas.core.models.autoencoder import ARCHITECTURES, Autoencoder, reconstruction_errors
from morse_atlas.core.models.compact_networks import CompactEncoder
from morse_atlas.core.models.epochs import Budget, Trainer
from morse_atlas.core.models.examples import Examples
from morse_atlas.core.models.figures import Review, plot_losses, plot_reconstructions
from morse_atlas.core.models.files import ModelWriter, read_model
from morse_atlas.core.models.recipes import FastRecipe, PaperRecipe, Recipe
from morse_atlas.core.models.settings import TrainingSettings
from morse_atlas.core.models.summary import FULL_SIZE, summary_size
from morse_atlas.core.models.summary_fitting import fit_summary
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.reporting import log, progress_to

DEFAULT_MINUTES = 3
# Shares of the time: for the last review and the files, and for a summary of full size.
CLOSING_TIME, SUMMARY_TIME = 0.025, 0.1
SHEET_SIZE = 8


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
        with staged(output.parent):
            pass  # A folder that cannot be written fails now, not after the training.
        # An earlier model stays until this run is complete.
        self.checkpoint = output.with_suffix(".unfinished.pt") if output.exists() else output
        self.history: list[Review] = []
        self.best = Review(settings.seed, 0, 0, math.inf, math.inf)
        self.best_weights: dict[str, Tensor] = {}
        self.steps = 0

    def train(self, examples: Examples) -> Trained:
        settings, count = self.settings, len(examples.images)
        rng = np.random.default_rng(settings.seed)
        split = relatives.split(examples.columns, count, settings.held_out, examples.crop, rng)
        self.images, self.held_out = (examples.images[rows] for rows in split)
        self.network = self._new_network(settings.seed)
        self.writer, self.drawing = ModelWriter(self.network), examples.drawing
        self.epochs, self.seconds = self._limits()
        try:
            for seed in range(settings.seed, settings.seed + settings.seed_count):
                self._train_network(seed)
            if not self.best_weights:
                raise AtlasError("Training gave no finite loss. Try another seed or device.")
            self.network.load_state_dict(self.best_weights)
            self._fit_summary(relatives.twin_groups(examples.columns, count)[split.training], rng)
        except KeyboardInterrupt:
            if self.best_weights:
                log.warning(f"The best model so far is in {self.checkpoint}.")
            raise
        self._finish()
        return Trained(self.output, self.best.held_out, self.history)

    def _new_network(self, seed: int) -> Autoencoder:
        settings, shape = self.settings, (self.images.shape[1], self.images.shape[2])
        if self.start:
            self.start.check_size(*shape)
            network = self.start.rebuilt()
        else:
            network = Autoencoder(settings.architecture, shape, settings.latent_size, seed)
        return network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _limits(self) -> tuple[int, float]:
        """The epochs and the seconds that each seed may take."""
        settings, architecture = self.settings, self.network.architecture
        epochs, minutes = settings.epochs, settings.minutes
        if minutes == AUTO:
            minutes = DEFAULT_MINUTES if epochs == AUTO and settings.recipe == "fast" else math.inf
        if epochs == AUTO:
            epochs = ARCHITECTURES[architecture].epochs
        log.info(
            f"Training {architecture} with {self.network.latent_size} latent numbers on"
            f" {len(self.images):,} images, with {len(self.held_out):,} held out, for {epochs:,}"
            " epochs" + (f" or {minutes:g} minutes." if minutes < math.inf else ".")
        )
        return epochs, 60 * minutes

    def _recipe(self) -> Recipe:
        if self.settings.recipe == "paper":
            return PaperRecipe(self.network)
        return FastRecipe(self.network, fine_tuning=self.start is not None)

    def _summary_share(self) -> float:
        if not isinstance(self.network.encoder, CompactEncoder):
            return 0.0
        return SUMMARY_TIME * max(summary_size(self.network.latent_size) / FULL_SIZE, 0.2)

    def _train_network(self, seed: int) -> None:
        self.network = self._new_network(seed)
        budget = Budget(self.epochs, (1 - CLOSING_TIME - self._summary_share()) * self.seconds)
        trainer = Trainer(self.network, self._recipe(), self.device, self.settings.batch_size)

        def review() -> None:
            error = float(self._errors(self.held_out).mean())
            self._record(Review(seed, trainer.epochs, budget.elapsed, trainer.take_loss(), error))

        if self.start:
            review()  # Fine-tuning must beat the model that it starts from.
        try:
            for _ in trainer.stages(self.images, budget, np.random.default_rng(seed), seed):
                review()
        except KeyboardInterrupt:
            if trainer.steps:
                review()
            raise
        self.steps = trainer.steps

    def _record(self, review: Review) -> None:
        self.history.append(review)
        if review.held_out < self.best.held_out:
            weights = self.network.state_dict()
            self.best = review
            self.best_weights = {name: value.clone() for name, value in weights.items()}
            self._write(self.checkpoint, finished=False)

    def _errors(self, images: np.ndarray) -> np.ndarray:
        def errors(batch: Tensor) -> Tensor:
            return reconstruction_errors(self.network.eval().redrawn(batch), batch)

        batch_size = devices.good_batch_size(self.device, images[0].size)
        with progress_to(None):
            return devices.map_batches(errors, images, self.device, batch_size, "")

    def _fit_summary(self, twins: np.ndarray, rng: np.random.Generator) -> None:
        """With effort in proportion to the network's, as they share the time."""
        if isinstance(encoder := self.network.encoder, CompactEncoder):
            budget = Budget(self.steps // 4 + 1, self._summary_share() * self.seconds)
            chosen = relatives.some_groups(twins, 4 * self.steps + 64, rng)
            fit_summary(encoder, self.images[chosen], twins[chosen], budget, rng)

    def _write(self, path: Path, finished: bool) -> None:
        recipe = {
            "name": self.settings.recipe,
            "seed": self.best.seed,
            "epochs": round(self.best.epochs, 2),
            "batch_size": self.settings.batch_size,
            "images": len(self.images),
            "started_from": self.start and self.start.sha256,
            "finished": finished,
        }
        notes = self.drawing | {"recipe": recipe, "held_out_error": self.best.held_out}
        self.writer.write(path, self.network.state_dict(), notes)

    def _finish(self) -> None:
        self._write(self.output, finished=True)
        if self.checkpoint != self.output:
            self.checkpoint.unlink(missing_ok=True)
        rows = np.linspace(
            0, len(self.held_out) - 1, min(SHEET_SIZE, len(self.held_out)), dtype=int
        )
        shown = self.held_out[rows]
        with torch.no_grad():
            logits = self.network.eval().redrawn(next(devices.sent([shown], self.device)))
        with staged(self.output.parent) as folder:
            plot_losses(folder / f"{self.output.stem}.loss.png", self.history, self.best)
            sheet = folder / f"{self.output.stem}.reconstructions.png"
            plot_reconstructions(sheet, shown, logits.sigmoid().cpu().numpy(), self._errors(shown))
        log.info(f"The model is in {self.output}. Its held-out error is {self.best.held_out:.4f}.")
