"""The explorer of tracks: their tails and regions on the data, beside their chart against time."""

from typing import Any

import numpy as np
from paraview import simple

from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.features.tracks import track
from morse_atlas.figures.looks import is_long
from morse_atlas.outputs.saved_results import to_stored
from morse_atlas.readers.fields import collection_of
from morse_atlas.views import scene
from morse_atlas.views.explorer import HEIGHT, WIDTH, picture_view
from morse_atlas.views.members import data_view

_SHARES = 1, 1.6  # Of the height, for a long domain and for its chart.
_HINT = "Play the animation. To see a feature's history, press D and drag over its path."


def explore_tracks(tracker: Any, name: str = "Features", is_wide: bool = False) -> None:
    """Open a tab for a Feature Tracker or Saved Tracks, unless that has failed.

    With `is_wide` the chart lies below the data, as it does anyway for a long domain.
    """
    paths, cells = scene.port(tracker, "Paths"), scene.port(tracker, "Surfaces")
    if not scene.fetch(scene.port(tracker, "Features")).GetNumberOfColumns():
        return
    is_wide |= is_long(np.reshape(cells.GetDataInformation().GetBounds(), (3, 2)).T)
    view = data_view("Data", cells, (2 * sum(_SHARES) if is_wide else 1) * WIDTH / HEIGHT)
    scene.title(view, "Hint", _HINT, size=13)
    history = simple.FeatureHistory(
        registrationName="History", Input=paths, SheetSize=[WIDTH, HEIGHT]
    )
    scene.show_unlit(scene.port(history, "Picked Path"), view, Pickable=0)
    scene.show_unlit(scene.port(tracker, "Region Outlines"), view, Pickable=0)
    for output in "Tails", "Current Features":
        scene.show_unlit(scene.port(tracker, output), view)
    chart = picture_view("Chart", scene.port(history, "Picture"), WIDTH, HEIGHT, look="Slice")
    if is_wide:
        scene.arrange(name, [[view, chart]], [2 * WIDTH], HEIGHT, [_SHARES])
    else:
        scene.arrange(name, [[view], [chart]], [WIDTH, WIDTH], HEIGHT)
    simple.GetAnimationScene().UpdateAnimationUsingDataTimeSteps()
    simple.SetActiveView(view)
    simple.SetActiveSource(history)


def explore_placeholder(is_wide: bool) -> None:
    """Open the explorer that `track` fills in as view.pvsm, around two steps of one peak."""
    peak = np.pad(np.ones((2, 1, 1)), [(0, 0), (2, 2), (2, 2)])
    found = track(collection_of(peak, {"slices_are_time": True}), TrackSettings(threshold=0.5))
    saved = simple.SavedTracks(registrationName="Tracks", Stored=to_stored(found))
    explore_tracks(saved, is_wide=is_wide)
