"""Images encoded a second, from host memory: the shipped models beside the paper's ResNet-18."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks.map_scores import synth
from benchmarks.measure import print_table, timed
from morse_atlas.core.arcs.levels import as_pixels
from morse_atlas.core.models.autoencoder import Autoencoder
from morse_atlas.core.models.encoding import Encoder
from morse_atlas.core.models.files import read_model, torchscript
from morse_atlas.core.models.settings import DeviceName, EncoderSettings
from morse_atlas.core.threads import thread_count

COUNTS = {"cpu": 5000, "cuda": 200_000}


def weight_count(network: Any) -> int:
    return sum(weight.numel() for weight in network.encoder.parameters())


def paper_network() -> Autoencoder:
    return Autoencoder("paper-resnet18", [(64, 64)], 1, 256).eval()


def paper_rate(images: np.ndarray, device: DeviceName) -> float:
    """Plain TorchScript with torch's defaults, warmed up. Its weights do not matter to speed."""
    with torchscript():
        encoder = torch.jit.script(paper_network().encoder).to(device)
    size, count = (64, 2) if device == "cpu" else (1024, 20)
    batches = torch.from_numpy(images[: size * count]).split(size)

    @torch.no_grad()
    def encode() -> int:
        return sum(len(encoder(batch[:, None].to(device).float()).cpu()) for batch in batches)

    seconds, encoded = timed(encode, repeats=4)
    return encoded / seconds


def _rows(binary: np.ndarray, soft: np.ndarray, device: DeviceName) -> Iterator[list[Any]]:
    binary, soft = (np.resize(kind, (COUNTS[device], *kind.shape[1:])) for kind in (binary, soft))
    pixels = as_pixels(soft, False)
    weights = weight_count(paper_network())
    yield [device, "The paper's ResNet-18", weights, "Binary", paper_rate(binary, device)]
    for name in ("default", "hrnet"):
        encoder = Encoder(EncoderSettings(name, device))
        weights = weight_count(read_model(name).rebuilt())
        cases: dict[str, Callable[[], Any]] = {
            "Binary": partial(encoder.encode, binary),
            "Probability, float32": partial(encoder.encode, soft),
            "Probability, bytes": partial(encoder.encode_pixels, pixels, False),
            "The same, with errors": partial(encoder.encode_pixels, pixels, True),
        }
        for images, encode in cases.items():
            yield [device, name, weights, images, len(binary) / timed(encode, repeats=2)[0]]


def main() -> None:
    binary, soft = synth(1000, 101)[0], synth(1000, 101, "auto")[0]
    print(
        f"Images of 64 x 64 in float32, {thread_count()} threads. The networks differ in size, so"
        " the ratio of their speeds is mostly that.\n"
    )
    devices: list[DeviceName] = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
    print_table(
        ["Device", "Model", "Encoder's weights", "Images", "Images a second"],
        (row for device in devices for row in _rows(binary, soft, device)),
    )
