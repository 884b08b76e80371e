"""What the filters for point clouds take in and give out."""

from typing import TYPE_CHECKING

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.clouds.settings import PICTURE_HEIGHT, PICTURE_WIDTH
from morse_atlas.filters.base import Input, Output

if TYPE_CHECKING:
    from morse_atlas.core.clouds.studies import Study

POINTS_IN = Input("Input", ("vtkDataSet", "vtkTable"), "Points, or a table, of any dimension.")
DRAWN = "Beyond three dimensions they are drawn on the principal axes."
PICTURE = Output(
    "Picture",
    "vtkImageData",
    "The barcode as a labelled picture, array Colours.",
    shown=False,
    coloured_by="Colours",
    picture_size=(PICTURE_WIDTH, PICTURE_HEIGHT),
)
LOOPS = Output(
    "Loops", "vtkPolyData", f"A closed line for each significant loop. {DRAWN}", shown=False
)


def made_by(study: "Study", data: vtkDataObject) -> bool:
    """Whether the data still holds just the points that a treatment upstream put out."""
    import numpy as np

    from morse_atlas.readers.vtk_data import rows_of

    if data.IsA("vtkCompositeDataSet"):
        return False
    columns, made = rows_of(data), study.result
    return all(np.array_equal(columns.get(name, ()), made.columns[name]) for name in made.names)
