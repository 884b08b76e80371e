"""The explorer of tracks: paths on the data, beside their chart against time."""

from typing import Any

from paraview import simple

from morse_atlas.views import scene
from morse_atlas.views.explorer import HEIGHT, WIDTH, picture_view
from morse_atlas.views.members import data_view

_WIDE = 2.5  # A domain longer than this lies above the chart, and not beside it.
_HINT = "Play the animation. To see a feature's history, press D and drag over its path."


def explore_tracks(tracker: Any, name: str = "Features") -> None:
    """Of a Feature Tracker or Saved Tracks, unless that has failed."""
    paths, cells = scene.port(tracker, "Paths"), scene.port(tracker, "Surfaces")
    if not scene.fetch(scene.port(tracker, "Features")).GetNumberOfColumns():
        return
    left, right, bottom, top, _, _ = cells.GetDataInformation().GetBounds()
    is_wide = right - left > _WIDE * (top - bottom) > 0
    view = data_view("Data", cells, 4 * WIDTH / HEIGHT if is_wide else WIDTH / HEIGHT)
    scene.title(view, "Hint", _HINT, size=13)
    history = simple.FeatureHistory(
        registrationName="History", Input=paths, SheetSize=[WIDTH, HEIGHT]
    )
    scene.show_unlit(scene.port(tracker, "Cell Borders"), view, Pickable=0, Opacity=0.45)
    for output in (
        scene.port(history, "Picked Path"),
        paths,
        scene.port(tracker, "Current Features"),
    ):
        scene.show_unlit(output, view)
    chart = picture_view("Chart", scene.port(history, "Picture"), WIDTH, HEIGHT, look="Slice")
    if is_wide:
        scene.arrange(name, [[view, chart]], [2 * WIDTH], HEIGHT, [(1, 1.6)])
    else:
        scene.arrange(name, [[view], [chart]], [WIDTH, WIDTH], HEIGHT)
    simple.GetAnimationScene().UpdateAnimationUsingDataTimeSteps()
    simple.SetActiveView(view)
    simple.SetActiveSource(history)
