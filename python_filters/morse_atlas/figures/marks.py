"""What goes with the paths in a figure: arrowheads, numbers that keep apart, and a warning."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox

from morse_atlas.core.time.series import rows_by
from morse_atlas.figures.settings import FigureSettings
from morse_atlas.figures.style import new_figure, wrapped

_WARNING = (0.7, 0.05, 0.05)
_ARROWHEAD = Path([(1, 0), (-1, 0.7), (-0.5, 0), (-1, -0.7), (1, 0)], closed=True)
_DIRECTIONS = [(1, 1), (1, -1), (-1, 1), (-1, -1), (0, 1), (0, -1), (1, 0), (-1, 0)]

# The rows of a figure, each with its height in inches and its panels' names and relative widths.
Rows = Sequence[tuple[float, Mapping[str, float]]]


def panels_of(
    size: FigureSettings, width: float, rows: Rows, title: str, warning: str
) -> tuple[Figure, dict[str, Axes]]:
    """Lay out a figure. The warning stands above the panels, even if there is no title."""
    warning = wrapped(warning, width - 0.3)
    room = len(warning.splitlines()) * 1.3 * rcParams["font.size"] / 72
    rows = [(room, {"warning": 1.0})] * bool(room) + [*rows]
    heights = [height for height, _ in rows]
    figure = new_figure(size, width, sum(heights), title)
    parts = figure.subfigures(len(rows), height_ratios=heights, squeeze=False)[:, 0]
    panels: dict[str, Axes] = {}
    for part, (_, widths) in zip(parts, rows, strict=True):
        if "warning" in widths:
            part.text(0.5, 0.5, warning, color=_WARNING, ha="center", va="center")
        else:
            panels |= part.subplot_mosaic([[*widths]], width_ratios=[*widths.values()])
    return figure, panels


def bundled(places: np.ndarray, lines: Sequence[np.ndarray], keys: np.ndarray) -> list[np.ndarray]:
    """Join the lines of each key, in the keys' order. Matplotlib is slow with very many lines."""
    if not len(lines):
        return []
    broken, gap = np.vstack([places, [np.nan] * 2]), np.array([-1])
    parts = ([part for k in own for part in (lines[k], gap)] for own in rows_by(keys))
    return [broken[np.concatenate(rows)] for rows in parts]


def add_arrowhead(axes: Axes, line: np.ndarray, colour: Any, size: float = 9) -> None:
    """Mark the end of a line (point, 2) with its direction, or with a dot if it has none."""
    steps = line[-1] - line[-2::-1]
    lengths = np.linalg.norm(steps, axis=1)
    marker = MarkerStyle("o")
    if lengths.any():  # From a little way back, since the last step may be noise.
        x, y = steps[np.argmax(lengths >= 0.15 * lengths.max())]
        marker = MarkerStyle(_ARROWHEAD.transformed(Affine2D().rotate(np.arctan2(y, x))))
    size *= 1 if lengths.any() else 0.6
    axes.plot(*line[-1], marker=marker, ms=size, color=colour, mec="w", mew=0.3, zorder=4)


def add_numbers(axes: Axes, lines: Mapping[int, np.ndarray], colours: Sequence[Any]) -> None:
    """Write each number beside its line (point, 2). The first ones get the best places."""
    halo = [withStroke(linewidth=2, foreground="w")]
    style: dict[str, Any] = {"size": "small", "ha": "center", "va": "center", "zorder": 6}
    texts = [
        axes.text(*line[0], str(n), color=colour, path_effects=halo, in_layout=False, **style)
        for (n, line), colour in zip(lines.items(), colours, strict=True)
    ]
    axes.add_artist(_Placer(texts, [*lines.values()]))


class _Placer(Artist):
    """Moves the numbers just before they are drawn, when the panel's size is known at last."""

    zorder = 5

    def __init__(self, texts: Sequence[Text], lines: Sequence[np.ndarray]) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._texts, self._lines = texts, lines

    def draw(self, renderer: RendererBase) -> None:
        axes: Any = self.axes
        taken: list[Bbox] = []
        for text, line in zip(self._texts, self._lines, strict=True):
            text.set_visible(True)
            half = text.get_window_extent(renderer).size / 2 + renderer.points_to_pixels(0.5)
            anchors = axes.transData.transform(line[np.linspace(0, len(line) - 1, 5).astype(int)])
            reaches = np.multiply.outer([1.15, 3.3], half)[:, np.newaxis, np.newaxis]
            for spot in (anchors[:, np.newaxis] + reaches * _DIRECTIONS).reshape(-1, 2):
                box = Bbox([spot - half, spot + half])
                if axes.bbox.count_contains(box.get_points()) == 2 and not box.count_overlaps(
                    taken
                ):
                    text.set_position(axes.transData.inverted().transform(spot))
                    taken.append(box)
                    break
            else:
                text.set_visible(False)
