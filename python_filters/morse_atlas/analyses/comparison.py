"""Where two sides differ."""

from collections.abc import Mapping
from typing import Any

from morse_atlas.core.analysis.settings import PermutationSettings, SideSettings
from morse_atlas.outputs.declaration import Analysis, Picture, Table


def _method(used: Mapping[str, Any]) -> str:
    text = "Side A ({}) was compared with side B ({})".format(*used["sides"])
    if used["level"] is None:
        return f"{text}, without a test."
    verb = "shifted the mirrored label of" if used["blocks"] == "steps" else "relabelled"
    units = f"{used['units']:,} {used['blocks']}"
    return f"{text} by a maximum-statistic permutation test, which {verb} {units}."


COMPARISON = Analysis(
    name="comparison",
    noun="comparison",
    command="compare",
    label="Group Comparison",
    help="""Find where the arcs of two groups of members differ, and test that against chance.

    The test moves whole runs, and controls the error over the whole image. Clusters and
    selections get no test, since they come from the same images.""",
    source="map",
    settings=(SideSettings, PermutationSettings),
    compute="core.analysis.comparison:compare_by",
    figure="figures.comparison:comparison_figure",
    outputs=(
        Table("comparison"),
        Table("summary", "Summary", "The sides, their sizes, and the PValue."),
        Picture("The means and their differences"),
    ),
    has_arrays=True,
    heading="{0.names[0]} against {0.names[1]}",
    guide="A and B show the mean arcs of each side. The other panels show A less B. The outlines"
    " mark the significant differences, or without a test, the largest.",
    method=_method,
)
