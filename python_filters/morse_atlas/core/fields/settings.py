"""Parameters of field collections and of the generated ones."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.parameters import Settings, parameter, seed_parameter


@dataclass(frozen=True)
class FieldSettings(Settings):
    array: str = parameter(
        "",
        "The array that holds the field; for a flow in two arrays, both, as u,v. May be left"
        " empty if there is only one.",
        picks="array",
    )
    quantity: Literal["scalar", "magnitude", "vorticity"] = parameter(
        "scalar", "The array itself, its magnitude, or the magnitude of a flow's vorticity."
    )


@dataclass(frozen=True)
class CropSettings(Settings):
    crop: int = parameter(
        0, "Cut each field into square crops of this many samples; 0 keeps it whole.", minimum=0
    )
    crop_count: int = parameter(
        0, "How many crops to take from each field at random; 0 tiles it.", minimum=0
    )
    seed: int = seed_parameter("the random crops")


@dataclass(frozen=True)
class SyntheticSettings(Settings):
    count: int = parameter(10_000, "How many fields, noisy variants included.", minimum=1)
    size: int = parameter(256, "Samples along each side.", minimum=2, maximum=8192)
    variants: int = parameter(4, "Noisy variants that follow each base field.", minimum=0)
    noise: float = parameter(0.05, "Variants add uniform noise between 0 and this.", minimum=0)
    seed: int = seed_parameter("the fields and their noise")
