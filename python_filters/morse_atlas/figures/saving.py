"""Figures as the Python interface returns them."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from morse_atlas.core.parameters import AUTO, settings_from
from morse_atlas.figures.settings import FigureSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def drawn(
    draw: Callable[..., "Figure"], path: str | os.PathLike[str] | None, options: Mapping[str, Any]
) -> "Figure":
    """Return the figure at the size that the options give. With a path, it is saved too."""
    from morse_atlas.figures.style import save_figure

    size = settings_from(FigureSettings, {**options, "title": options.get("title", AUTO) or "none"})
    figure = draw(size=size)
    if path is not None:
        save_figure(figure, path, size)
    return figure
