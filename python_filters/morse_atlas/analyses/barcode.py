"""The shape of a noisy point cloud."""

from morse_atlas.core.clouds.settings import BarcodeSettings, DenoiseSettings, PointSettings
from morse_atlas.outputs.declaration import Analysis, Table

BARCODE = Analysis(
    name="barcode",
    noun="de-noising",
    command="denoise",
    label="Persistence Barcode",
    help="De-noise a point cloud, and say which of its components, loops and voids are real.",
    source="points",
    settings=(PointSettings, DenoiseSettings, BarcodeSettings),
    compute="core.clouds.results:shape_of",
    figure="figures.barcode:shape_figure",
    outputs=(Table("points"), Table("barcode", "Bars"), Table("angles"), Table("loops")),
    more_files=("view.pvsm",),
    write_more="outputs.cloud_view:write_view",
    heading="The shape of the cloud",
    guide="Each bar is a component, a loop or a void, from the scale at which it appears to the one"
    " at which it closes. It is significant if hole-free data seldom make one as long.",
    method="The points were de-noised by Kloke and Carlsson's iteration, and the persistence of"
    " their holes was tested against hole-free data.",
)
