"""Arc Rasterizer."""

from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.reporting import log
from morse_atlas.filters.base import Filter, Input, Output, set_extent


class ArcRasterizer(Filter):
    """Draws each member's Morse complex as a small binary image.

    Given the 1-Separatrices of TTK's Morse-Smale Complex, it draws those. Given fields on a
    grid, it finds the same arcs itself, much faster and without TTK.
    """

    label = "Arc Rasterizer"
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
        Output("Images", "vtkImageData", "Array Arcs, with z as the member."),
        Output(
            "Threshold Curve",
            "vtkTable",
            "What an automatic threshold was chosen from.",
            shown=False,
        ),
    )
    settings = ArcSettings, FieldSettings
    spans_time = True

    _announced = 0

    def announce(self, outputs: list[vtkInformation]) -> None:
        self._announced = 0
        rows, columns = self.settings_of(ArcSettings).image_shape
        self._announced = self._count_members()
        set_extent(outputs[0], (columns, rows, self._announced))

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.arcs.images import rasterize
        from morse_atlas.filters.convert import to_table
        from morse_atlas.filters.members import collection_from, to_stack
        from morse_atlas.filters.separatrices import are_separatrices, draw_all

        settings, connection = self.settings_of(ArcSettings), self.GetInputConnection(0, 0)
        if are_separatrices(self.input()):
            domain = None if self.input(1) is None else self.GetInputConnection(1, 0)
            images, columns = draw_all(connection, domain, settings)
            self.chosen["threshold"], curve = "as simplified by TTK", {}
            self._find_fields_upstream(len(images))
        else:
            fields = collection_from([connection], self.settings_of(FieldSettings))
            arcs = rasterize(fields, settings)
            images, columns, curve = arcs.images, fields.columns | arcs.columns, arcs.curve
            self.chosen["threshold"] = arcs.threshold
            self._find_fields_upstream(len(images))
            self.attachments["fields"] = fields
        if len(images) != self._announced:
            raise AtlasError(
                "Time steps differ in their number of members. Use Field Collection first."
            )
        self.attachments["images"] = images, columns
        return [to_stack(images, columns), to_table(curve)]

    def _count_members(self) -> int:
        """From one time step, which is all that can be afforded before execution."""
        from morse_atlas.filters.separatrices import are_separatrices
        from morse_atlas.filters.upstream import fetcher, time_steps
        from morse_atlas.readers.vtk_data import grid_stack, leaves

        connection, settings = self.GetInputConnection(0, 0), self.settings_of(FieldSettings)
        data = fetcher(connection, None)()
        if data.IsA("vtkTable"):
            return data.GetNumberOfRows()
        if are_separatrices(data):
            count = len([*leaves(data, keep_empty=True)])
        else:
            count = sum(
                grid_stack(grid, settings, use_active=True).shape[0] for _, grid in leaves(data)
            )
        return count * len(time_steps(connection))

    def _find_fields_upstream(self, count: int) -> None:
        """The collection that blocks were taken from. That they are few is easy to overlook."""
        from morse_atlas.filters.records import record_of
        from morse_atlas.filters.upstream import connections_upstream, current

        for link in connections_upstream(self.GetInputConnection(0, 0)):
            data = current(link)
            fields = record_of(data).attachments.get("fields")
            if data.IsA("vtkTable"):
                return
            if fields is not None:
                self.attachments["fields"] = fields
                if count < len(fields):
                    log.warning(
                        f"Only {count:,} of {len(fields):,} members arrive as blocks. Raise Block"
                        " Count upstream, or connect the Members output."
                    )
                return
