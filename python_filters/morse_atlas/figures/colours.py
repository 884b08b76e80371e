"""Which column colours a map, and how. Plots and ParaView's views both follow this."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from morse_atlas.core.tables import Columns, is_text

Colour = tuple[float, ...]

# Okabe and Ito's colours, which stay apart for colour-blind readers, then Paul Tol's muted ones.
_PALETTE = "0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 332288 999933 882255 44aa99 661100 555555"
CATEGORIES = [tuple(part / 255 for part in bytes.fromhex(code)) for code in _PALETTE.split()]
NO_VALUE = (0.7, 0.7, 0.7)

_TELLING = ("Family", "Source", "Crop", "Phase", "Time", "Cells", "Slice", "MemberId")
_BOOKKEEPING = (
    *("Base", "Variant", "File", "Block", "BlockName", "Field", "CropX", "CropY", "NoData"),
    *("ReconstructionError", "Period", "X", "Y", "Z"),
)
_QUANTITIES = ("Phase", "Time", "Cells", "Slice", "MemberId", "Novelty")


@dataclass(frozen=True)
class Colouring:
    """values: the categories, or the two ends of the scale. colours: theirs, or even steps."""

    column: str
    kind: Literal["categorical", "cyclic", "sequential"]
    values: np.ndarray
    colours: list[Colour]


def telling_column(columns: Columns) -> str:
    """The user's own labels if there are any, else what best tells members apart."""
    own = [name for name in columns if name not in _TELLING + _BOOKKEEPING]
    for name in [*own, *_TELLING]:
        if name in columns and columns[name].ndim == 1:
            distinct = len(np.unique(columns[name]))
            is_nominal = is_text(columns[name]) or name == "Crop"
            if distinct > 1 and (distinct <= len(CATEGORIES) or not is_nominal):
                return name
    return "MemberId"


def colouring(columns: Columns, name: str) -> Colouring:
    from matplotlib import colormaps

    column = columns[name]
    values = np.unique(column if is_text(column) else column[np.isfinite(column)])
    is_few = column.dtype.kind in "biu" and len(values) <= len(CATEGORIES)
    if is_text(column) or (is_few and name not in _QUANTITIES):
        colours = [CATEGORIES[k % len(CATEGORIES)] for k in range(len(values))]
        return Colouring(name, "categorical", values, colours)
    steps = np.linspace(0, 1, 33)
    if name == "Phase":
        # A circle of hues at even lightness. The usual cyclic maps pass through white.
        wheel = 0.55 + 0.36 * np.cos(2 * np.pi * (steps[:, np.newaxis] - [0, 1 / 3, 2 / 3]))
        return Colouring(name, "cyclic", np.array([0.0, 1.0]), [*map(tuple, wheel * [1, 0.8, 1])])
    low, high = (values[0], values[-1]) if len(values) else (0, 1)
    colours = [*map(tuple, colormaps["viridis"](0.92 * steps)[:, :3])]
    return Colouring(name, "sequential", np.array([low, high + (high == low)], float), colours)


def point_size(count: int) -> float:
    """In pixels."""
    return float(np.clip(np.round(40 / max(count, 1) ** 0.25), 3, 12))


def method_name(method: str) -> str:
    return "t-SNE" if method == "tsne" else method.upper()
