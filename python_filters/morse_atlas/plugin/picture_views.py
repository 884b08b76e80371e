"""Keeps a picture whole in its view, and a gallery at the view's own size, so that it is sharp."""

from typing import Any

from morse_atlas.plugin.session import (
    displays_in,
    input_of,
    output_shown_by,
    set_values,
    values_of,
)

_MARGIN = 1.02
_MIN_SHEET = 16


def fit_picture(view: Any) -> None:
    """Fit the picture only when the view's size has changed, so that one can zoom in."""
    from morse_atlas.figures.looks import picture_framing

    displays, size = displays_in(view), values_of(view, "ViewSize")
    output = output_shown_by(displays[0]) if len(displays) == 1 else None
    if not (output and output.picture_size) or getattr(view, "fitted_to", None) == size:
        return
    view.fitted_to = size
    across, down = (max(side, _MIN_SHEET) for side in size)
    if (source := input_of(displays[0])[0]).GetProperty("SheetSize"):
        set_values(source, {"SheetSize": [across, down]})
        set_values(view, picture_framing(across, down))
    else:
        width, height = output.picture_size
        scale = _MARGIN * max(height, width * down / across) / 2
        set_values(view, picture_framing(width, height) | {"CameraParallelScale": scale})
