"""The filter of any analysis: its tables as ports, and its figure as a picture."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.figures.settings import FigureSettings, SheetSettings
from morse_atlas.filters.base import Explorer, Filter, Input, Output
from morse_atlas.outputs.declaration import Analysis, Picture, Table, resolved

if TYPE_CHECKING:
    from morse_atlas.core.models.latents import Latents
    from morse_atlas.core.results import Result

_PICTURE_SIZE, _PICTURE_DPI = (1600, 1200), 160
_INPUTS = {
    "map": Input(
        "Input",
        ("vtkTable", "vtkPolyData"),
        "The Latents of Latent Encoder, or a map's Table or Points.",
    ),
    "tracks": Input("Input", ("vtkDataObject",), "Any output of Feature Tracker or Saved Tracks."),
    "fields": Input(
        "Input", ("vtkTable", "vtkDataSet"), "A collection, or a time series of fields."
    ),
}


def picture_of(what: str, shown: bool = False) -> Output:
    return Output(
        "Picture",
        "vtkImageData",
        f"{what}, as a labelled picture, array Colours.",
        shown=shown,
        coloured_by="Colours",
        picture_size=_PICTURE_SIZE,
    )


def ports_of(analysis: Analysis) -> tuple[Output, ...]:
    return tuple(
        picture_of(part.help, part.shown)
        if isinstance(part, Picture)
        else Output(part.port, "vtkTable", part.help, shown=False)
        for part in _on_ports(analysis)
    )


class PictureFilter(Filter):
    """A filter with a figure among its outputs."""

    explorer: ClassVar[Explorer] = "picture"

    def picture(
        self, draw: Callable[..., Any], result: Any, sheet: SheetSettings | None = None
    ) -> vtkDataObject:
        """Return the result's figure, which Save Figure can then draw again at any size."""
        from morse_atlas.figures.style import pixels_of
        from morse_atlas.filters.convert import to_picture

        self.record.figure = partial(draw, result)
        width, height = sheet.sheet_size if sheet else _PICTURE_SIZE
        dpi = sheet.dpi if sheet else _PICTURE_DPI
        figure = draw(result, size=FigureSettings(max(width / dpi, 1), max(height / dpi, 1)))
        figure.set_dpi(dpi)
        return to_picture(pixels_of(figure, width, height))


class AnalysisFilter(PictureFilter):
    """Set `analysis`, and all else follows.

    A filter with special geometry also lists `outputs`, as its own beside `ports_of(analysis)`,
    and returns its own beside `self.ports(self.result())` from `execute`.
    """

    analysis: ClassVar[Analysis]

    def __init_subclass__(cls) -> None:
        if analysis := vars(cls).get("analysis"):
            cls.__doc__ = cls.__doc__ or inspect.cleandoc(analysis.help)
            declared = {"label": analysis.label, "step": analysis.name}
            declared |= {"inputs": (_INPUTS[analysis.source],), "outputs": ports_of(analysis)}
            declared |= {"settings": analysis.settings, "spans_time": analysis.source != "map"}
            for name in declared.keys() - vars(cls).keys():
                setattr(cls, name, declared[name])
        super().__init_subclass__()

    def execute(self) -> list[vtkDataObject]:
        return self.ports(self.result())

    def result(self) -> Any:
        return self.analysis.run(self.source(), self.options())

    def source(self) -> Any:
        from morse_atlas.core.features.tracks import Tracks
        from morse_atlas.core.fields.settings import FieldSettings
        from morse_atlas.filters.members import collection_from
        from morse_atlas.filters.records import attached

        if self.analysis.source == "map":
            return self.latents()
        if self.analysis.source == "fields":
            return collection_from([self.GetInputConnection(0, 0)], FieldSettings())
        if (tracks := attached(self.input(), Tracks)) is None:
            raise AtlasError("No tracks lie behind the input. Connect Feature Tracker.")
        return tracks

    def latents(self) -> "Latents":
        from morse_atlas.filters.results import latents_from, map_from
        from morse_atlas.readers.vtk_data import rows_of

        data = self.input()
        if data.IsA("vtkTable") and "Latent" in rows_of(data):
            return latents_from(data)
        is_map = not data.IsA("vtkTable") or {"MemberId", "X", "Y"} <= rows_of(data).keys()
        return map_from(data).source if is_map else latents_from(data)

    def ports(self, result: "Result") -> list[vtkDataObject]:
        """Attach the result, and return the declared outputs."""
        from morse_atlas.filters.convert import to_table

        self.attach(result)
        tables = result.tables
        return [
            self.picture(resolved(self.analysis.figure), result)
            if isinstance(part, Picture)
            else to_table(tables[part.name])
            for part in _on_ports(self.analysis)
        ]


def filter_of(analysis: Analysis) -> type[AnalysisFilter]:
    return type(analysis.label.replace(" ", ""), (AnalysisFilter,), {"analysis": analysis})


def _on_ports(analysis: Analysis) -> list[Table | Picture]:
    return [part for part in analysis.outputs if isinstance(part, Picture) or part.port]
