"""Save Figure."""

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import log
from morse_atlas.figures.settings import ColourSettings, FigureFileSettings, FigureSettings
from morse_atlas.filters.base import Filter, Input, Output
from morse_atlas.filters.latent_projector import MapFilter


class SavingFilter(Filter):
    """A filter that writes a file on Apply, and again when its Save button is pressed."""

    outputs = (Output("File", "vtkTable", "The name of the file that was written.", shown=False),)
    extra_xml = """
        <Property name="Save" command="Save" panel_widget="command_button">
          <Documentation>Write the file, with the settings that were last applied.</Documentation>
        </Property>"""

    def Save(self) -> None:
        self.Modified()
        self.Update()


class SaveFigure(SavingFilter):
    """Saves the figure of a result as PDF, SVG or PNG, at any size.

    That is the map of a Latent Projector or a Saved Map, the gallery of a Latent Inspector, the
    persistence curve of an Arc Rasterizer, or the chart of an analysis or a barcode.
    """

    label = "Save Figure"
    inputs = (Input("Input", ("vtkDataObject",), "Any output of one of those filters."),)
    settings = FigureFileSettings, FigureSettings, ColourSettings

    def execute(self) -> list[vtkDataObject]:
        import numpy as np

        from morse_atlas.figures.style import check_figure_path, save_figure
        from morse_atlas.filters.convert import to_table
        from morse_atlas.filters.records import figure_behind

        if not (name := self.settings_of(FigureFileSettings).file_name):
            log.info("Give a File Name, and the figure is written to it.")
            return [to_table({})]
        path, draw = check_figure_path(name), figure_behind(self.input())
        if draw is None:
            raise AtlasError(
                "The input has no figure. Connect Latent Projector, Latent Inspector or another"
                " filter that has one, with no filter in between."
            )
        column = self.settings_of(ColourSettings).colour_by
        if column and not isinstance(self.GetInputAlgorithm(), MapFilter):
            raise AtlasError("Only a map can be coloured by a column. Clear Colour By.")
        size = self.settings_of(FigureSettings)
        save_figure(draw(size=size, **{"colour_by": column} if column else {}), path, size)
        log.info(f"The figure is in {path}.")
        return [to_table({"File": np.array([str(path)])})]
