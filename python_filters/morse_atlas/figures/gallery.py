"""A captioned sheet of members: the field with its arcs, the arc image, the reconstruction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from morse_atlas.core.arcs.grid import draw_fields
from morse_atlas.core.tables import Columns
from morse_atlas.figures.settings import GALLERY_HEIGHT, GALLERY_WIDTH
from morse_atlas.figures.thumbnails import INK, PAPER

_WIDTH, _HEIGHT = GALLERY_WIDTH // 2, GALLERY_HEIGHT // 2
_MARGIN, _HEADER, _CAPTION, _GAP = 16, 76, 24, 4
_GREY, _ARC = (110, 110, 110), (255, 130, 20)
_UNCAPTIONED = (
    *("MemberId", "X", "Y", "Z", "Field", "Crop", "Base", "File", "Period", "Phase"),
    *("ReconstructionError", "Typical"),
)


@dataclass(frozen=True)
class Exhibit:
    """threshold: if known, the arcs are drawn over the field at the sheet's own resolution."""

    caption: str
    image: np.ndarray
    field: np.ndarray | None = None
    reconstruction: np.ndarray | None = None
    threshold: float | None = None
    arcs: str = "descending"


def caption(columns: Columns, row: int) -> str:
    parts = [f"#{columns['MemberId'][row]}"]
    for name, column in columns.items():
        if name not in _UNCAPTIONED and column.ndim == 1 and np.any(column != column[0]):
            value = column[row].item()
            number = f"{value:.4g}" if isinstance(value, float) else value
            parts.append(" ".join(value.split()) if isinstance(value, str) else f"{name} {number}")
    return " · ".join(filter(None, parts))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(
        str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")), size
    )


def _fitted(text: str, size: int, width: int) -> str:
    """Whole parts are dropped from the end, then letters."""
    while _font(size).getlength(text) > width:
        text = text.rpartition(" · ")[0] if text.count(" · ") > 1 else text[:-2][:120] + "…"
    return text


def _resized(values: np.ndarray, size: tuple[int, int], smooth: bool = False) -> np.ndarray:
    method = Image.Resampling.BILINEAR if smooth else Image.Resampling.BOX
    return np.asarray(Image.fromarray(values.astype(np.float32)).resize(size, method))


def _inked(coverage: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return PAPER + _resized(coverage, size)[..., np.newaxis] * np.subtract(INK, PAPER)


def _field_with_arcs(field: np.ndarray, exhibit: Exhibit, size: tuple[int, int]) -> np.ndarray:
    values = np.where(np.isfinite(field), field, np.nan).astype(np.float64)
    known = values[np.isfinite(values)]
    low, high = (
        np.quantile(known[:: known.size // 10_000 + 1], [0.005, 0.995]) if known.size else (0, 1)
    )
    shade = _resized(np.clip((values - low) / (high - low or 1), 0, 1), size, smooth=True)
    picture = 255 * matplotlib.colormaps["bone"](0.1 + 0.8 * shade)[..., :3]
    picture[np.isnan(shade)] = (235, 225, 200)
    if exhibit.threshold is None:
        arcs = _resized(exhibit.image, size)
    else:
        fine = 2 * size[1], 2 * size[0]
        drawn, _ = draw_fields(
            field[np.newaxis], np.array([float(exhibit.threshold)]), fine, exhibit.arcs
        )
        arcs = np.minimum(1.8 * _resized(drawn[0, 0], size), 1)
    return picture + arcs[..., np.newaxis] * (_ARC - picture)


def _panels(exhibit: Exhibit, size: tuple[int, int]) -> list[np.ndarray]:
    panels = [] if exhibit.field is None else [_field_with_arcs(exhibit.field, exhibit, size)]
    panels.append(_inked(exhibit.image, size))
    return panels + (
        [] if exhibit.reconstruction is None else [_inked(exhibit.reconstruction, size)]
    )


def _arrangement(count: int, panels: int, aspect: float) -> tuple[int, tuple[int, int]]:
    """How many members side by side give the largest panels, and their size."""

    def width_with(across: int) -> float:
        by_width = ((_WIDTH - _MARGIN) / across - _MARGIN + _GAP) / panels - _GAP
        by_height = (_HEIGHT - _HEADER) / math.ceil(count / across) - _CAPTION - 2 * _GAP
        return min(by_width, by_height * aspect)

    across = max(range(1, count + 1), key=width_with)
    return across, (int(width_with(across)), max(int(width_with(across) / aspect), 1))


def gallery(heading: str, exhibits: Sequence[Exhibit]) -> np.ndarray:
    """The sheet as (y, x, rgb), with row 0 at the bottom."""
    sheet = Image.new("RGB", (_WIDTH, _HEIGHT), PAPER)
    pen, first = ImageDraw.Draw(sheet), exhibits[0] if exhibits else None
    pen.text((_MARGIN, 14), heading, INK, _font(22))
    if first:
        present = {
            "field with arcs": first.field,
            "arc image": first.image,
            "reconstruction": first.reconstruction,
        }
        names = [name for name, part in present.items() if part is not None]
        pen.text((_MARGIN, 46), "Left to right: " + ", ".join(names), _GREY, _font(15))
        rows, columns = (first.image if first.field is None else first.field).shape
        across, (width, height) = _arrangement(
            len(exhibits), len(names), np.clip(columns / rows, 1 / 8, 8)
        )
        span = len(names) * (width + _GAP) - _GAP
        for number, exhibit in enumerate(exhibits):
            left = _MARGIN + number % across * (span + _MARGIN)
            top = _HEADER + number // across * (height + _CAPTION + 2 * _GAP) + _CAPTION
            pen.text((left, top - 20), _fitted(exhibit.caption, 14, span), INK, _font(14))
            for k, panel in enumerate(_panels(exhibit, (width, height))):
                x = left + k * (width + _GAP)
                sheet.paste(Image.fromarray(panel[::-1].clip(0, 255).astype(np.uint8)), (x, top))
                pen.rectangle((x - 1, top - 1, x + width, top + height), outline=(190, 190, 190))
    # ParaView shows the nearest pixel, which garbles text unless there are pixels to spare.
    return np.asarray(sheet.resize((GALLERY_WIDTH, GALLERY_HEIGHT), Image.Resampling.BICUBIC))[::-1]
