"""The fields behind tracks, as the frames of a film in the data's coordinates."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from PIL import Image

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.reporting import log, muted, progress
from morse_atlas.core.tables import take_rows
from morse_atlas.core.units import Units
from morse_atlas.figures.domains import limits, scale_of
from morse_atlas.figures.ground import Ground
from morse_atlas.figures.portraits import HIGHEST, HOLE, LOWEST
from morse_atlas.figures.style import pixels_of
from morse_atlas.report.pictures import data_url, end_texts

_MAX_FRAMES = 600
# Of all frames together, which bounds the time to draw them. A triangle takes much longer.
_MAX_SAMPLES, _MAX_TRIANGLES = 200_000_000, 4_000_000
_PIXELS_A_SAMPLE, _PIXEL_LIMITS = 9, (200**2, 560**2)
_TRIAL_FRAMES = 3
_MARGIN = 0.9


def films_of(tracks: Tracks, series: Sequence[np.ndarray], room: int) -> list[dict[str, Any]]:
    """Draw a film of each series, with as many evenly spread steps as fit in `room` bytes.

    series: the ids of each one's members, in order of time.
    The last series may go without, and all do if the fields are not at hand.
    """
    if tracks.made_from is None:
        return []
    try:
        with muted():
            most = _affordable_frames(tracks, series[0], room)
            # Short series leave their share to the long ones.
            lengths = np.array([len(members) for members in series[:most]])
            share = max(n for n in range(1, most + 1) if lengths.clip(max=n).sum() <= most)
            films = []
            for members in series[:most]:
                films.append(_film(tracks, members, share))
                progress("Drawing fields", len(films), len(lengths))
            return films
    except AtlasError as error:
        log.warning(f"The tracks are shown without their fields. {error}")
        return []


def _affordable_frames(tracks: Tracks, members: np.ndarray, room: int) -> int:
    size = max(len(frame["url"]) for frame in _film(tracks, members, _TRIAL_FRAMES)["frames"])
    values, geometry = tracks.field(members[0])
    surface = geometry.surface
    drawable = _MAX_TRIANGLES / len(surface.triangles) if surface else _MAX_SAMPLES / values.size
    return max(int(min(_MARGIN * room / size, drawable, _MAX_FRAMES)), 1)


def _film(tracks: Tracks, members: np.ndarray, most: int) -> dict[str, Any]:
    """Return the frames, and the ends of the grey scale that they share."""
    some = (tracks.field(members[step])[0] for step in _spread(len(members), _TRIAL_FRAMES))
    ends = limits(np.concatenate([one.ravel()[:: one.size // 100_000 | 1] for one in some]))
    scale = scale_of([LOWEST, HIGHEST], *ends)
    steps = _spread(len(members), most)
    frames = [_frame(tracks, members[step], scale) | {"step": step} for step in steps]
    return {"frames": frames, "ends": end_texts(ends)}


def _spread(count: int, most: int) -> list[int]:
    return [round(step) for step in np.linspace(0, count - 1, min(most, count))]


def _frame(tracks: Tracks, member: int, scale: ScalarMappable) -> dict[str, Any]:
    """Return a field's picture, and the box in the chart that it fills."""
    values, geometry = tracks.field(member)
    ground = Ground(geometry, take_rows(tracks.points, slice(0)), Units.of(tracks.provenance))
    pixels = np.clip(_PIXELS_A_SAMPLE * values.size ** (2 / values.ndim), *_PIXEL_LIMITS)
    width, height = (round(math.sqrt(pixels * ground.aspect**power)) for power in (1, -1))
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    ground.draw(axes, values, scale)
    axes.set(xlim=ground.limits[0], ylim=ground.limits[1])
    axes.set_axis_off()
    figure.set_facecolor(HOLE)
    picture = Image.fromarray(pixels_of(figure, width, height))
    return {"url": data_url(picture, "jpeg", quality=80), "box": ground.limits.tolist()}
