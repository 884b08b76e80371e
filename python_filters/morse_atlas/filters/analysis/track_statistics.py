"""Track Statistics."""

from typing import ClassVar

from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkMultiBlockDataSet

from morse_atlas.analyses.track_statistics import TRACK_STATISTICS
from morse_atlas.core.findings.settings import COMPOSITE_REACH
from morse_atlas.figures.settings import SheetSettings
from morse_atlas.filters.analysis.base import ports_of
from morse_atlas.filters.base import Explorer, Output
from morse_atlas.filters.findings import FindingsFilter


class TrackStatistics(FindingsFilter):
    analysis = TRACK_STATISTICS
    settings = *TRACK_STATISTICS.settings, SheetSettings
    explorer: ClassVar[Explorer] = "statistics"
    outputs = (
        Output(
            "Densities",
            "vtkMultiBlockDataSet",
            "Density, Presence, Births and Deaths where the data lies; with By, also the Difference"
            " of the sides' densities, and where it is Significant.",
            coloured_by="Density",
        ),
        Output(
            "Composite",
            "vtkMultiBlockDataSet",
            "The mean field around the features, with lengths in radii. A globe also has"
            " CompositeNorth and CompositeSouth.",
            shown=False,
            coloured_by="Composite",
        ),
        *ports_of(TRACK_STATISTICS),
    )

    def execute(self) -> list[vtkDataObject]:
        import numpy as np

        from morse_atlas.figures.looks import FieldKey, literal
        from morse_atlas.filters.convert import add_columns, to_image
        from morse_atlas.filters.members import on_member
        from morse_atlas.filters.surfaces import keyed

        found, densities, composite = self.result(), vtkMultiBlockDataSet(), vtkMultiBlockDataSet()
        images = {name.title().replace("_", ""): image for name, image in found.images.items()}
        around = {n: images.pop(n).ravel() for n in [*images] if n.startswith("Composite")}
        densities.SetBlock(0, on_member(found.geometry, images, by_sample=True))
        title = literal(f"Density\n{found.units.get('density', '')}".strip())
        keyed(densities, FieldKey(title, 0, float(np.nanmax(found.density))))
        if around:
            shape = found.composite.shape
            window = to_image("Composite", found.composite.reshape(-1, *shape[-2:]))
            window.SetOrigin(*[-COMPOSITE_REACH] * len(shape), *[0] * (3 - len(shape)))
            window.SetSpacing([2 * COMPOSITE_REACH / (shape[0] - 1)] * 3)
            add_columns(window.GetPointData(), around)
            composite.SetBlock(0, window)
        return [densities, composite, *self.ports(found)]
