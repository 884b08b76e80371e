"""Parameters of arc images."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter

MAX_RESOLUTION = 8192
USUAL_RESOLUTION, PATTERN_RESOLUTION = 64, 160
USUAL_SHARE = 0.05  # Of the range: where panels start a threshold.
SEPARATRIX_TYPES = {"descending": [0], "ascending": [1], "both": [0, 1]}  # As TTK numbers them.


def check_one_threshold(*thresholds: float | Auto) -> None:
    if AUTO not in thresholds:
        raise AtlasError("Both threshold and relative_threshold are set. Give one of them.")


@dataclass(frozen=True)
class ArcSettings(Settings):
    threshold: float | Auto = parameter(
        AUTO,
        "Features whose persistence is below this, in the field's units, are removed, and the"
        " images are binary. Auto draws probability images, in which features fade in with their"
        " persistence. Separatrices from TTK are drawn as they are.",
        minimum=0,
        manual_mode="Absolute",
    )
    relative_threshold: float | Auto = parameter(
        AUTO,
        "The threshold of binary images as a share of each field's range, from 0 to 1. A crop"
        " takes the range of its whole field.",
        minimum=0,
        maximum=1,
    )
    scale: Literal["member", "shared"] = parameter(
        "member",
        "Which range thresholds are shares of: each member's own, or one for all, so that weak"
        " members fade and amplitude counts.",
    )
    shared_range: float | Auto = parameter(
        AUTO,
        "That range, in the field's units. Auto is the widest member's.",
        above=0,
        advanced=True,
        only_if=("scale", "shared"),
    )
    drawn_for: Literal["auto", "places", "patterns"] = parameter(
        AUTO,
        "What the images are to show: where arcs lie, or what pattern they form. Images of patterns"
        " are larger, and their features fade in over a wider band. Auto follows the model.",
        advanced=True,
    )
    resolution: int | Auto = parameter(
        AUTO,
        "Width of the arc images, in pixels. Auto is 64 x 64, but probability images of a long"
        " domain keep its shape. Volumes get about 32 x 32 x 32 voxels, in their own proportions."
        " Images of patterns get about 160 x 160, or up to 320 x 320 of large fields.",
        minimum=1,
        maximum=MAX_RESOLUTION,
    )
    resolution_y: int = parameter(
        0,
        "Height of the arc images, for long domains; 0 makes them square if the width is set.",
        minimum=0,
        maximum=MAX_RESOLUTION,
    )
    resolution_z: int = parameter(
        0,
        "Depth of the arc images of volumes; 0 makes it their width if that is set.",
        minimum=0,
        maximum=MAX_RESOLUTION,
        advanced=True,
    )
    arcs: Literal["descending", "ascending", "both"] = parameter(
        "descending",
        "Which arcs binary images show: from saddles to minima, to maxima, or both. Probability"
        " images have a channel for each.",
    )
    mask_value: float | Auto = parameter(
        AUTO,
        "Samples of this value are holes, such as walls of zeros. With auto, probability images"
        " leave out only a fill value that lies far outside all others.",
        manual_mode="Value",
    )
    boundary_arcs: bool = parameter(
        True,
        "Probability images also have the valleys that start on the boundary, which show a bowl or"
        " a slope. Maps stored in format 2 were drawn without them.",
        advanced=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_threshold(self.threshold, self.relative_threshold)

    @property
    def is_binary(self) -> bool:
        """Whether fields give binary images, and not probability images."""
        return self.threshold != AUTO or self.relative_threshold != AUTO

    @property
    def set_threshold(self) -> float:
        """Of binary images: the absolute or the relative one, whichever is set."""
        return float(self.relative_threshold if self.threshold == AUTO else self.threshold)

    @property
    def image_shape(self) -> tuple[int, ...]:
        """Any layers, then rows and columns. For fields, resolve the settings first."""
        usual = PATTERN_RESOLUTION if self.drawn_for == "patterns" else USUAL_RESOLUTION
        columns = usual if self.resolution == AUTO else self.resolution
        return *[self.resolution_z] * bool(self.resolution_z), self.resolution_y or columns, columns
