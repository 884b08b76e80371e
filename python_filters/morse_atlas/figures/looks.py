"""Cameras and colour maps as plain property values, for scripts and templates alike."""

import textwrap
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from morse_atlas.core.names import shortened
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.tables import Columns, is_text
from morse_atlas.core.units import Units
from morse_atlas.figures.colours import NO_VALUE, Colouring
from morse_atlas.figures.portraits import HOLE
from morse_atlas.figures.thumbnails import RIM, reach_of

Properties = dict[str, Any]

_LONG = 2.5  # Of a domain, width over height.
WIDE = 1.2  # Width over height, from which a view of a map is laid out as a wide one.

_TITLE_HEIGHT, _LEGEND_HEIGHT, _LEGEND_WIDTH = 0.07, 0.13, 0.16  # Shares of a view.
_KEY_STEPS, _KEY_SAMPLES = 32, 2**26  # The most that are read to find a series' range.
_KEY_LETTERS = 14  # In a line of a title that stands above a legend at the side.


def literal(text: str) -> str:
    """VTK would typeset what stands between dollar signs, and make columns at a bar."""
    return text.replace("$", r"\$").replace("|", "\N{BROKEN BAR}")


def framing(positions: np.ndarray, aspect: float = 0.8, margin: float = 1.38) -> Properties:
    """Return a camera straight above the points, for a view at least this wide over high."""
    low, high = positions[:, :2].min(axis=0), positions[:, :2].max(axis=0)
    (x, y), (width, height) = (low + high) / 2, high - low
    return _camera(x, y, margin * max(height, 0.82 * width / aspect) / 2 or 1.0)


def map_framing(positions: np.ndarray, aspect: float = 0.8, at_side: bool = False) -> Properties:
    """Return a camera that leaves room for thumbnails, a title, and a legend below or beside."""
    low, high = positions[:, :2].min(axis=0), positions[:, :2].max(axis=0)
    width, height = high - low + 2 * RIM * reach_of(positions)
    below, beside = (0.02, _LEGEND_WIDTH) if at_side else (_LEGEND_HEIGHT, 0)
    below *= 1.6 if aspect > WIDE else 1  # Such a view is low, and letters keep their size.
    scale = max(height / (1 - _TITLE_HEIGHT - below), width / aspect / (1 - beside)) / 2
    x, y = (low + high) / 2
    return _camera(x + scale * aspect * beside, y - scale * (below - _TITLE_HEIGHT), scale)


def picture_framing(width: int, height: int) -> Properties:
    """Return a camera that puts each pixel of a picture on one of a view of the same size."""
    return _camera((width - 1) / 2, (height - 1) / 2, height / 2)


def _camera(x: float, y: float, scale: float) -> Properties:
    return {
        "CameraFocalPoint": [float(x), float(y), 0.0],
        "CameraPosition": [float(x), float(y), 10 * float(scale)],
        "CenterOfRotation": [float(x), float(y), 0.0],
        "CameraParallelScale": float(scale),
    }


def lens_on(positions: np.ndarray) -> Properties:
    """Return a lens of a handy size, over the first member."""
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
            text
            for value, name in zip(names, shortened([*names.values()], 30), strict=True)
            for text in (str(value), literal(name))
        ],
        "IndexedColors": np.ravel(scale.colours).tolist() if is_categorical else [],
        "RGBPoints": ramp.ravel().tolist(),
        "NanColor": list(NO_VALUE),
    }


def legend(scale: Colouring) -> Properties:
    numbers = dict.fromkeys(("DrawTickLabels", "DrawTickMarks"), int(not scale.ticks))
    return {"Title": literal(scale.title), **numbers}


def time_note(columns: Columns) -> str:
    return "Red rings: the current time" if len(times_of(columns)) else ""


def times_of(columns: Columns) -> np.ndarray:
    """Return the members' distinct times, if there are several."""
    time = columns.get("Time", np.empty(0))
    times = np.empty(0) if is_text(time) else np.unique(time[np.isfinite(time)]).astype(float)
    return times if len(times) > 1 else times[:0]


def bounds_framing(points: np.ndarray, aspect: float = 1.0) -> Properties:
    """Return a camera that faces flat points, or sees others from a corner, beside a legend."""
    centre, spans = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
    if is_solid := spans.min() > 1e-6 * spans.max():
        towards, up, scale = np.array([0.55, -0.75, 0.37]), np.eye(3)[2], np.linalg.norm(spans) / 2
        scale /= min(aspect * (1 - _LEGEND_WIDTH), 1)
    else:
        right, above = np.sort(np.argsort(-spans, kind="stable")[:2])
        towards, up = np.cross(np.eye(3)[right], np.eye(3)[above]), np.eye(3)[above]
        scale = max(0.6 * spans[above], 0.52 * spans[right] / aspect / (1 - _LEGEND_WIDTH))
    centre = centre + np.cross(up, towards) * scale * aspect * _LEGEND_WIDTH
    return {
        "CameraFocalPoint": centre.tolist(),
        "CenterOfRotation": centre.tolist(),
        "CameraPosition": (centre + 4 * (np.linalg.norm(spans) or 1) * towards).tolist(),
        "CameraViewUp": up.tolist(),
        "CameraParallelScale": float(scale or 1),
        "InteractionMode": int(not is_solid),
    }


class FieldKey(NamedTuple):
    """The title of a field's legend, and the values at the ends of its colours."""

    title: str
    low: float
    high: float


def field_key(read: Callable[[int], np.ndarray], count: int, provenance: Provenance) -> FieldKey:
    """Return one key for a whole series, from evenly spread steps that `read` gives by number."""
    first = read(0)
    steps = min(count, _KEY_STEPS, max(_KEY_SAMPLES // first.size, 3))
    later = np.linspace(0, count - 1, steps).round().astype(int)[1:].tolist()
    values = np.concatenate([_known(first), *(_known(read(step)) for step in later)])
    name, units = provenance.reading.get("field_name") or "Field", Units.of(provenance).field
    name += " anomaly" * (provenance.reading.get("subtract", "none") != "none")
    lines = [*textwrap.wrap(name, _KEY_LETTERS, max_lines=3), *[f"({units})"] * bool(units)]
    return FieldKey(literal("\n".join(lines)), *_robust_range(values))


def _known(field: np.ndarray) -> np.ndarray:
    values = field[np.isfinite(field)]
    return values[:: values.size // 100_000 | 1].astype(float)


def _robust_range(values: np.ndarray) -> tuple[float, float]:
    """Leave out the rarest values, unless all the others are equal."""
    for tail in (0.002, 0) if values.size else ():
        low, high = np.quantile(values, [tail, 1 - tail]).tolist()
        if low < high:
            return low, high
    return (low := float(values[0]) if values.size else 0.0), low + (abs(low) or 1)


def field_colours(field: np.ndarray) -> Properties:
    """Return cividis over most of a field's values. Its muted colours leave lines visible."""
    from matplotlib import colormaps

    steps = np.linspace(0, 1, 17)
    stops = np.c_[
        np.linspace(*_robust_range(_known(field)), 17), colormaps["cividis"](steps)[:, :3]
    ]
    return {"RGBPoints": stops.ravel().tolist(), "NanColor": list(HOLE)}


def is_long(corners: np.ndarray) -> bool:
    """Tell whether a flat domain is so wide that its chart goes below it, and not beside it."""
    width, height, depth = np.ptp(corners, axis=0)
    return bool(width > _LONG * height > 0 and depth <= 1e-6 * width)
