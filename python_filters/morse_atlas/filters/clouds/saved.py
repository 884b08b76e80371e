"""Saved Cloud."""

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.filters.base import Filter, Output
from morse_atlas.filters.clouds.ports import LOOPS, PICTURE
from morse_atlas.outputs.settings import StoredSettings


class SavedCloud(Filter):
    """What morse-atlas denoise found. Its view.pvsm holds this inside, so it opens anywhere."""

    label = "Saved Cloud"
    outputs = (
        Output("Points", "vtkPolyData", "The de-noised points."),
        Output("Data", "vtkPolyData", "The points before, or a sample of them, with their angles."),
        Output("Bars", "vtkTable", "The rows of barcode.csv."),
        PICTURE,
        LOOPS,
    )
    settings = (StoredSettings,)

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.figures.barcode import picture_of
        from morse_atlas.filters.convert import to_picture, to_points, to_polylines, to_table
        from morse_atlas.outputs.saved_results import from_stored

        if not (stored := self.settings_of(StoredSettings).stored):
            raise AtlasError("It holds nothing. Open the view.pvsm that morse-atlas denoise wrote.")
        self.attach(shape := from_stored(stored, "barcode"))
        return [
            to_points(shape.positions, shape.points),
            to_points(shape.data_positions, shape.data_angles),
            to_table(shape.barcode),
            to_picture(picture_of(shape.barcodes)),
            to_polylines(shape.lines),
        ]
