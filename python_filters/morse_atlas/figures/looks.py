"""Cameras and colour maps as plain property values, for scripts and templates alike."""

from typing import Any

import numpy as np

from morse_atlas.figures.colours import NO_VALUE, Colouring
from morse_atlas.figures.thumbnails import RIM, reach_of

Properties = dict[str, Any]

_TITLE_ROOM, _LEGEND_ROOM = 0.05, 0.11  # Shares of a view's height.


def literal(text: str) -> str:
    """VTK would typeset what stands between dollar signs, and make columns at a bar."""
    return text.replace("$", r"\$").replace("|", "\N{BROKEN BAR}")


def framing(positions: np.ndarray, aspect: float = 0.8, margin: float = 1.38) -> Properties:
    """A camera straight above the points, in a view at least `aspect` times as wide as high."""
    low, high = positions[:, :2].min(axis=0), positions[:, :2].max(axis=0)
    (x, y), (width, height) = (low + high) / 2, high - low
    return _camera(x, y, margin * max(height, 0.82 * width / aspect) / 2 or 1.0)


def map_framing(positions: np.ndarray, aspect: float) -> Properties:
    """With room for thumbnails around the points, a title above them and a legend below."""
    low, high = positions[:, :2].min(axis=0), positions[:, :2].max(axis=0)
    rim = RIM * reach_of(positions)
    width, height = high - low + 2 * rim
    scale = max(height / (1 - _TITLE_ROOM - _LEGEND_ROOM), width / aspect) / 2
    x, y = (low + high) / 2
    return _camera(x, y - scale * (_LEGEND_ROOM - _TITLE_ROOM), scale)


def picture_framing(width: int, height: int) -> Properties:
    """Each pixel of a picture on one pixel of a view of the same size."""
    return _camera((width - 1) / 2, (height - 1) / 2, height / 2)


def _camera(x: float, y: float, scale: float) -> Properties:
    return {
        "CameraFocalPoint": [float(x), float(y), 0.0],
        "CameraPosition": [float(x), float(y), 10 * float(scale)],
        "CenterOfRotation": [float(x), float(y), 0.0],
        "CameraParallelScale": float(scale),
    }


def lens_on(positions: np.ndarray) -> Properties:
    """A lens of a handy size, over the first member."""
    radius = float(np.ptp(positions, axis=0).max() / 12 or 1.0)
    return {"LensCenter": [*positions[0].tolist(), 0.0][:3], "LensRadius": radius}


def lookup_table(scale: Colouring) -> Properties:
    is_categorical = scale.kind == "categorical"
    low, high = (0, 1) if is_categorical else scale.values
    stops = np.linspace(low, high, max(len(scale.colours), 2))
    ramp = np.column_stack([stops, np.resize(scale.colours, (len(stops), 3))])
    names = {str(value): str(value) for value in scale.values} if is_categorical else scale.ticks
    return {
        "IndexedLookup": int(is_categorical),
        "Annotations": [
            text for value, name in names.items() for text in (str(value), literal(name[:30]))
        ],
        "IndexedColors": np.ravel(scale.colours).tolist() if is_categorical else [],
        "RGBPoints": ramp.ravel().tolist(),
        "NanColor": list(NO_VALUE),
    }


def legend(scale: Colouring) -> Properties:
    return {"Title": literal(scale.title), "DrawTickLabels": int(not scale.ticks)}
