"""Parameters of the generated collections."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.parameters import Settings, parameter, seed_parameter


@dataclass(frozen=True)
class SyntheticSettings(Settings):
    count: int = parameter(10_000, "How many fields, noisy variants included.", minimum=1)
    size: int = parameter(256, "Samples along each side.", minimum=2, maximum=8192)
    variants: int = parameter(4, "Noisy variants that follow each base field.", minimum=0)
    noise: float = parameter(0.05, "Variants add uniform noise between 0 and this.", minimum=0)
    seed: int = seed_parameter("the fields and their noise")


@dataclass(frozen=True)
class CylinderSettings(Settings):
    count: int = parameter(
        300, "How many time steps; a period is about 75.", minimum=1, maximum=5000
    )
    reynolds: float = parameter(
        160, "The Reynolds number of the cylinder.", minimum=80, maximum=200
    )
    quantity: Literal["vorticity", "magnitude"] = parameter(
        "vorticity", "The magnitude of the vorticity, or of the velocity."
    )


@dataclass(frozen=True)
class GrayScottSettings(Settings):
    count: int = parameter(240, "How many fields. Six kinds of pattern take turns.", minimum=1)
    size: int = parameter(128, "Samples along each side.", minimum=32, maximum=1024)
    seed: int = seed_parameter("the rates and the starting patches")
