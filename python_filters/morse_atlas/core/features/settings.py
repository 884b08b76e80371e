"""Parameters of following features."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.arcs.settings import check_one_threshold
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter


@dataclass(frozen=True)
class TrackSettings(Settings):
    kind: Literal["both", "maxima", "minima"] = parameter("both", "Which extrema to follow.")
    threshold: float | Auto = parameter(
        AUTO,
        "The persistence, in the field's units, that a feature must reach at some step. Auto is"
        " 3.2% of the series' median range, or eight times the noise around it if that is more.",
        minimum=0,
        manual_mode="Absolute",
    )
    relative_threshold: float | Auto = parameter(
        AUTO, "The same as a share of each series' median range, from 0 to 1.", minimum=0, maximum=1
    )
    mask_value: float | Auto = parameter(
        AUTO,
        "Samples of this value are holes, such as walls of zeros. With auto, only a fill value that"
        " lies far outside all others is.",
        manual_mode="Value",
    )
    measure: tuple[str, ...] = parameter(
        (), "Other arrays of the input, for their mean, extremes and integral in each region."
    )
    drift: tuple[float, ...] = parameter(
        (),
        "A first guess of the features' velocity along x, y and perhaps z, in the data's units of"
        " length and time. On a globe it is east and north, in kilometres.",
        advanced=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_threshold(self.threshold, self.relative_threshold)
        if len(self.drift) not in (0, 2, 3):
            raise AtlasError("drift takes a velocity along x and y, or along x, y and z.")

    @property
    def is_automatic(self) -> bool:
        return self.threshold == self.relative_threshold == AUTO


@dataclass(frozen=True)
class SelectionSettings(Settings):
    min_lifetime: float = parameter(
        0.0, "Keep the tracks that live at least so long, in the unit of Time.", minimum=0
    )
    min_displacement: float = parameter(
        0.0, "Keep those that end at least so far from their start; on a globe, in km.", minimum=0
    )
    min_persistence: float = parameter(
        0.0,
        "Keep those that reach this persistence. Unlike a threshold, it changes none.",
        minimum=0,
    )
    region: tuple[float, float, float, float] = parameter(
        (0.0, 0.0, 0.0, 0.0),
        "Keep those that pass through this box: its lowest and highest x, then y. On a globe these"
        " are west, east, south and north. Zeros mean everywhere.",
    )


@dataclass(frozen=True)
class RegionSettings(Settings):
    save_regions: bool = parameter(
        False, "Also write each member's label image into the output folder, in regions.npz."
    )


@dataclass(frozen=True)
class SeriesSettings(Settings):
    series: int = parameter(
        0,
        "Of several runs, levels or crops, the one that is drawn. The tables hold them all.",
        minimum=0,
    )
