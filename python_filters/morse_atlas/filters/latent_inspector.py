"""Latent Inspector."""

from typing import TYPE_CHECKING

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.figures.settings import GALLERY_HEIGHT, GALLERY_WIDTH, InspectorSettings
from morse_atlas.filters.base import Filter, Input, Output

if TYPE_CHECKING:
    from morse_atlas.filters.inspection import Inspection


class LatentInspector(Filter):
    """Shows the members behind a part of a map as a captioned gallery.

    It also finds clusters, typical members and outliers, and draws thumbnails on the map.
    """

    label = "Latent Inspector"
    inputs = (
        Input("Input", ("vtkPolyData", "vtkTable"), "Latent Projector's Points or Table."),
        Input(
            "Images",
            ("vtkImageData",),
            "The arc images, if Arc Rasterizer is not upstream.",
            optional=True,
        ),
        Input(
            "Selection",
            ("vtkSelection",),
            "The members to show. It follows what you select in the input.",
            optional=True,
        ),
    )
    outputs = (
        Output(
            "Gallery",
            "vtkImageData",
            "The sheet of picked members, array Colours.",
            coloured_by="Colours",
            picture_size=(GALLERY_WIDTH, GALLERY_HEIGHT),
        ),
        Output(
            "Thumbnails",
            "vtkPolyData",
            "Arc images on the map, cell array Colours.",
            coloured_by="Colours",
        ),
        Output("Marks", "vtkPolyData", "Rings on the map around the members in the gallery."),
        Output(
            "Clusters",
            "vtkPolyData",
            "All members, with Cluster, Typical and Novelty.",
            shown=False,
        ),
        Output("Representatives", "vtkTable", "One typical member per cluster.", shown=False),
        Output(
            "Picked", "vtkTable", "The picked members' rows, usable as a collection.", shown=False
        ),
        Output(
            "Picked Fields",
            "vtkMultiBlockDataSet",
            "The fields of the members in the gallery.",
            shown=False,
        ),
    )
    settings = (InspectorSettings,)
    extra_xml = """
        <PropertyGroup label="Lens" panel_widget="InteractiveSphere">
          <Property function="Center" name="LensCenter"/>
          <Property function="Radius" name="LensRadius"/>
          <Hints>
            <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                     property="Pick" value="lens"/>
          </Hints>
        </PropertyGroup>"""

    _made_from: tuple = ()
    _inspection: "Inspection"

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.filters.inspection import Inspection

        settings, scatter, stack = self.settings_of(InspectorSettings), self.input(0), self.input(1)
        # Picking again must be quick, so what does not depend on it is kept.
        made_from = (
            scatter.GetMTime(),
            None if stack is None else stack.GetMTime(),
            settings.clusters,
            settings.thumbnails,
        )
        if made_from != self._made_from:
            self._inspection = Inspection(scatter, stack, settings)
            self._made_from = made_from
        self.chosen["clusters"] = int(self._inspection.columns["Typical"].sum())
        return self._inspection.outputs(self.input(2), settings)
