"""Group Comparison."""

from dataclasses import replace
from typing import TYPE_CHECKING

from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkMultiBlockDataSet

from morse_atlas.analyses.comparison import COMPARISON
from morse_atlas.core.analysis.settings import PermutationSettings, SideSettings
from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.reporting import log
from morse_atlas.filters.analysis.base import AnalysisFilter, ports_of
from morse_atlas.filters.base import Input, Output

if TYPE_CHECKING:
    import numpy as np

    from morse_atlas.core.analysis.comparison import Comparison
    from morse_atlas.core.analysis.sides import Sides
    from morse_atlas.core.arcs.images import ArcImages
    from morse_atlas.core.members import MemberTable
    from morse_atlas.filters.selections import HeldSelection


class GroupComparison(AnalysisFilter):
    analysis = COMPARISON
    inputs = (
        Input(
            "Input",
            ("vtkImageData", "vtkTable", "vtkPolyData"),
            "Arc Rasterizer's Images, or Latents, Groups or a map that were made from them.",
        ),
        Input(
            "Selection",
            ("vtkSelection",),
            "Members or groups of the input, to compare with the rest if By is not set.",
            optional=True,
        ),
    )
    outputs = (
        Output(
            "Arcs",
            "vtkMultiBlockDataSet",
            "MeanA, MeanB and their Difference, with Significant and PValue, or without a test"
            " Largest. The components are the descending and the ascending arcs.",
            shown=False,
            coloured_by="Difference",
        ),
        Output(
            "Fields",
            "vtkMultiBlockDataSet",
            "The mean fields FieldA and FieldB, and their FieldDifference.",
            coloured_by="FieldDifference",
        ),
        Output(
            "Outline",
            "vtkPolyData",
            "Lines, or in a volume surfaces, around the significant, or largest, differences.",
        ),
        *ports_of(COMPARISON),
    )

    _held: "HeldSelection | None" = None

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.analysis.comparison import compare_members

        choice, test = self.settings_of(SideSettings), self.settings_of(PermutationSettings)
        arcs, rows = self._arcs_and_rows()
        members, sides = self._sides(arcs, rows, choice)
        found = compare_members(arcs, members, sides, test, choice.runs)
        if choice.by and not self.record.provenance.of("groups"):
            given = {"options": choice.as_dict() | test.as_dict()}
            found = replace(found, provenance=found.provenance.after(self.step, given))
        return [
            _on_the_data(found, found.images, found.is_binary),
            _on_the_data(found, found.fields, by_sample=True),
            _outline(found),
            *self.ports(found),
        ]

    def _arcs_and_rows(self) -> tuple["ArcImages", "MemberTable"]:
        from morse_atlas.core.arcs.images import ArcImages
        from morse_atlas.core.members import MemberTable
        from morse_atlas.filters.records import attached
        from morse_atlas.filters.results import arcs_from
        from morse_atlas.readers.vtk_data import rows_of

        if (data := self.input()).IsA("vtkImageData"):
            arcs = arcs_from(data)
            return arcs, arcs.columns
        behind = attached(data, ArcImages)
        if behind is None or not len((rows := rows_of(data)).get("MemberId", ())):
            raise AtlasError("No arc images lie behind the input. Connect Arc Rasterizer's Images.")
        return behind, MemberTable(rows, self.record.roles).without("Latent")

    def _sides(
        self, arcs: "ArcImages", rows: "MemberTable", choice: SideSettings
    ) -> tuple["MemberTable", "Sides"]:
        """The members that the input's rows stand for, and their sides."""
        from morse_atlas.core.analysis.groups import Groups, group_column, members_in
        from morse_atlas.core.analysis.sides import sides_by, sides_of_selection
        from morse_atlas.filters.records import attached

        members, is_selected = rows, self._is_selected(rows)
        if grouped_by := group_column(self.record.provenance):
            groups = attached(self.input(), Groups)
            members, own = members_in(
                rows, grouped_by, (groups.made_from if groups else arcs).columns
            )
            is_selected = is_selected[own]
        if not choice.by and is_selected.any():
            return members, sides_of_selection(members, is_selected)
        if not choice.by and not grouped_by:
            raise AtlasError(f"Select some members, or set By to one of {listing(members)}.")
        if is_selected.any():
            log.info(f"The sides follow {choice.by}. Clear By to use the selection.")
        return members, sides_by(members, replace(choice, by=choice.by or "Cluster"))

    def _is_selected(self, rows: "MemberTable") -> "np.ndarray":
        import numpy as np

        from morse_atlas.filters.selections import HeldSelection

        selection, self._held = self.input(1), self._held or HeldSelection()
        if selection and selection.GetNumberOfNodes() and self.input().IsA("vtkImageData"):
            raise AtlasError("A selection needs a map or a table as the Input, not the images.")
        return np.isin(np.arange(len(rows["MemberId"])), self._held.rows(selection, rows))


def _on_the_data(
    found: "Comparison", arrays: dict[str, "np.ndarray"], by_sample: bool
) -> vtkMultiBlockDataSet:
    import numpy as np

    from morse_atlas.filters.members import on_member

    blocks = vtkMultiBlockDataSet()
    if arrays:
        last = {
            name: np.moveaxis(v, 0, -1) if v.ndim > len(found.geometry.shape) else v
            for name, v in arrays.items()
        }
        blocks.SetBlock(0, on_member(found.geometry, last, by_sample))
    return blocks


def _outline(found: "Comparison") -> vtkDataObject:
    from morse_atlas.core.analysis.outlines import outline, pixel_corners
    from morse_atlas.filters.convert import to_outline

    marked = found.by_channel(found.marked).any(axis=0)
    return to_outline(outline(marked, pixel_corners(found.geometry, marked.shape, found.is_binary)))
