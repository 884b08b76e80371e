"""A captioned sheet of members: the field with its arcs, the arc image, the reconstruction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.layout_engine import LayoutEngine
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox, BboxTransformTo, TransformedBbox

from morse_atlas.core.names import shortened
from morse_atlas.core.parameters import AUTO
from morse_atlas.figures.portraits import EITHER, HIGHEST, LOWEST, PAPER, RIDGE, VALLEY, Portrait
from morse_atlas.figures.projections import PROJECTION
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import styled, wrapped

SEPARATOR = " · "

# In inches.
_MARGIN, _GAP, _LINE, _KEY_WIDTH = 0.1, 0.04, 0.2, 0.45
INK_NAMES: dict[tuple, str] = {VALLEY: "Valleys", RIDGE: "Ridges", EITHER: "Valleys and ridges"}
_PIXELS_ON_SHEET = 2**20  # Of all the members' fields together.


@dataclass(frozen=True)
class _Arrangement:
    """So many members lie `across`. If `stacked`, each one's panels lie below each other."""

    across: int
    stacked: bool
    width: float
    height: float


@styled
def gallery_figure(
    heading: str,
    captions: Sequence[str],
    portraits: Sequence[Portrait],
    *,
    size: FigureSettings = USUAL_SIZE,
) -> Figure:
    """The members are arranged anew for whatever size the figure is given."""
    width = size.width_or(8 if size.height == AUTO else size.height * 8 / 9)
    # In a narrow figure, members go below each other, so it keeps some of its height.
    figure = Figure(
        (
            width,
            (9 / 8 * width if width >= 8 else 5 + width / 2)
            if size.height == AUTO
            else size.height,
        ),
        dpi=150,
    )
    figure.add_axes((0, 0, 1, 1), visible=False)  # Or Matplotlib would not lay it out.
    figure.set_layout_engine(_Sheet(figure, size.title_or(heading), captions, portraits))
    return figure


def _pictures(portrait: Portrait, side: int) -> dict[str, np.ndarray]:
    pictures = {} if portrait.field is None else {"field with arcs": portrait.over_field(side)}
    pictures["arc image"] = portrait.on_paper(portrait.image)
    if portrait.reconstruction is not None:
        pictures["reconstruction"] = portrait.on_paper(portrait.reconstruction)
    return pictures


def _arrangement(count: int, panels: int, aspect: float, room: tuple[float, float]) -> _Arrangement:
    """Find the largest panels. Stacking must gain more, as it narrows the captions."""

    def arranged(across: int, stacked: bool) -> _Arrangement:
        wide, high = (1, panels) if stacked else (panels, 1)
        width = ((room[0] + _MARGIN) / across - _MARGIN + _GAP) / wide - _GAP
        height = (room[1] / math.ceil(count / across) - _LINE) / high - _GAP
        width = max(min(width, height * aspect), 0.01)
        return _Arrangement(across, stacked, width, width / aspect)

    choices = [arranged(*choice) for choice in product(range(1, count + 1), (False, True))]
    return max(choices, key=lambda choice: choice.width * (0.8 if choice.stacked else 1))


class _Panel:
    """A framed picture at a place that is given in inches."""

    def __init__(self, figure: Figure, picture: np.ndarray) -> None:
        self._box = Bbox.unit()
        on_figure = TransformedBbox(self._box, figure.dpi_scale_trans)
        image = figure.add_artist(BboxImage(on_figure, origin="lower"))
        image.set_data(np.rint(255 * picture).astype(np.uint8))
        self.transform = BboxTransformTo(on_figure)
        frame = Rectangle((0, 0), 1, 1, fill=False, color="0.7", lw=0.6, transform=self.transform)
        figure.add_artist(frame)

    def place(self, left: float, top: float, width: float, height: float) -> None:
        self._box.set_points(np.array([[left, top - height], [left + width, top]]))


class _Label:
    """A line of text that is shortened to its room: by whole parts, then in its middle."""

    def __init__(self, figure: Figure, words: str, size: float, colour: str = "0.14") -> None:
        self._words = " ".join(words.split())[:300]
        self._text: Text = figure.text(0, 0, self._words, size=size, color=colour)
        self._text.set_transform(figure.dpi_scale_trans)

    def place(self, left: float, top: float, room: float) -> float:
        """Return where it ends."""
        words = whole = self._words
        while (width := self._width_of(words)) > room and len(words) > 2:
            if words.count(SEPARATOR) > 1:
                words = whole = words.rpartition(SEPARATOR)[0]
            else:
                (words,) = shortened([whole], max(int(len(words) * room / width) - 1, 2))
        self._text.set(text=words, position=(left, top - 0.75 * _LINE))
        return left + width

    def _width_of(self, words: str) -> float:
        font = self._text.get_fontproperties()
        return 1.03 * text_to_path.get_text_width_height_descent(words, font, False)[0] / 72


class _Sheet(LayoutEngine):
    _adjust_compatible = _colorbar_gridspec = False

    def __init__(
        self, figure: Figure, heading: str, captions: Sequence[str], portraits: Sequence[Portrait]
    ) -> None:
        super().__init__()
        side = min(math.isqrt(_PIXELS_ON_SHEET // max(len(portraits), 1)), 640)
        pictures = [_pictures(portrait, side) for portrait in portraits]
        self._heading = _Label(figure, heading, 13)
        self._order = _Label(
            figure, ", ".join(pictures[0] if pictures else "").capitalize(), 9, "0.4"
        )
        self._keys = [
            (_Label(figure, before, 9, "0.4"), _Panel(figure, bar), _Label(figure, after, 9, "0.4"))
            for before, bar, after in (_keys(portraits[0]) if portraits else ())
        ]
        self._views = portraits[0].views if portraits else ()
        note = wrapped(PROJECTION, figure.get_figwidth()).splitlines() if self._views else []
        self._notes = [_Label(figure, line, 9, "0.4") for line in note]
        self._titles = [
            [_Label(figure, line, 8, "0.4") for line in (v.title, f"{v.across[0]} → {v.up[0]} ↑")]
            for v in self._views
        ]
        self._captions = [_Label(figure, caption, 9) for caption in captions]
        self._panels = [[_Panel(figure, part) for part in own.values()] for own in pictures]
        self._aspects = [portrait.shown_aspect for portrait in portraits]

    def execute(self, figure: Figure) -> None:
        width, top = figure.get_size_inches() - _MARGIN
        self._heading.place(_MARGIN, top, width - _MARGIN)
        self._order.place(_MARGIN, top - 1.2 * _LINE, width - _MARGIN)
        top = self._place_keys(top - 2.1 * _LINE, width)
        for note in self._notes:
            note.place(_MARGIN, top, width - _MARGIN)
            top -= _LINE
        top -= 1.5 * _LINE * bool(self._views)
        if self._panels:
            self._place_members(top, (width - _MARGIN, top - _MARGIN / 2))

    def _place_keys(self, top: float, right: float) -> float:
        left = _MARGIN
        for before, bar, after in self._keys:
            if left > _MARGIN and after.place(before.place(left, top, 9), top, 9) > right - 0.6:
                left, top = _MARGIN, top - _LINE
            left = before.place(left, top, right) + _GAP
            bar.place(left, top - 0.25 * _LINE, _KEY_WIDTH, _LINE / 2)
            left = after.place(left + _KEY_WIDTH + _GAP, top, right) + 2 * _MARGIN
        return top - 1.2 * _LINE

    def _place_members(self, top: float, room: tuple[float, float]) -> None:
        count, panels = len(self._panels), len(self._panels[0])
        best = _arrangement(count, panels, float(np.median(self._aspects)), room)
        step_x, step_y = (0, best.height + _GAP) if best.stacked else (best.width + _GAP, 0)
        pitch_x = (room[0] + _MARGIN) / best.across
        pitch_y = _LINE + best.height + _GAP + (panels - 1) * step_y
        pitch_y = min(room[1] / math.ceil(count / best.across), pitch_y + _LINE)
        for view, lines in zip(self._views, self._titles, strict=True):
            for line, above in zip(lines, (1.5, 0.8), strict=True):  # Over the first member.
                left = _MARGIN + view.left * best.width
                line.place(left, top + above * _LINE, view.width * best.width)
        for number, aspect in enumerate(self._aspects):
            row, column = divmod(number, best.across)
            left, upper = _MARGIN + column * pitch_x, top - row * pitch_y
            self._captions[number].place(left, upper, pitch_x - _MARGIN)
            width = min(best.width, best.height * aspect)
            for k, panel in enumerate(self._panels[number]):
                panel.place(left + k * step_x, upper - _LINE - k * step_y, width, width / aspect)


def _keys(portrait: Portrait) -> list[tuple[str, np.ndarray, str]]:
    """Return each colour bar, between the texts at its ends."""

    def bar(low: tuple[float, ...], high: tuple[float, ...]) -> np.ndarray:
        return np.linspace(low, high, 64)[np.newaxis]

    keys = [
        (f"{INK_NAMES[ink]}: 0", bar(PAPER, ink), "1")
        if portrait.image.ndim == 3
        else (INK_NAMES[ink], bar(ink, ink), "")
        for ink in portrait.inks
    ]
    return keys + [("Field: low", bar(LOWEST, HIGHEST), "high")] * (portrait.field is not None)
