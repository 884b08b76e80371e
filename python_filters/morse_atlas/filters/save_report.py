"""Save Report."""

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import log
from morse_atlas.filters.base import Input
from morse_atlas.filters.save_figure import SavingFilter
from morse_atlas.report.settings import ReportFileSettings, ReportSettings


class SaveReport(SavingFilter):
    """Saves results as one HTML page, which opens with no network, no Python and no data.

    Select a map, any analyses or tracks, or several of them, before you add this filter.
    """

    label = "Save Report"
    inputs = (
        Input(
            "Input",
            ("vtkDataObject",),
            "At most one Latent Projector or Saved Map, and any analyses or tracks.",
            repeatable=True,
        ),
    )
    settings = ReportFileSettings, ReportSettings

    def execute(self) -> list[vtkDataObject]:
        import numpy as np

        from morse_atlas.core.maps.projection import Map
        from morse_atlas.core.results import Result
        from morse_atlas.filters.convert import to_table
        from morse_atlas.filters.records import attached, record_of
        from morse_atlas.filters.results import map_from
        from morse_atlas.report.page import check_report_path, report_of

        if not (name := self.settings_of(ReportFileSettings).file_name):
            log.info("Give a File Name, and the report is written to it.")
            return [to_table({})]
        path, maps, results = check_report_path(name), [], []
        for connection in range(self.GetNumberOfInputConnections(0)):
            data = self.GetInputDataObject(0, connection)
            if isinstance(result := record_of(data).attachment, Result):
                results.append(result)
            else:
                maps.append(data)
        if len(maps) > 1 or (maps and attached(maps[0], Map) is None):
            raise AtlasError(
                "The inputs must be analyses or tracks, and at most one Latent Projector or Saved"
                " Map."
            )
        scatter = map_from(maps[0]) if maps else None
        if scatter and scatter.source.arcs is None:
            raise AtlasError("No arc images lie behind this map. Save it with Save Figure.")
        steps = scatter.provenance.steps.values() if scatter else ()
        messages = [text for used in steps for text in used.get("messages", ())]
        report_of(scatter, results, self.settings_of(ReportSettings), messages).save(path)
        log.info(f"The report is in {path}.")
        return [to_table({"File": np.array([str(path)])})]
