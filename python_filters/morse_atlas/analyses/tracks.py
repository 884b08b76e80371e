"""Features followed through time."""

from morse_atlas.core.features.settings import RegionSettings, SelectionSettings, TrackSettings
from morse_atlas.outputs.declaration import Analysis, Table

TRACKS = Analysis(
    name="tracks",
    noun="tracks",
    command="track",
    label="Feature Tracker",
    help="Follow the maxima and minima of fields through time.",
    source="fields",
    settings=(TrackSettings, SelectionSettings, RegionSettings),
    compute="core.features.tracks:track",
    figure="figures.tracks:tracks_figure",
    outputs=(
        Table("points", "Points", "A row for each feature and step."),
        Table("features", "Features", "A row for each feature, with its life and path."),
        Table("events", "Events", "A row for each birth, split, merge and death."),
    ),
    more_files=("view.pvsm", "regions.npz"),
    write_more="outputs.tracks:write_files",
    heading="Feature tracks",
    guide="A feature is a maximum or a minimum of the field. The tracks with the most"
    " persistence over their lives are numbered, and an arrowhead marks where each ends. Any others"
    " lie beneath them in grey.",
    method="Features were the persistent extrema, each with the region that reaches half way to its"
    " first saddle. The regions' centroids were linked by least-cost assignment with predicted"
    " motion (Jaqaman et al. 2008).",
)
