"""The style that all figures share, and saving them as PDF, SVG or PNG."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.files import staged
from morse_atlas.figures.fonts import fonts_for
from morse_atlas.figures.settings import FigureSettings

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
_SAVING: dict[str, dict] = {
    ".pdf": {"metadata": {"CreationDate": None}},
    ".svg": {"metadata": {"Date": None}},
    ".png": {"pil_kwargs": {"compress_level": 3}},
}
_MOST_PIXELS = 2**28

Arguments = ParamSpec("Arguments")


def styled(make: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Decorate a function that returns a figure. Its text shows as written, in any script."""

    @wraps(make)
    def made(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with rc_context(_STYLE):
            figure = make(*arguments, **options)
            for text in figure.findobj(Text):
                text.set_fontfamily([font.name for font in fonts_for(text.get_text())])
        return figure

    return made


def check_figure_path(path: str | os.PathLike) -> Path:
    """Refuse a name that gives no known format, before anything is drawn."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in FORMATS:
        raise AtlasError(f"{path.name or 'The file name'} must end in .pdf, .svg or .png.")
    return path


@rc_context(_STYLE)
def save_figure(
    figure: Figure, path: str | os.PathLike, settings: FigureSettings | None = None
) -> Path:
    """Write a figure in the format of its suffix; without settings, at its own size and dpi."""
    path, dpi = check_figure_path(path), settings.dpi if settings else figure.dpi
    if settings:
        figure.set_size_inches(settings.inches(tuple(figure.get_size_inches())))
    if np.prod(figure.get_size_inches() * dpi) > _MOST_PIXELS:
        raise AtlasError(f"The figure is over {_MOST_PIXELS:,} pixels. Lower its size or its dpi.")
    with staged(path.parent) as scratch:
        figure.savefig(scratch / path.name, dpi=dpi, **_SAVING[path.suffix.lower()])
    return path


@rc_context(_STYLE)
def pixels_of(figure: Figure, width: int, height: int) -> np.ndarray:
    """A figure at its own dpi, resized to (height, width, rgb) bytes, with row 0 at the top."""
    # A little more, since the canvas rounds its size down.
    figure.set_size_inches((width + 1e-3) / figure.dpi, (height + 1e-3) / figure.dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]
