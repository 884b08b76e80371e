"""Where point clouds come from: known shapes, files and image patches."""

from typing import TYPE_CHECKING

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.clouds.settings import (
    PatchSettings,
    PhotographSettings,
    PointFileSettings,
    ShapeSettings,
)
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.settings import BlockSettings, FieldSettings
from morse_atlas.filters.base import Filter, Input, Output
from morse_atlas.filters.clouds.ports import DRAWN
from morse_atlas.filters.field_collections import CollectionFilter

if TYPE_CHECKING:
    from morse_atlas.core.fields.collection import Collection
    from morse_atlas.core.tables import Columns


class CloudSource(Filter):
    outputs = (
        Output("Points", "vtkPolyData", f"The points, with the array Coordinates. {DRAWN}"),
        Output("Table", "vtkTable", "The same, as a table.", shown=False),
    )

    def columns(self) -> "Columns":
        """A table with the column Coordinates."""
        raise NotImplementedError

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.clouds.point_tables import COORDINATES, PointTable
        from morse_atlas.filters.convert import to_points, to_table

        table = PointTable(self.columns(), [COORDINATES])
        return [to_points(table.in_space(table.points), table.columns), to_table(table.columns)]


class NoisyShape(CloudSource):
    """Samples a circle, sphere, point, figure eight, torus or filled disc, with Gaussian noise.

    The space around the shape may have any dimension.
    """

    label = "Noisy Shape"
    settings = (ShapeSettings,)

    def columns(self) -> "Columns":
        from morse_atlas.core.clouds.point_tables import COORDINATES
        from morse_atlas.core.clouds.shapes import noisy_shape

        return {COORDINATES: noisy_shape(self.settings_of(ShapeSettings))}


class PointCloudReader(CloudSource):
    """Reads points, or their distances, from a CSV, TSV, NumPy, MATLAB, HDF5 or VTK file."""

    label = "Point Cloud Reader"
    settings = (PointFileSettings,)

    def columns(self) -> "Columns":
        from morse_atlas.core.clouds.point_tables import COORDINATES
        from morse_atlas.readers.points import read_points

        file = self.settings_of(PointFileSettings)
        if not file.file_name:
            raise AtlasError("No file is given. Set FileName.")
        points, others = read_points(file.file_name, file.columns)
        return others | {COORDINATES: points}


class ImagePatches(CloudSource):
    """Turns the high-contrast patches of natural or range images into points on a sphere.

    Patches of m x m pixels give m x m - 1 coordinates, in a DCT basis.
    """

    label = "Image Patches"
    inputs = (
        Input(
            "Input",
            ("vtkImageData", "vtkRectilinearGrid", "vtkTable"),
            "A picture, a stack of them, or the Members of a field collection.",
        ),
    )
    settings = PatchSettings, FieldSettings
    spans_time = True

    def columns(self) -> "Columns":
        from morse_atlas.core.clouds.patches import patches_of
        from morse_atlas.filters.members import collection_from

        images = collection_from([self.GetInputConnection(0, 0)], self.settings_of(FieldSettings))
        return patches_of(images, self.settings_of(PatchSettings))


class SamplePhotographs(CollectionFilter):
    """The two photographs that come with scikit-learn, in grey, as input for Image Patches."""

    label = "Sample Photographs"
    settings = PhotographSettings, BlockSettings

    def collect(self) -> "Collection":
        from morse_atlas.core.clouds.patches import sample_photographs

        return sample_photographs(self.settings_of(PhotographSettings))
