"""Figures as the Python interface returns them."""

import os
from typing import TYPE_CHECKING, Any

from morse_atlas.core.parameters import settings_from
from morse_atlas.figures.settings import FigureSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PathLike = str | os.PathLike


def saved(figure: "Figure", path: PathLike | None, options: dict[str, Any]) -> "Figure":
    """The figure at the size that the options give. With a path, it is saved too."""
    from morse_atlas.figures.style import save_figure

    settings = settings_from(FigureSettings, options)
    figure.set_size_inches(settings.inches(tuple(figure.get_size_inches())))
    if path is not None:
        save_figure(figure, path, settings)
    return figure
