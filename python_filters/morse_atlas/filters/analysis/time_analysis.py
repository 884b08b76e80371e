"""Time Analysis."""

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.analysis.settings import TimeSettings
from morse_atlas.filters.analysis.base import LATENTS_IN, AnalysisFilter, picture_of
from morse_atlas.filters.base import Output


class TimeAnalysis(AnalysisFilter):
    """Follows each place in time: how fast it changes, its key frames, and its period if any."""

    label = "Time Analysis"
    step = "time"
    inputs = (LATENTS_IN,)
    outputs = (
        Output(
            "Steps",
            "vtkTable",
            "The members by series (numbered in Track) and Time, with Change, Drift and KeyFrame.",
            shown=False,
        ),
        Output(
            "Frames",
            "vtkTable",
            "The key frames' rows, with the Events that lead to each. It serves as a collection.",
            shown=False,
        ),
        Output("Lags", "vtkTable", "Each series' lag curve: Distance against Lag.", shown=False),
        Output(
            "Periods",
            "vtkTable",
            "Each series' Period in steps and its PeriodTime; NaN if it has none.",
            shown=False,
        ),
        picture_of("Change, key frames and lag curves", shown=True),
        Output("Events", "vtkTable", "When features appear, merge, split or vanish.", shown=False),
    )
    settings = (TimeSettings,)

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.analysis.time_series import analyse_time
        from morse_atlas.figures.time_series import time_figure
        from morse_atlas.filters.convert import to_table

        self.attach(found := analyse_time(self.latents(), self.settings_of(TimeSettings)))
        tables = found.columns, found.key_frames, found.lags, found.periods
        return [*map(to_table, tables), self.picture(time_figure, found), to_table(found.events)]
