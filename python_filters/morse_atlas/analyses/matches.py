"""The features that runs share."""

from morse_atlas.core.findings.settings import MatchSettings
from morse_atlas.outputs.declaration import Analysis, Picture, Table

MATCHES = Analysis(
    name="matches",
    noun="matches",
    command="match",
    label="Feature Matcher",
    help="""Find which features all runs share and which only some, with their mean paths.

    Members without a time are matched too.""",
    source="tracks",
    settings=(MatchSettings,),
    compute="core.findings.matches:match_tracks",
    figure="figures.matches:matches_figure",
    outputs=(
        Table("matches", "Matches", "A row for each match, with the Share of runs that have it."),
        Table("features", "Features", "Each track's Match."),
        Table("points", "Points", "A row for each match and time, with its mean and spread."),
        Picture("The paths, and which runs have each match"),
    ),
    heading="Features that the runs share",
    guide="Thin lines are single runs. A thick line is the mean path of a match, and is stronger"
    " where more runs have it. Its ellipses reach one standard deviation.",
    method=lambda used: (
        "Tracks of different runs were matched by average linkage of their mean distance over"
        f" common times, in units of their radii's sum, cut at {used['reach']:g}."
    ),
)
