"""Which runs are alike."""

from collections.abc import Mapping
from typing import Any

from morse_atlas.core.analysis.settings import GroupSettings
from morse_atlas.outputs.declaration import Analysis, Picture, Table


def _method(used: Mapping[str, Any]) -> str:
    axes = ", ".join(used["matched_by"])
    how = f"at matching {axes}" if axes else "by their means"
    return f"The groups of one {used['group_by']} were compared {how}."


GROUPS = Analysis(
    name="groups",
    noun="grouping",
    command="groups",
    label="Group Members",
    help="""Make one point of each run or volume, and find which of them are alike.

    Groups are compared at the times or slices that they have in common.""",
    source="map",
    settings=(GroupSettings,),
    compute="core.analysis.groups:group_members",
    figure="figures.groups:groups_figure",
    outputs=(
        Table("groups"),
        Table(
            "vectors",
            "Groups",
            "A row for each group, with Cluster, for Latent Projector or Group Comparison.",
            is_saved=False,
        ),
        Table("distances", "Distances", "The distance between every two groups."),
        Table(
            "separation",
            "Separation",
            "At each time or slice, the mean distance Between and Within the clusters.",
        ),
        Picture("The groups' map, distances and separation"),
    ),
    heading="Groups by {0.by}",
    guide="Each point stands for all members of one group. The distances between groups are taken"
    " in latent space, and the darker a square, the more alike its two groups.",
    method=_method,
)
