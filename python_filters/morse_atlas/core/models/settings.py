"""The parameters of encoding and of training."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter, seed_parameter

DeviceName = Literal["auto", "cpu", "cuda"]
_DEVICE_HELP = "Where the network runs. auto takes a CUDA GPU if there is one."
FIELDS = "fields"


def model_for(name: str, dimensions: int) -> str:
    return "volumes" if name == "default" and dimensions == 3 else name


@dataclass(frozen=True)
class EncoderSettings(Settings):
    model: str = parameter(
        "default",
        "A shipped model (default or hrnet), a TorchScript file, or fields: no network and no"
        " arcs, but the standardized fields themselves, as a baseline. For volumes, default is"
        " the model volumes.",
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
        "Also decode each member, in as much time again, to say how well it is encoded.",
    )


@dataclass(frozen=True)
class TrainingSettings(Settings):
    architecture: Literal["resnet", "hrnet", "paper-resnet18", "paper-hrnet"] = parameter(
        "resnet", "The network: a compact ResNet or HRNet, or the paper's, which want a GPU."
    )
    latent_size: int = parameter(512, "Numbers in a latent vector.", minimum=2, maximum=16384)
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
        "Images in one step of training. auto: 32, or on a GPU an eighth of the images, up to"
        " 1,024.",
        minimum=2,
        advanced=True,
    )
