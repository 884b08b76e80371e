"""Reconstruction of SYNTH after training from scratch: our recipe beside the paper's."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

import morse_atlas as ma
from benchmarks.map_scores import SYNTH_THRESHOLD, constant_error, synth
from benchmarks.measure import print_table, timed
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.files import read_model
from morse_atlas.core.models.settings import EncoderSettings
from morse_atlas.core.threads import thread_count

# On a CPU the paper's recipes would take days, so they are stopped. A GPU runs them in full.
PAPER_MINUTES = 0.3


def _rows(folder: Path) -> Iterator[list[Any]]:
    images, columns = synth(10_000, seed=0)
    unseen, _ = synth(10_000, seed=101)
    paper: dict[str, Any] = {"recipe": "paper"}
    few = unseen
    if not torch.cuda.is_available():
        paper |= {"minutes": PAPER_MINUTES, "held_out": 0.005}
        few = unseen[::33]
    runs: list[tuple[str, dict[str, Any], np.ndarray]] = [
        ("resnet", {}, unseen),
        ("paper-resnet18", paper, few),
        ("paper-hrnet", paper, few),
    ]
    for architecture, options, judged in runs:
        path = folder / f"{architecture}.pt"
        settings = {"architecture": architecture, "latent_size": 256, **options}
        seconds, trained = timed(partial(ma.train, images, path, columns["Base"], **settings))
        errors = Encoder(EncoderSettings(model=str(path))).encode_with_error(judged)[1]
        assert errors is not None
        recipe, epochs = options.get("recipe", "fast"), trained.history[-1].epochs
        rate = epochs * read_model(str(path)).metadata["recipe"]["images"] / seconds
        yield [architecture, recipe, seconds, epochs, rate, len(judged), f"{errors.mean():.4f}"]
    yield ["A constant image", "", "", "", "", len(unseen), f"{constant_error(unseen):.4f}"]


def main() -> None:
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU"
    print(
        f"10,000 SYNTH images at threshold {SYNTH_THRESHOLD}, 256 latent numbers, {device},"
        f" {thread_count()} threads. Judged on another seed.\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        header = [
            "Network",
            "Recipe",
            "Seconds",
            "Epochs",
            "Images a second",
            "Unseen images",
            "BCE",
        ]
        print_table(header, _rows(Path(folder)))
