"""Latent Projector."""

from typing import TYPE_CHECKING

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.settings import ColumnSettings, ProjectionSettings
from morse_atlas.filters.base import Filter, Input, Output

if TYPE_CHECKING:
    from morse_atlas.core.maps.projection import Map


class LatentProjector(Filter):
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
    outputs = (
        Output(
            "Table",
            "vtkTable",
            "Member columns, X and Y (and Z); Period for time series.",
            shown=False,
        ),
        Output("Points", "vtkPolyData", "The same, as points."),
        Output(
            "Tracks", "vtkPolyData", "A line through each crop position's time steps.", shown=False
        ),
    )
    settings = ProjectionSettings, ColumnSettings
    explorer = "map"

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.maps.projection import Map
        from morse_atlas.core.pipeline.steps import make_map, place_in_map
        from morse_atlas.filters.records import attached
        from morse_atlas.filters.results import latents_from

        latents = latents_from(self.input(), self.settings_of(ColumnSettings).columns)
        if self.input(1) is None:
            scatter = make_map(latents, self.settings_of(ProjectionSettings))
        elif existing := attached(self.input(1), Map):
            scatter = place_in_map(latents, existing)
        else:
            raise AtlasError("Map must be the output of a Latent Projector or a Saved Map.")
        self.attach(scatter)
        return map_outputs(scatter)


def map_outputs(scatter: "Map") -> list[vtkDataObject]:
    from morse_atlas.core.analysis.tracks import tracks_of
    from morse_atlas.filters.convert import to_lines, to_points, to_table

    return [
        to_table(scatter.columns),
        to_points(scatter.positions, scatter.columns),
        to_lines(scatter.positions, tracks_of(scatter.columns), scatter.columns),
    ]
