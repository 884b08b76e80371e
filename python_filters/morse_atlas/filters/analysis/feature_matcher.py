"""Feature Matcher."""

from typing import ClassVar

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.analyses.matches import MATCHES
from morse_atlas.figures.settings import SheetSettings
from morse_atlas.filters.analysis.base import ports_of
from morse_atlas.filters.base import Explorer, Output
from morse_atlas.filters.findings import FindingsFilter


class FeatureMatcher(FindingsFilter):
    analysis = MATCHES
    settings = *MATCHES.settings, SheetSettings
    explorer: ClassVar[Explorer] = "matches"
    outputs = (
        Output("Run Paths", "vtkPolyData", "Each run's paths, by Match.", coloured_by="Colours"),
        Output(
            "Mean Paths",
            "vtkPolyData",
            "Each match's mean path, with the columns of Points, paler where fewer runs agree.",
            coloured_by="Colours",
        ),
        Output(
            "Ellipses",
            "vtkPolyData",
            "One standard deviation of the place, at a few times of each match.",
            coloured_by="Colours",
        ),
        Output(
            "Backdrop",
            "vtkMultiBlockDataSet",
            "The mean of the runs' last fields, as Feature Tracker's Surfaces shows one.",
            shown=False,
            coloured_by="Field",
        ),
        *ports_of(MATCHES),
    )

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.filters.match_geometry import to_match_geometry

        return [*to_match_geometry(found := self.result()), *self.ports(found)]
