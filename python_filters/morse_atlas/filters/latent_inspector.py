"""Latent Inspector."""

from functools import partial
from typing import TYPE_CHECKING

from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.figures.settings import GALLERY_HEIGHT, GALLERY_WIDTH, InspectorSettings
from morse_atlas.filters.base import Filter, Input, Output, set_extent

if TYPE_CHECKING:
    from morse_atlas.filters.inspection import Inspection
    from morse_atlas.filters.selections import HeldSelection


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
            "Pictures of members beside their points, cell array Colours.",
            coloured_by="Colours",
        ),
        Output(
            "Marks",
            "vtkPolyData",
            "Rings around the picked members, wider for those in the gallery.",
        ),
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
            "The fields of the members in the gallery, where they lie.",
            shown=False,
            coloured_by="Field",
        ),
        Output(
            "Arcs",
            "vtkPolyData",
            "Their arcs, as lines on those fields. SeparatrixType is 0 in a valley, 1 on a ridge.",
            shown=False,
            coloured_by="Colours",
        ),
        Output(
            "Critical Points",
            "vtkPolyData",
            "Their minima, saddles and maxima (CriticalType 0, 1, 2), with their Persistence.",
            shown=False,
            coloured_by="Colours",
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

    _made_from: tuple[object, ...] = ()
    _inspection: "Inspection"
    _selection: "HeldSelection | None" = None

    def announce(self, outputs: list[vtkInformation]) -> None:
        set_extent(outputs[0], (*self.values["sheet_size"], 1))

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.filters.inspection import Inspection
        from morse_atlas.filters.selections import HeldSelection

        settings, scatter, stack = self.settings_of(InspectorSettings), self.input(0), self.input(1)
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
        self._selection = self._selection or HeldSelection()
        selected = self._selection.rows(self.input(2), self._inspection.columns)
        pick = self._inspection.members.pick(settings, selected)
        self.record.figure = partial(self._inspection.members.gallery, pick)
        if settings.more_like_these:
            hint = ". Press M to go back"
        elif settings.pick == "selection" and not len(selected):
            hint = ". Press G and drag to pick others"
        else:
            hint = ". Press M for more like these"
        return self._inspection.outputs(pick, settings, hint)
