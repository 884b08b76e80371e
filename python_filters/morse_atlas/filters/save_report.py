"""Save Report."""

from typing import TYPE_CHECKING, Any

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import log
from morse_atlas.filters.base import Input
from morse_atlas.filters.save_figure import SavingFilter
from morse_atlas.report.settings import ReportFileSettings, ReportSettings

if TYPE_CHECKING:
    from morse_atlas.core.maps.projection import Map
    from morse_atlas.report.results import Included


class SaveReport(SavingFilter):
    """Saves a map as one HTML page, which opens with no network, no Python and no data.

    To show groups, comparisons or feature tracks too, select their filters together with the map
    before you add this one.
    """

    label = "Save Report"
    inputs = (
        Input(
            "Input",
            ("vtkDataObject",),
            "A Latent Projector or a Saved Map, and any Group Members, Group Comparison, Time"
            " Analysis or Feature Tracker.",
            repeatable=True,
        ),
    )
    settings = ReportFileSettings, ReportSettings

    def execute(self) -> list[vtkDataObject]:
        import numpy as np

        from morse_atlas.filters.convert import to_table
        from morse_atlas.report.page import check_report_path, report_of
        from morse_atlas.report.results import included

        if not (name := self.settings_of(ReportFileSettings).file_name):
            log.info("Give a File Name, and the report is written to it.")
            return [to_table({})]
        path = check_report_path(name)
        scatter, messages, results = self._map_and_results()
        settings = self.settings_of(ReportSettings)
        report_of(scatter, included(scatter, results), settings, messages).save(path)
        log.info(f"The report is in {path}.")
        return [to_table({"File": np.array([str(path)])})]

    def _map_and_results(self) -> tuple["Map", list[str], list["Included"]]:
        from morse_atlas.core.maps.projection import Map
        from morse_atlas.filters.records import attached, figure_behind
        from morse_atlas.filters.results import map_from
        from morse_atlas.report.results import Included, Result

        maps, results = [], []
        for connection in range(self.GetNumberOfInputConnections(0)):
            data = self.GetInputDataObject(0, connection)
            # A figure is bound to the result that it draws. A comparison travels in no other way.
            drawn = next(iter(getattr(figure_behind(data), "args", ())), None)
            if isinstance(drawn, Result):
                results.append(Included(drawn, _messages(data)[-1]))
            else:
                maps.append(data)
        if len(maps) != 1 or attached(maps[0], Map) is None:
            raise AtlasError(
                "The inputs must be one Latent Projector or Saved Map, and any analyses or tracks."
            )
        if (scatter := map_from(maps[0])).source.arcs is None:
            raise AtlasError("No arc images lie behind this map. Save it with Save Figure.")
        return scatter, [text for step in _messages(maps[0]) for text in step], results


def _messages(data: vtkDataObject) -> list[Any]:
    """Those of each filter up to this data, in their order."""
    from morse_atlas.readers.vtk_records import recorded_in

    return [used.get("messages", ()) for used in recorded_in(data)[0].steps.values()]
