"""Images encoded a second: the shipped models beside the paper's ResNet-18."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks.map_scores import synth
from benchmarks.measure import print_table, timed
from morse_atlas.core.models.autoencoder import Autoencoder
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.settings import DeviceName, EncoderSettings
from morse_atlas.core.threads import thread_count

BATCH = 64


def paper_rate(images: np.ndarray, device: DeviceName) -> float:
    """Plain float32 TorchScript, warmed up. Its weights do not matter to its speed."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        network = torch.jit.script(Autoencoder("paper-resnet18", (64, 64), 256).encoder.eval())
    network.to(device)
    batches = torch.from_numpy(images[: BATCH * (2 if device == "cpu" else 100)]).split(BATCH)

    @torch.no_grad()
    def encode() -> int:
        return sum(len(network(batch[:, None].to(device).float()).cpu()) for batch in batches)

    seconds, count = timed(encode, repeats=4)
    return count / seconds


def _rows(images: np.ndarray, device: DeviceName) -> Iterator[list[Any]]:
    paper = paper_rate(images, device)
    yield [device, "The paper's ResNet-18", "float32", paper, 1.0]
    default, hrnet = (Encoder(EncoderSettings(name, device)) for name in ("default", "hrnet"))
    cases: list[tuple[str, Encoder, Callable[[np.ndarray], Any]]] = [
        ("default", default, default.encode),
        ("default, with reconstruction errors", default, default.encode_with_error),
        ("hrnet", hrnet, hrnet.encode),
    ]
    for name, encoder, encode in cases:
        rate = len(images) / timed(partial(encode, images), repeats=2)[0]
        yield [device, name, encoder.description["precision"], rate, rate / paper]


def main() -> None:
    images, _ = synth(10_000, seed=101)
    print(f"10,000 images of 64 x 64, {thread_count()} threads. Target: 20 times the paper's.\n")
    devices: list[DeviceName] = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
    print_table(
        ["Device", "Model", "Precision", "Images a second", "Times the paper's"],
        (row for device in devices for row in _rows(images, device)),
    )
