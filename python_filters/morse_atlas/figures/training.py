"""What a training run is judged by: its losses, and held-out images beside their redrawing."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from morse_atlas.figures.portraits import Portrait

if TYPE_CHECKING:
    from morse_atlas.core.models.training_run import Review


def plot_losses(path: Path, history: Sequence["Review"], best: "Review", measure: str) -> None:
    figure = Figure((6.5, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for seed in dict.fromkeys(review.seed for review in history):
        _, epochs, _, training, held_out = zip(*(r for r in history if r.seed == seed), strict=True)
        for name, losses, colour in (("training", training, "C0"), ("held out", held_out, "C1")):
            style = {"label": name} if seed == best.seed else {"alpha": 0.25}
            axes.plot(epochs, losses, ".-", color=colour, markersize=3, **style)
    axes.plot(best.epochs, best.held_out, "k*", markersize=10, label=f"kept: {best.held_out:.4f}")
    axes.set(xlabel="Epoch", ylabel=measure, yscale="log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(_FewLabels(minor_thresholds=(2, 0.5)))
    axes.grid(alpha=0.3, which="both")
    axes.legend()
    figure.savefig(path)


class _FewLabels(LogFormatter):
    """Plain decimals at those minor ticks that have room for a label."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:g}" if super().__call__(x, pos) else ""


def plot_reconstructions(
    path: Path, images: np.ndarray, redrawn: np.ndarray, errors: np.ndarray
) -> None:
    """images, redrawn: (member, channel, *space) from 0 to 1. Volumes are seen along y."""
    if images.ndim > 4:
        images, redrawn = images.max(axis=3), redrawn.max(axis=3)
    count, _, height, width = images.shape
    row_height = 1.4 * np.clip(height / width, 0.2, 2)
    figure = Figure((max(1.4 * count, 4), 2 * row_height + 0.7), dpi=110, layout="constrained")
    figure.suptitle("Held-out images, their reconstructions and errors", fontsize=10)
    grid = figure.subplots(2, count, squeeze=False, subplot_kw={"xticks": [], "yticks": []})
    for (above, below), image, again, error in zip(grid.T, images, redrawn, errors, strict=True):
        for axes, pixels in ((above, image), (below, again)):
            axes.imshow(
                Portrait(pixels if len(pixels) == 2 else pixels[0]).on_paper(pixels), origin="lower"
            )
        below.set_xlabel(f"{error:.3f}")
    figure.savefig(path)
