"""What many tracks do, taken together."""

from collections.abc import Mapping
from typing import Any

from morse_atlas.core.analysis.settings import SideSettings
from morse_atlas.core.findings.settings import RunTestSettings, StatisticsSettings
from morse_atlas.outputs.declaration import Analysis, Picture, Table


def _method(used: Mapping[str, Any]) -> str:
    text = (
        f"Densities were estimated with a biweight kernel of bandwidth {used['bandwidth']:g}, with"
        " each track counted once at each place."
    )
    if "composite_name" in used:
        steps = "every step" if used["composite_steps"] == "all" else "its most persistent step"
        text += f" The composite takes each track at {steps}, scaled by its radius."
    if used.get("level") is None:
        return text
    return (
        f"{text} The sides were compared in all statistics at once by a maximum-statistic"
        f" permutation test, which relabelled {used['units']:,} runs."
    )


TRACK_STATISTICS = Analysis(
    name="track_statistics",
    noun="track statistics",
    command="statistics",
    label="Track Statistics",
    help="""Find where tracks run, begin and end, how they live, and what lies around them.

    It gives densities on the data, histograms, the mean life cycle, and a composite of any array.
    Given a column, it tests whether two groups of runs differ in these.""",
    source="tracks",
    settings=(StatisticsSettings, SideSettings, RunTestSettings),
    compute="core.findings.statistics:statistics_of",
    figure="figures.track_statistics:statistics_figure",
    outputs=(
        Table("lifetimes", "Lifetimes", "A histogram, with the CutTracks of each bin."),
        Table("speeds", "Speeds", "A histogram of the tracks' mean speeds."),
        Table("radii", "Radii", "A histogram of the tracks' mean radii."),
        Table("life_cycle", "Life Cycle", "The mean Persistence and Radius at each Age."),
        Table("tests", "Tests", "The PValue of each Measure, if By is set."),
        Picture("All the statistics"),
    ),
    has_arrays=True,
    heading="Statistics of the tracks",
    guide="The maps show how many tracks pass, begin and end near each place. A cut lifetime is"
    " only a lower bound. The composite is the mean field around the features, whose own size the"
    " circle marks.",
    method=_method,
)
