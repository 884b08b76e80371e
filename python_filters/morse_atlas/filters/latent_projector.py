"""Latent Projector."""

from functools import partial
from typing import TYPE_CHECKING, Any

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.settings import ColumnSettings, ProjectionSettings
from morse_atlas.filters.base import Filter, Input, Output

if TYPE_CHECKING:
    from morse_atlas.core.maps.projection import Map


class MapFilter(Filter):
    """A filter that puts out a map."""

    outputs = (
        Output("Table", "vtkTable", "Member columns, measures, X and Y (and Z).", shown=False),
        Output("Points", "vtkPolyData", "The same, as points."),
        Output("Tracks", "vtkPolyData", "A line through the steps of each series.", shown=False),
    )
    explorer = "map"

    def map(self) -> "Map":
        raise NotImplementedError

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.time.series import series_of
        from morse_atlas.filters.convert import to_lines, to_points, to_table

        self.attach(scatter := self.map())
        self.record.figure = partial(_figure_of, scatter)
        return [
            to_table(scatter.columns),
            to_points(scatter.positions, scatter.columns),
            to_lines(scatter.positions, series_of(scatter.columns), scatter.columns),
        ]


def _figure_of(scatter: "Map", **options: Any) -> Any:
    from morse_atlas.figures.maps import map_figure

    return map_figure(scatter, **options)


class LatentProjector(MapFilter):
    """Lays latent vectors, or any numeric columns, out as a 2D or 3D map.

    It reports how far the picture can be trusted, and joins members that come in time order.
    """

    label = "Latent Projector"
    step = "map"
    inputs = (
        Input("Input", ("vtkTable",), "The Latents of Latent Encoder, or any numeric table."),
        Input(
            "Map",
            ("vtkTable", "vtkPolyData"),
            "Another Latent Projector's output, to place these members in without changing it.",
            optional=True,
        ),
    )
    settings = ProjectionSettings, ColumnSettings

    def map(self) -> "Map":
        from morse_atlas.core.maps.projection import Map
        from morse_atlas.core.pipeline.steps import make_map, place_in_map
        from morse_atlas.filters.records import attached
        from morse_atlas.filters.results import latents_from

        latents = latents_from(self.input(), self.settings_of(ColumnSettings).columns)
        if self.input(1) is None:
            return make_map(latents, self.settings_of(ProjectionSettings))
        if existing := attached(self.input(1), Map):
            return place_in_map(latents, existing)
        raise AtlasError("Map must be the output of a Latent Projector or a Saved Map.")
