"""The style that all figures share, and saving them as PDF, SVG or PNG."""

import os
import textwrap
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, cast

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.files import staged
from morse_atlas.core.parameters import AUTO
from morse_atlas.figures.fonts import fonts_for
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings

FORMATS = (".pdf", ".svg", ".png")

_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 10,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals refuse Matplotlib's default, Type 3.
    "svg.hashsalt": "morse-atlas",  # With no date either, equal figures give equal files.
}
_SAVING: dict[str, dict[str, Any]] = {
    ".pdf": {"metadata": {"CreationDate": None}},
    ".svg": {"metadata": {"Date": None}},
    ".png": {"pil_kwargs": {"compress_level": 3}},
}
_MAX_PIXELS = 2**28
_LETTER_WIDTH = 0.6  # Of the font size; a little over the mean.

Arguments = ParamSpec("Arguments")


def styled(make: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Decorate a function that returns a figure. Its text shows as written, in any script.

    The function takes the keyword `size`, and lays its panels out for that width.
    """

    @wraps(make)
    def made(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        size = cast(FigureSettings, options.get("size", USUAL_SIZE))
        with rc_context(_STYLE | {"font.size": (points := font_size(size))}):
            figure = make(*arguments, **options)
            for axes in figure.axes:  # Ticks are made when it is drawn, outside this style.
                axes.tick_params(labelsize=0.9 * points)
            for text in figure.findobj(Text):
                text.set_fontfamily([font.name for font in fonts_for(text.get_text())])
        return figure

    return made


def font_size(size: FigureSettings) -> float:
    """Return the font size in points, which is smaller in a journal's column."""
    return float(np.clip(size.width_or(np.inf) + 3.5, 7, 10))


def wrapped(text: str, inches: float) -> str:
    """Break a text into lines of about this width, in the current style."""
    return textwrap.fill(text, max(int(inches * 72 / (_LETTER_WIDTH * rcParams["font.size"])), 8))


def new_figure(size: FigureSettings, width: float, height: float, title: str) -> Figure:
    """Make a figure for panels of this size in inches. The title gets room of its own."""
    title = wrapped(size.title_or(title), width - 0.2)
    height += len(title.splitlines()) * 1.3 * rcParams["font.size"] / 72
    scale = size.height / height if size.width == AUTO != size.height else 1
    inches = scale * width, height if size.height == AUTO else size.height
    figure = Figure(inches, dpi=150, layout="constrained")
    if title:
        figure.suptitle(title, size="medium")
    return figure


def add_legend(
    figure: Figure,
    size: FigureSettings,
    keys: Sequence[Artist],
    names: Sequence[str],
    title: str = "",
) -> None:
    """Add a legend below the panels, in as many columns as fit. The figure grows by its height."""
    points, width = 0.9 * rcParams["font.size"], figure.get_figwidth()
    column = (_LETTER_WIDTH * max(map(len, names)) + 3.2) * points / 72
    across = min(max(int((width - 0.2) / column), 1), len(names))
    style = {"fontsize": points, "handlelength": 1.4, "handletextpad": 0.4, "columnspacing": 1.2}
    legend = figure.legend(
        keys, [" "] * len(names), title=title, loc="lower center", ncols=across, **style
    )
    # Set afterwards, since Matplotlib leaves out a label that starts with an underscore.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
    room = (-(-len(names) // across) + bool(title) + 0.8) * 1.52 * points / 72
    if size.height == AUTO:
        figure.set_figheight(figure.get_figheight() + room)
    share = min(room / figure.get_figheight(), 0.7)
    figure.set_layout_engine("constrained", rect=(0, share, 1, 1 - share))


def check_figure_path(path: str | os.PathLike[str]) -> Path:
    """Refuse a name that gives no known format, before anything is drawn."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in FORMATS:
        raise AtlasError(f"{path.name or 'The file name'} must end in .pdf, .svg or .png.")
    return path


@rc_context(_STYLE)  # type: ignore[untyped-decorator]
def save_figure(
    figure: Figure, path: str | os.PathLike[str], settings: FigureSettings | None = None
) -> Path:
    """Write a figure in the format of its suffix; without settings, at its own dpi."""
    path, dpi = check_figure_path(path), settings.dpi if settings else figure.dpi
    if np.prod(figure.get_size_inches() * dpi) > _MAX_PIXELS:
        raise AtlasError(f"The figure is over {_MAX_PIXELS:,} pixels. Lower its size or its dpi.")
    with staged(path.parent) as scratch:
        figure.savefig(scratch / path.name, dpi=dpi, **_SAVING[path.suffix.lower()])
    return path


@rc_context(_STYLE)  # type: ignore[untyped-decorator]
def pixels_of(figure: Figure, width: int, height: int) -> np.ndarray:
    """Draw a figure at its own dpi as (height, width, rgb) bytes, with row 0 at the top."""
    # A little more, since the canvas rounds its size down.
    figure.set_size_inches((width + 1e-3) / figure.dpi, (height + 1e-3) / figure.dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]
