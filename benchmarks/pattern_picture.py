"""Draws docs/images/patterns.png: six kinds of Gray-Scott pattern, and three models' maps."""

from pathlib import Path

from matplotlib.figure import Figure

import morse_atlas as ma
from benchmarks.pattern_symmetry import gray_scott_kinds
from morse_atlas.core.generators.gray_scott import KINDS
from morse_atlas.core.reporting import muted

PICTURE = Path(__file__).parents[1] / "docs/images/patterns.png"
COLOURS = dict(
    zip(KINDS, ("#56b4e9", "#d55e00", "#cc79a7", "#009e73", "#e69f00", "#0072b2"), strict=True)
)


def main() -> None:
    members, figure = gray_scott_kinds(240), Figure((9, 5.1), dpi=100, layout="constrained")
    above, below = figure.subfigures(2, height_ratios=(1, 1.8))
    bare: dict[str, list[float]] = {"xticks": [], "yticks": []}
    for axes, field, kind in zip(
        above.subplots(1, 6, subplot_kw=bare), members.fields, KINDS, strict=False
    ):
        axes.imshow(field, cmap="gray", origin="lower")
        axes.set_title(kind, color=COLOURS[kind], weight="bold")
    for axes, model in zip(
        below.subplots(1, 3, subplot_kw=bare), ("fields", "default", "pattern"), strict=True
    ):
        with muted():
            positions = ma.embed(members.fields, model=model).positions
        axes.scatter(*positions.T, s=14, c=[COLOURS[kind] for kind in members.labels])
        axes.set_title(f'model="{model}"', family="monospace")
    figure.savefig(PICTURE)
