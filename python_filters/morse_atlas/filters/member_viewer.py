"""Member Viewer."""

from typing import TYPE_CHECKING

from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkMultiBlockDataSet

from morse_atlas.core.errors import AtlasError
from morse_atlas.figures.settings import RowSettings
from morse_atlas.filters.base import Filter, Input, Output
from morse_atlas.filters.surfaces import SURFACES, keyed, to_surfaces

if TYPE_CHECKING:
    from morse_atlas.core.arcs.images import ArcImages
    from morse_atlas.figures.looks import FieldKey


class MemberViewer(Filter):
    """Shows one member's field, with its arcs and critical points, where it lies."""

    label = "Member Viewer"
    inputs = (
        Input(
            "Input", ("vtkTable", "vtkPolyData"), "Latent Inspector's Picked, or any rows of a map."
        ),
    )
    outputs = (
        Output(
            "Field",
            "vtkMultiBlockDataSet",
            "The member's field or volume.",
            shown=False,
            coloured_by="Field",
        ),
        Output("Arcs", "vtkPolyData", "Its valleys and ridges, as lines.", coloured_by="Colours"),
        Output(
            "Critical Points",
            "vtkPolyData",
            "Its minima, saddles and maxima.",
            shown=False,
            coloured_by="Colours",
        ),
        SURFACES,
    )
    settings = (RowSettings,)

    _keyed: tuple[object, ...] = ()

    def execute(self) -> list[vtkDataObject]:
        import numpy as np

        from morse_atlas.core.arcs.images import ArcImages
        from morse_atlas.core.fields.fill_values import exact_floats, masked
        from morse_atlas.figures.members import fields_behind
        from morse_atlas.filters.complexes import to_complexes
        from morse_atlas.filters.convert import add_columns
        from morse_atlas.filters.members import on_member
        from morse_atlas.filters.records import attached
        from morse_atlas.readers.vtk_data import rows_of

        if (arcs := attached(self.input(), ArcImages)) is None:
            raise AtlasError(
                "No arc images lie behind the input. Connect Latent Inspector's Picked."
            )
        ids = rows_of(self.input()).get("MemberId", np.empty(0, int))
        fields = fields_behind(arcs, ids[: self.settings_of(RowSettings).row + 1][-1:])
        blocks, key = vtkMultiBlockDataSet(), None
        if fields:
            (fill,) = arcs.masked_values(member := fields.columns["MemberId"])
            field = masked(exact_floats(fields.field(0), keeps_values=True), fill)
            blocks.SetBlock(
                0, block := on_member(fields.geometry(0), {"Field": field}, by_sample=True)
            )
            add_columns(block.GetFieldData(), {"MemberId": member})
            key = self._series_key(arcs, member[0])
        surfaces = keyed(to_surfaces(blocks.GetBlock(0)), key)
        return [keyed(blocks, key), *to_complexes(fields, arcs.provenance), surfaces]

    def _series_key(self, arcs: "ArcImages", member: int) -> "FieldKey":
        """The members of one series share their colours, so that they can be compared."""
        import numpy as np

        from morse_atlas.core.fields.fill_values import masked
        from morse_atlas.core.time.series import series_of
        from morse_atlas.figures.looks import field_key
        from morse_atlas.figures.members import fields_behind

        def read(step: int) -> np.ndarray:
            if fields := fields_behind(arcs, ids[[step]]):
                return masked(fields.field(0), arcs.masked_values(ids[[step]])[0])
            return np.full(1, np.nan)

        all_series = (arcs.columns["MemberId"][rows] for rows in series_of(arcs.columns))
        ids = next((series for series in all_series if member in series), np.array([member]))
        if not self._keyed or self._keyed[0] is not arcs or self._keyed[1] != ids[0]:
            self._keyed, self._key = (arcs, ids[0]), field_key(read, len(ids), arcs.provenance)
        return self._key
