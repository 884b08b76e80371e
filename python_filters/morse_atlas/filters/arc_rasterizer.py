"""Arc Rasterizer."""

from functools import partial
from typing import TYPE_CHECKING, Any

from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.arcs.settings import USUAL_SHARE, ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.reporting import log
from morse_atlas.filters.base import Filter, Input, Output, set_extent
from morse_atlas.filters.field_collections import CollectionFilter

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from morse_atlas.core.arcs.images import ArcImages
    from morse_atlas.core.fields.collection import Collection
    from morse_atlas.core.provenance import Provenance
    from morse_atlas.core.tables import Columns


def _figure_of(curve: "Columns", provenance: "Provenance", **options: Any) -> "Figure":
    from morse_atlas.figures.curves import curve_figure

    return curve_figure(curve, provenance, **options)


class ArcRasterizer(Filter):
    """Draws each member's Morse complex as a small image.

    Given fields on grids or meshes, it finds the arcs itself, without TTK: as probability
    images of valleys and ridges, or as binary images at a threshold that you set. Given the
    1-Separatrices of TTK's Morse-Smale Complex, it draws those as binary images.
    """

    label = "Arc Rasterizer"
    step = "arcs"
    inputs = (
        Input("Input", ("vtkTable", "vtkDataSet"), "A collection, grids, or TTK's 1-Separatrices."),
        Input(
            "Domain",
            ("vtkDataSet",),
            "The data that separatrices were computed from, if TTK's filter is not upstream.",
            optional=True,
        ),
    )
    outputs = (
        Output(
            "Images",
            "vtkImageData",
            "Array Arcs, with the members one above the other along z. Probabilities have two"
            " components.",
            shown=False,
        ),
        Output(
            "Threshold Curve",
            "vtkTable",
            "The persistence curve: a member's Pairs at each Threshold, and those InUse.",
            shown=False,
        ),
        Output(
            "Preview",
            "vtkMultiBlockDataSet",
            "The first member's image, where that member lies: arrays Arcs and Colours.",
            coloured_by="Colours",
        ),
    )
    settings = ArcSettings, FieldSettings
    spans_time = True

    _count = 0
    _drawing: ArcSettings

    def announce(self, outputs: list[vtkInformation]) -> None:
        """From one time step, which is all that can be afforded before execution."""
        from morse_atlas.core.arcs.images import resolved
        from morse_atlas.filters.members import collection_from
        from morse_atlas.filters.records import has_failed
        from morse_atlas.filters.separatrices import are_separatrices
        from morse_atlas.filters.upstream import fetcher, geometry_upstream, time_steps
        from morse_atlas.readers.vtk_data import leaves

        connection, self._drawing = self.GetInputConnection(0, 0), self.settings_of(ArcSettings)
        for link in geometry_upstream(connection):
            if isinstance(source := link.GetProducer(), CollectionFilter):
                source.request_all_blocks()
        if has_failed(data := fetcher(connection, None)()):
            return
        if are_separatrices(data):
            count = len([*leaves(data, keep_empty=True)])
        else:
            fields = collection_from([connection], self.settings_of(FieldSettings), one_step=True)
            count, self._drawing = len(fields), resolved(fields, self._drawing)
        self._count = count * (1 if data.IsA("vtkTable") else len(time_steps(connection)))
        *depth, height, width = self._drawing.image_shape
        set_extent(outputs[0], (width, height, self._count * max(depth or [1])))

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.arcs.batches import with_shared_range
        from morse_atlas.core.arcs.complexes import persistence_curve
        from morse_atlas.core.arcs.images import rasterize
        from morse_atlas.filters.convert import to_table
        from morse_atlas.filters.members import collection_from, to_stack
        from morse_atlas.filters.previews import to_preview
        from morse_atlas.filters.separatrices import are_separatrices

        connection = self.GetInputConnection(0, 0)
        if are_separatrices(self.input()):
            arcs, curve = self._drawn_separatrices(), {}
        else:
            fields = collection_from([connection], self.settings_of(FieldSettings))
            drawing = with_shared_range(fields, self._drawing)
            arcs, curve = rasterize(fields, drawing), persistence_curve(fields, drawing)
            self._collection_upstream(len(arcs))
        if len(arcs) != self._count:
            raise AtlasError(
                "Time steps differ in their number of members. Use Field Collection first."
            )
        self.attach(arcs)
        self.record.figure = partial(_figure_of, curve, arcs.provenance) if curve else None
        return [to_stack(arcs), to_table(curve), to_preview(arcs)]

    def usual_threshold(self) -> float:
        """A share of the first member's range, for a panel to start from; 0 if there is none."""
        import numpy as np

        from morse_atlas.filters.members import collection_from
        from morse_atlas.filters.records import has_failed
        from morse_atlas.filters.separatrices import are_separatrices
        from morse_atlas.filters.upstream import fetcher

        connection = self.GetInputConnection(0, 0)
        if has_failed(data := fetcher(connection, None)()) or are_separatrices(data):
            return 0.0
        fields = collection_from([connection], self.settings_of(FieldSettings), one_step=True)
        values = np.unique(fields.field(0)).astype(float)  # So a wall or a fill value counts once.
        values = values[np.isfinite(values)]
        spread = np.ptp(np.quantile(values, [0.01, 0.99], method="nearest")) if values.size else 0
        return float(f"{USUAL_SHARE * spread:.2g}")

    def _drawn_separatrices(self) -> "ArcImages":
        from morse_atlas.core.arcs.images import ArcImages
        from morse_atlas.core.arcs.levels import as_pixels
        from morse_atlas.core.members import MemberTable
        from morse_atlas.core.provenance import Provenance, fingerprint_of
        from morse_atlas.filters.separatrices import draw_all

        domain = None if self.input(1) is None else self.GetInputConnection(1, 0)
        pixels, columns = draw_all(self.GetInputConnection(0, 0), domain, self._drawing)
        fields = self._collection_upstream(len(pixels))
        provenance = Provenance(fields.provenance.steps if fields else {}, fingerprint_of(pixels))
        used = {"threshold": None, "shape": pixels.shape[1:]}  # TTK has simplified them.
        members = MemberTable(columns, fields.columns.roles if fields else {})
        return ArcImages(as_pixels(pixels, True), members, provenance.after("arcs", used), fields)

    def _collection_upstream(self, count: int) -> "Collection | None":
        """The collection that blocks were taken from, with a warning if some are left out."""
        from morse_atlas.core.fields.collection import Collection
        from morse_atlas.filters.records import attached
        from morse_atlas.filters.upstream import current, geometry_upstream

        for data in map(current, geometry_upstream(self.GetInputConnection(0, 0))):
            if fields := attached(data, Collection):
                if count < len(fields):
                    log.warning(
                        f"Only {count:,} of {len(fields):,} members arrive as blocks. Raise Block"
                        " Count upstream, or connect the Members output."
                    )
                return fields
        return None
