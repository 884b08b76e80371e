"""The view.pvsm of track, which holds the tracks inside it."""

from pathlib import Path

from morse_atlas.core.analysis.outlines import pixel_corners
from morse_atlas.core.features.tracks import Tracks, positions_of
from morse_atlas.core.features.views import SeriesView
from morse_atlas.figures.looks import bounds_framing, field_colours, is_long, times_of
from morse_atlas.outputs.saved_results import to_stored
from morse_atlas.outputs.state_template import StateTemplate

_CLEAR_ASPECTS = {"tracks": 0.6, "long_tracks": 3.2}  # Of what the legend leaves of the view.


def write_view(folder: Path, tracks: Tracks) -> None:
    view = SeriesView.of(tracks)
    corners = positions_of(view.points)
    if shown := view.field(0):
        corners = pixel_corners(shown[1], (1,) * shown[0].ndim, True).reshape(-1, 3)
    name = "long_tracks" if len(corners) and is_long(corners) else "tracks"
    state = StateTemplate(name)
    state.set("Tracks", {"Stored": to_stored(tracks)})
    if len(corners):
        state.set("Data view", bounds_framing(corners, _CLEAR_ASPECTS[name]))
    if shown:
        state.set("Field.PVLookupTable", field_colours(shown[0]))
    if len(times := times_of(view.members)):
        state.set(
            "AnimationScene1",
            {"AnimationTime": times[0], "StartTime": times[0], "EndTime": times[-1]},
        )
    state.write(folder / "view.pvsm")
