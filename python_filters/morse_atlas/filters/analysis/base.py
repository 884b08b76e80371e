"""What the filters of analyses share: latents as input, and a figure as the last output."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.analysis.settings import PICTURE_HEIGHT, PICTURE_WIDTH
from morse_atlas.figures.settings import FigureSettings, SheetSettings
from morse_atlas.filters.base import Filter, Input, Output

if TYPE_CHECKING:
    from morse_atlas.core.models.latents import Latents

_PICTURE_DPI = 160

LATENTS_IN = Input(
    "Input",
    ("vtkTable", "vtkPolyData"),
    "The Latents of Latent Encoder, or a map's Table or Points.",
)


def picture_of(what: str, shown: bool = False) -> Output:
    return Output(
        "Picture",
        "vtkImageData",
        f"{what}, as a labelled picture, array Colours.",
        shown=shown,
        coloured_by="Colours",
        picture_size=(PICTURE_WIDTH, PICTURE_HEIGHT),
    )


class AnalysisFilter(Filter):
    explorer = "picture"

    def latents(self) -> "Latents":
        from morse_atlas.filters.results import latents_from, map_from
        from morse_atlas.readers.vtk_data import rows_of

        data = self.input()
        if data.IsA("vtkTable") and "Latent" in rows_of(data):
            return latents_from(data)
        is_map = not data.IsA("vtkTable") or {"MemberId", "X", "Y"} <= rows_of(data).keys()
        return map_from(data).source if is_map else latents_from(data)

    def picture(
        self, draw: Callable[..., Any], result: Any, sheet: SheetSettings | None = None
    ) -> vtkDataObject:
        """The result's figure, which Save Figure can then draw again at any size."""
        from morse_atlas.figures.style import pixels_of
        from morse_atlas.filters.convert import to_picture

        self.record.figure = partial(draw, result)
        width, height = sheet.sheet_size if sheet else (PICTURE_WIDTH, PICTURE_HEIGHT)
        dpi = sheet.dpi if sheet else _PICTURE_DPI
        figure = draw(result, size=FigureSettings(max(width / dpi, 1), max(height / dpi, 1)))
        figure.set_dpi(dpi)
        return to_picture(pixels_of(figure, width, height))
