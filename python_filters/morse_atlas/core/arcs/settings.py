"""Parameters of arc images."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter

MAX_RESOLUTION = 8192
SEPARATRIX_TYPES = {"descending": [0], "ascending": [1], "both": [0, 1]}  # As TTK numbers them.


@dataclass(frozen=True)
class ArcSettings(Settings):
    threshold: float | Auto = parameter(
        AUTO,
        "Features whose persistence is below this, in the field's units, are removed. Auto picks"
        " one value for the whole collection. Separatrices from TTK are drawn as they are.",
        minimum=0,
        manual_mode="Absolute",
    )
    resolution: int = parameter(
        64, "Width of the arc images, in pixels.", minimum=1, maximum=MAX_RESOLUTION
    )
    resolution_y: int = parameter(
        0,
        "Height of the arc images, for long domains; 0 makes them square.",
        minimum=0,
        maximum=MAX_RESOLUTION,
    )
    arcs: Literal["descending", "ascending", "both"] = parameter(
        "descending", "Which arcs to draw: from saddles to minima, to maxima, or both."
    )

    @property
    def image_shape(self) -> tuple[int, int]:
        return self.resolution_y or self.resolution, self.resolution
