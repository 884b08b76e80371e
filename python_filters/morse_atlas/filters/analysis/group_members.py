"""Group Members."""

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.analysis.settings import GroupSettings
from morse_atlas.filters.analysis.base import LATENTS_IN, AnalysisFilter, picture_of
from morse_atlas.filters.base import Output


class GroupMembers(AnalysisFilter):
    """Makes one point of each run or volume, and finds which of them are alike.

    Groups are compared at the times or slices that they have in common.
    """

    label = "Group Members"
    step = "groups"
    inputs = (LATENTS_IN,)
    outputs = (
        Output(
            "Groups",
            "vtkTable",
            "A row for each group, with Cluster, for Latent Projector or Group Comparison.",
            shown=False,
        ),
        Output("Distances", "vtkTable", "The distance between every two groups.", shown=False),
        Output(
            "Separation",
            "vtkTable",
            "At each time or slice, the mean distance Between and Within the clusters.",
            shown=False,
        ),
        picture_of("The groups' map, distances and separation"),
    )
    settings = (GroupSettings,)

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.analysis.groups import group_members
        from morse_atlas.figures.groups import groups_figure
        from morse_atlas.filters.convert import to_table

        self.attach(groups := group_members(self.latents(), self.settings_of(GroupSettings)))
        return [
            to_table(groups.columns.with_measures({"Latent": groups.vectors})),
            to_table(groups.distance_columns),
            to_table(groups.separation),
            self.picture(groups_figure, groups),
        ]
