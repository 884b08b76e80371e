"""Cameras and colour maps as plain property values, for scripts and templates alike."""

from typing import Any

import numpy as np

from morse_atlas.figures.colours import NO_VALUE, Colouring

Properties = dict[str, Any]


def literal(text: str) -> str:
    """VTK would typeset what stands between dollar signs, and make columns at a bar."""
    return text.replace("$", "\N{FULLWIDTH DOLLAR SIGN}").replace("|", "\N{BROKEN BAR}")


def framing(positions: np.ndarray, aspect: float = 0.8, margin: float = 1.38) -> Properties:
    """A camera straight above the points, in a view at least `aspect` times as wide as high."""
    low, high = positions[:, :2].min(axis=0), positions[:, :2].max(axis=0)
    (x, y), (width, height) = (low + high) / 2, high - low
    scale = float(margin * max(height, 0.82 * width / aspect) / 2 or 1.0)
    return {
        "CameraFocalPoint": [x, y, 0.0],
        "CameraPosition": [x, y, 10 * scale],
        "CenterOfRotation": [x, y, 0.0],
        "CameraParallelScale": scale,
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
    names = [str(value) for value in scale.values] if is_categorical else []
    return {
        "IndexedLookup": int(is_categorical),
        "Annotations": [text for name in names for text in (name, literal(name[:30]))],
        "IndexedColors": np.ravel(scale.colours).tolist() if is_categorical else [],
        "RGBPoints": ramp.ravel().tolist(),
        "NanColor": list(NO_VALUE),
    }
