"""The further files of track: view.pvsm, which holds the tracks inside it, and regions.npz."""

import zipfile
from pathlib import Path

import numpy as np

from morse_atlas.core.analysis.outlines import pixel_corners
from morse_atlas.core.features.tracks import Tracks, positions_of
from morse_atlas.core.features.views import SeriesView
from morse_atlas.core.features.world import sample_places
from morse_atlas.core.reporting import progress
from morse_atlas.figures.looks import bounds_framing, is_long, times_of
from morse_atlas.outputs.saved_results import to_stored
from morse_atlas.outputs.state_template import StateTemplate

_CLEAR_ASPECTS = {"tracks": 0.6, "long_tracks": 3.2}  # Of what the legend leaves of the view.


def write_files(folder: Path, tracks: Tracks) -> None:
    _write_view(folder, tracks)
    if tracks.provenance.of("tracks").get("save_regions") and tracks.made_from is not None:
        _write_regions(folder / "regions.npz", tracks)


def _write_regions(path: Path, tracks: Tracks) -> None:
    """Write each member's label image under its MemberId, with only one in memory at a time."""
    members = tracks.columns["MemberId"]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for done, member in enumerate(members, 1):
            with archive.open(f"{member}.npy", "w", force_zip64=True) as entry:
                np.save(entry, tracks.regions(member))
            progress("Saving regions", done, len(members))


def _write_view(folder: Path, tracks: Tracks) -> None:
    view = SeriesView.of(tracks)
    corners = positions_of(view.points)
    if (shown := view.field(0)) and shown[1].surface:
        corners = sample_places(shown[1])[0]
    elif shown:
        corners = pixel_corners(shown[1], (1,) * shown[0].ndim, True).reshape(-1, 3)
    name = "long_tracks" if len(corners) and is_long(corners) else "tracks"
    state = StateTemplate(name)
    state.set("Tracks", {"Stored": to_stored(tracks)})
    if len(corners):
        state.set("Data view", bounds_framing(corners, _CLEAR_ASPECTS[name]))
    if len(times := times_of(view.members)):
        state.set(
            "AnimationScene1",
            {"AnimationTime": times[0], "StartTime": times[0], "EndTime": times[-1]},
        )
    state.write(folder / "view.pvsm")
