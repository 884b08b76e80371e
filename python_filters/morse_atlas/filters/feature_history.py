"""Feature History."""

from functools import partial

from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.settings import HistorySettings
from morse_atlas.figures.settings import SheetSettings
from morse_atlas.filters.analysis.base import PictureFilter, picture_of
from morse_atlas.filters.base import Input, Output, set_extent
from morse_atlas.filters.feature_tracker import figure_of


class FeatureHistory(PictureFilter):
    """Charts the features against time, with their merges, and the history of the picked one."""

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

    _drawn: tuple = ()

    def announce(self, outputs: list[vtkInformation]) -> None:
        set_extent(outputs[0], (*self.values["sheet_size"], 1))

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.features.tracks import Tracks, positions_of
        from morse_atlas.core.tables import take_rows
        from morse_atlas.filters.convert import to_table
        from morse_atlas.filters.records import attached
        from morse_atlas.filters.selections import selected_ids
        from morse_atlas.filters.track_geometry import to_paths

        if (tracks := attached(self.input(), Tracks)) is None:
            raise AtlasError("No tracks lie behind the input. Connect Feature Tracker's Paths.")
        if (feature := self.settings_of(HistorySettings).feature) < 0:
            chosen = selected_ids(
                self.input(1), positions_of(tracks.points), tracks.points, "Feature"
            )
            strengths = tracks.features["MaxPersistence"][chosen]
            feature = int(chosen[strengths.argmax()]) if len(chosen) else -1
        series = self.record.provenance.of("tracks").get("series", 0)
        draw = partial(figure_of, feature=feature, series=series, with_paths=False)
        sheet = self.settings_of(SheetSettings)
        if self._drawn != (tracks, feature, series, sheet):  # The input changes with every step.
            own = take_rows(tracks.points, tracks.points["Feature"] == feature)
            self._outputs = [self.picture(draw, tracks, sheet), to_paths(own), to_table(own)]
            self._drawn = tracks, feature, series, sheet
        self.record.figure, self.chosen["feature"] = partial(draw, tracks), feature
        return self._outputs
