"""The parameters of encoding and of training."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter, seed_parameter

ArchitectureName = Literal["resnet", "hrnet", "pattern", "paper-resnet18", "paper-hrnet"]
DeviceName = Literal["auto", "cpu", "cuda"]
_DEVICE_HELP = "Where the network runs. auto takes a CUDA GPU if there is one."
FIELDS, PATTERN = "fields", "pattern"
_FOR_VOLUMES = {"default": "volumes", PATTERN: "pattern_volumes"}


def model_for(name: str, dimensions: int) -> str:
    return _FOR_VOLUMES.get(name, name) if dimensions == 3 else name


@dataclass(frozen=True)
class EncoderSettings(Settings):
    model: str = parameter(
        "default",
        "default or hrnet: where the arcs lie. pattern: what kind of pattern they form, wherever it"
        " lies and however it is turned. fields: no network and no arcs, but the standardized"
        " fields themselves, as a baseline. Or a TorchScript file. default and pattern also take"
        " volumes.",
        picks="file",
    )
    device: DeviceName = parameter("auto", _DEVICE_HELP)
    batch_size: int | Auto = parameter(
        AUTO,
        "Images sent through the network at once. It is halved when memory runs out.",
        minimum=1,
        advanced=True,
    )


@dataclass(frozen=True)
class ErrorSettings(Settings):
    reconstruction_error: bool = parameter(
        True,
        "Also decode each member, in as much time again, to say how well it is encoded. A model"
        " without a decoder, such as pattern, gives no such column.",
    )


@dataclass(frozen=True)
class TrainingSettings(Settings):
    architecture: ArchitectureName = parameter(
        "resnet",
        "The network: a compact ResNet or HRNet, or the paper's, which want a GPU. These learn to"
        " redraw arcs. pattern learns instead to tell which two crops are from one field.",
    )
    latent_size: int | Auto = parameter(
        AUTO, "Numbers in a latent vector. auto: 512, or 64 for pattern.", minimum=2, maximum=16384
    )
    recipe: Literal["fast", "paper"] = parameter(
        "fast",
        "fast: Muon with a falling rate. paper: Adam at 1e-4, halved on a plateau.",
    )
    minutes: float | Auto = parameter(
        AUTO,
        "Time to train each seed for. auto: no limit if epochs are given or the recipe is the"
        " paper's, otherwise 3.",
        above=0,
    )
    epochs: int | Auto = parameter(
        AUTO,
        "Passes over the images; unlike minutes, this repeats exactly. auto: 200, or 50 for the"
        " paper's HRNet.",
        minimum=1,
    )
    start_from: str = parameter(
        "",
        "A model to fine-tune, shipped or a file. It fixes the architecture and the latent size.",
        picks="file",
    )
    held_out: float = parameter(
        0.1,
        "Share of the members kept out of training to judge it, up to 2,000 of them.",
        above=0,
        maximum=0.5,
    )
    seed_count: int = parameter(
        1, "Train from this many consecutive seeds and keep the best model.", minimum=1
    )
    seed: int = seed_parameter("the split, the first weights and the order of the images")
    device: DeviceName = parameter("auto", _DEVICE_HELP)
    batch_size: int | Auto = parameter(
        AUTO,
        "Images in one step of training. auto: 32, or 128 for pattern; on a GPU an eighth of the"
        " images, up to 1,024.",
        minimum=2,
        advanced=True,
    )
