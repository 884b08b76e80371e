"""Feature History."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.findings.settings import HistorySettings
from morse_atlas.figures.settings import FigureSettings, SheetSettings
from morse_atlas.filters.analysis.base import PictureFilter, picture_of
from morse_atlas.filters.base import Input, Output, set_extent

if TYPE_CHECKING:
    import numpy as np

_CURSOR = 0, 150, 70


class FeatureHistory(PictureFilter):
    """Charts the features against time, with their merges, and the history of the picked one.

    A green line marks the current time.
    """

    label = "Feature History"
    inputs = (
        Input("Input", ("vtkPolyData", "vtkTable"), "The Paths of Feature Tracker."),
        Input(
            "Selection",
            ("vtkSelection",),
            "A feature. It follows what you select in the input.",
            optional=True,
        ),
    )
    outputs = (
        picture_of("The chart and the history", shown=True),
        Output("Picked Path", "vtkPolyData", "The picked feature's line."),
        Output("History", "vtkTable", "Its rows of Points.", shown=False),
    )
    settings = HistorySettings, SheetSettings
    selected_by = "Feature"

    _drawn: tuple[object, ...] = ()

    def announce(self, outputs: list[vtkInformation]) -> None:
        set_extent(outputs[0], (*self.values["sheet_size"], 1))

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.features.tracks import Tracks, positions_of
        from morse_atlas.core.tables import rows_with, take_rows
        from morse_atlas.figures.tracks import tracks_figure
        from morse_atlas.filters.convert import to_picture, to_table
        from morse_atlas.filters.records import attached
        from morse_atlas.filters.selections import selected_ids
        from morse_atlas.filters.track_geometry import to_paths

        if (tracks := attached(self.input(), Tracks)) is None:
            raise AtlasError("No tracks lie behind the input. Connect Feature Tracker's Paths.")
        wanted, sheet = self.settings_of(HistorySettings), self.settings_of(SheetSettings)
        if (feature := wanted.feature) < 0:
            points, features = tracks.points, tracks.features
            chosen = selected_ids(self.input(1), positions_of(points), points, "Feature")
            if len(chosen):
                strengths = features["MaxPersistence"][rows_with(features["Feature"], chosen)]
                feature = int(chosen[strengths.argmax()])
        series = self.record.provenance.of("tracks").get("series", 0)
        column = wanted.column or "Persistence"
        draw = partial(tracks_figure, tracks, feature, series, False, column)
        if self._drawn != (key := (tracks, feature, series, column, sheet)):
            own = take_rows(tracks.points, tracks.points["Feature"] == feature)
            self._chart, self._own = _Chart(draw, sheet), [to_paths(own), to_table(own)]
            self._drawn = key
        self.record.figure, self.chosen["feature"] = draw, feature
        return [to_picture(self._chart.at(self.time)), *self._own]


class _Chart:
    """The figure is drawn once. Only its cursor is painted at each step, so playing stays quick."""

    def __init__(self, draw: Callable[..., Any], sheet: SheetSettings) -> None:
        from morse_atlas.figures.style import pixels_of
        from morse_atlas.figures.tracks import TIME_PANELS

        width, height = (max(side / sheet.dpi, 1) for side in sheet.sheet_size)
        figure = draw(size=FigureSettings(width, height))
        figure.set_dpi(sheet.dpi)
        self._pixels = pixels_of(figure, *sheet.sheet_size)
        self._panels = [axes for axes in figure.axes if axes.get_label() in TIME_PANELS]

    def at(self, time: float | None) -> "np.ndarray":
        pixels = self._pixels.copy()
        for axes in self._panels if time is not None else ():
            if axes.bbox.containsx(x := round(axes.transData.transform((time, 0))[0])):
                bottom, top = map(round, axes.bbox.intervaly)
                pixels[::-1][bottom:top, x - 1 : x + 1] = _CURSOR
        return pixels
