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
        from morse_atlas.filters.convert import to_picture, to_points, to_polylines, to_table
        from morse_atlas.outputs.saved_clouds import SavedCloud

        if not (stored := self.settings_of(StoredSettings).stored):
            raise AtlasError("It holds nothing. Open the view.pvsm that morse-atlas denoise wrote.")
        saved = SavedCloud.from_stored(stored)
        self.record.provenance = saved.provenance
        return [
            to_points(saved.positions, saved.columns),
            to_points(saved.data_positions, saved.data_columns),
            to_table(saved.bars),
            to_picture(saved.picture),
            to_polylines(saved.lines),
        ]
