"""Parameters of figures, and of looking into a map."""

from dataclasses import dataclass
from typing import Literal

from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter

GALLERY_WIDTH, GALLERY_HEIGHT = 1600, 1920
_SCREEN_DPI, _USUAL_SHEET_SIDE = 96, 900


@dataclass(frozen=True)
class FigureSettings(Settings):
    width: float | Auto = parameter(AUTO, "The figure's width in inches.", minimum=1, maximum=100)
    height: float | Auto = parameter(AUTO, "The figure's height in inches.", minimum=1, maximum=100)
    dpi: int = parameter(
        300, "Dots per inch of a PNG, and of the images in a PDF or SVG.", minimum=10, maximum=2400
    )
    title: str = parameter(AUTO, "The figure's title. With none, it has no title.")

    def width_or(self, usual: float) -> float:
        return usual if self.width == AUTO else self.width

    def title_or(self, usual: str) -> str:
        return {AUTO: usual, "none": ""}.get(self.title, self.title)


USUAL_SIZE = FigureSettings()


@dataclass(frozen=True)
class FigureFileSettings(Settings):
    file_name: str = parameter("", "The file to write: .pdf, .svg or .png.", picks="new file")


@dataclass(frozen=True)
class ColourSettings(Settings):
    colour_by: str = parameter(
        "", "The column that colours a map; by default a label, run or time.", picks="array"
    )


@dataclass(frozen=True)
class PickSettings(Settings):
    pick: Literal["selection", "lens", "neighbours", "typical", "outliers", "ids"] = parameter(
        "selection",
        "Which members to show: the selection (a varied sample while it is empty), those under"
        " the lens, a member's nearest, one per cluster, the most novel, or a list.",
    )
    member: int = parameter(
        0, "The id of the member whose neighbours are shown.", only_if=("pick", "neighbours")
    )
    member_ids: tuple[int, ...] = parameter((), "The members to show.", only_if=("pick", "ids"))
    lens_center: tuple[float, float, float] = parameter(
        (0, 0, 0), "The middle of the lens on the map.", only_if=("pick", "lens")
    )
    lens_radius: float = parameter(
        1, "The reach of the lens on the map.", minimum=0, only_if=("pick", "lens")
    )
    more_like_these: bool = parameter(
        False, "In place of the picked members, show the others nearest to them in latent space."
    )
    gallery_size: int = parameter(
        12, "The most members that the gallery shows at once.", minimum=1, maximum=60
    )
    clusters: int | Auto = parameter(
        AUTO, "How many clusters to divide the members into.", minimum=1, maximum=100
    )


@dataclass(frozen=True)
class SheetSettings(Settings):
    sheet_size: tuple[int, int] = parameter(
        (GALLERY_WIDTH, GALLERY_HEIGHT),
        "The picture's width and height in pixels. It follows the view that shows it.",
        minimum=16,
        maximum=16_384,
        picks="nothing",
    )

    @property
    def dpi(self) -> float:
        """A larger sheet gets larger letters."""
        return _SCREEN_DPI * max(
            (self.sheet_size[0] * self.sheet_size[1]) ** 0.5 / _USUAL_SHEET_SIDE, 1
        )


@dataclass(frozen=True)
class InspectorSettings(SheetSettings, PickSettings):
    thumbnails: int = parameter(
        36, "The most pictures of members to draw on the map.", minimum=0, maximum=1000
    )


@dataclass(frozen=True)
class RowSettings(Settings):
    row: int = parameter(0, "Which of the input's rows to show, or else its last.", minimum=0)
