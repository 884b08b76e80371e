"""What each series does in time."""

from morse_atlas.core.analysis.settings import TimeSettings
from morse_atlas.outputs.declaration import Analysis, Picture, Table

TIME = Analysis(
    name="time",
    noun="time analysis",
    command="time",
    label="Time Analysis",
    help="Follow each series in time: how fast it changes, its key frames, and its period if any.",
    source="map",
    settings=(TimeSettings,),
    compute="core.analysis.time_series:analyse_time",
    figure="figures.time_series:time_figure",
    outputs=(
        Table(
            "steps",
            "Steps",
            "The members by series (numbered in Track) and Time, with Change, Drift and KeyFrame.",
        ),
        Table(
            "frames",
            "Frames",
            "The key frames' rows, with the Events that lead to each. It serves as a collection.",
            is_saved=False,
        ),
        Table("lags", "Lags", "Each series' lag curve: Distance against Lag."),
        Table(
            "periods",
            "Periods",
            "Each series' Period in steps and its PeriodTime; NaN if it has none.",
        ),
        Picture("Change, key frames and lag curves", shown=True),
        Table("events", "Events", "When features appear, merge, split or vanish."),
    ),
    heading="Time",
    guide="Distances are taken in latent space. The lag curve is the distance between members that"
    " lie a lag apart, so it dips at a period. Key frames are the steps that best sum up a series.",
    method="Periods were sought in each series' latent vectors.",
)
