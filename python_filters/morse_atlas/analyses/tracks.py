"""Features followed through time."""

from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.outputs.declaration import Analysis, Table

TRACKS = Analysis(
    name="tracks",
    noun="tracks",
    command="track",
    label="Feature Tracker",
    help="Follow the maxima and minima of fields through time.",
    source="fields",
    settings=(TrackSettings,),
    compute="core.features.tracks:track",
    figure="figures.tracks:tracks_figure",
    outputs=(
        Table("points", "Points", "A row for each feature and step."),
        Table("features", "Features", "A row for each feature, with its life and path."),
        Table("events", "Events", "A row for each birth, split, merge and death."),
    ),
    more_files=("view.pvsm",),
    write_more="outputs.tracks:write_view",
    heading="Feature tracks",
    guide="A feature is a maximum or a minimum of the field. The thicker its line, the more"
    " persistent it is, that is, the more it stands out from its surroundings.",
    method="Extrema were followed from step to step.",
)
