"""Parameters of following features."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.arcs.settings import check_one_threshold
from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter


@dataclass(frozen=True)
class TrackSettings(Settings):
    kind: Literal["both", "maxima", "minima"] = parameter("both", "Which extrema to follow.")
    threshold: float | Auto = parameter(
        AUTO,
        "The persistence, in the field's units, that a feature must reach at some step. Auto is"
        " 3.2% of the range, or ten times the noise if that is more.",
        minimum=0,
        manual_mode="Absolute",
    )
    relative_threshold: float | Auto = parameter(
        AUTO, "The same as a share of each series' range, from 0 to 1.", minimum=0, maximum=1
    )
    mask_value: float | Auto = parameter(
        AUTO,
        "Samples of this value are holes, such as walls of zeros. With auto, only a fill value that"
        " lies far outside all others is.",
        manual_mode="Value",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_threshold(self.threshold, self.relative_threshold)


@dataclass(frozen=True)
class SeriesSettings(Settings):
    series: int = parameter(
        0,
        "Of several runs, levels or crops, the one that is drawn. The tables hold them all.",
        minimum=0,
    )


@dataclass(frozen=True)
class HistorySettings(Settings):
    feature: int = parameter(
        -1,
        "The feature whose history is shown. With -1 it is the selected one, if any.",
        minimum=-1,
    )
