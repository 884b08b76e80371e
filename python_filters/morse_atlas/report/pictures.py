"""The members' fields and arcs as sheets of tiles, which the page cuts up again.

A sheet is a column of equal tiles, so that they share one file's overhead.
"""

import base64
import io
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from PIL import Image

from morse_atlas.core.reporting import log, muted, progress
from morse_atlas.core.threads import threaded_map
from morse_atlas.figures.domains import limits
from morse_atlas.figures.gallery import INK_NAMES
from morse_atlas.figures.looks import field_colours
from morse_atlas.figures.members import Members
from morse_atlas.figures.portraits import PAPER, Portrait
from morse_atlas.figures.thumbnails import spaced_rows
from morse_atlas.report.table import css_colour

MAX_PICTURED = 10_000

_FIELD_PIXELS = 24_000_000  # Of all tiles together, which sets their size.
_FIELD_SIDES = 48, 640
_SAMPLES_A_SHEET, _MAX_TILES, _MAX_SHEET_HEIGHT = 2**22, 64, 8192
_ARC_LEVELS = 8
_JPEG_BLOCK = 8  # Tiles start on a block, so that none bleeds into the next.
_TRIAL_SHEETS = 6
_MARGIN = 0.95
_SPACED_MEMBERS = 300

# Row k is the colour of shade k, and the last one that of a hole. Beige would pass for high.
_RAMP = np.reshape(field_colours(np.arange(2.0))["RGBPoints"], (-1, 4))[:, 1:]
_SHADES = [np.interp(np.linspace(0, len(_RAMP) - 1, 255), range(len(_RAMP)), c) for c in _RAMP.T]
_FIELD_PALETTE = np.rint(255 * np.vstack([np.transpose(_SHADES), PAPER])).astype(np.uint8)


def data_url(picture: Image.Image, kind: str, **options: Any) -> str:
    picture.save(file := io.BytesIO(), kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


@dataclass(frozen=True)
class _Tiling:
    """The width and height of a tile of arcs and of a field, and the count on a sheet."""

    arcs: tuple[int, int]
    field: tuple[int, int]
    count: int

    @classmethod
    def like(cls, portrait: Portrait, members: int) -> "_Tiling":
        """Fields get fewer pixels as members get more, and never more than they have."""
        side = np.clip(math.sqrt(_FIELD_PIXELS / members), *_FIELD_SIDES)
        height, width = (1, 1) if portrait.field is None else portrait.field.shape
        scale = min(side / math.sqrt(height * width), 1)
        field = max(round(scale * width), 1), max(round(scale * height), 1)
        arcs = portrait.image.shape[-1], portrait.image.shape[-2]
        fitting = (
            _SAMPLES_A_SHEET // max(height * width, portrait.image.size),
            _MAX_SHEET_HEIGHT // max(arcs[1], field[1] + _JPEG_BLOCK),
        )
        return cls(arcs, field, max(min(*fitting, _MAX_TILES), 1))

    @property
    def field_pitch(self) -> int:
        return self.field[1] + -self.field[1] % _JPEG_BLOCK

    def parts(self, rows: np.ndarray) -> list[np.ndarray]:
        """Return the rows of each sheet, in the order in which they are quickest to read."""
        return np.split(np.sort(rows), range(self.count, len(rows), self.count))

    def sheet(self, portraits: list[Portrait]) -> dict[str, Any]:
        """Return both pictures, with each tile's aspect, views and ends of its colour scale."""
        sheet: dict[str, Any] = {"arcs": self._arcs(portraits)}
        sheet["aspects"] = [round(portrait.shown_aspect, 3) for portrait in portraits]
        if portraits[0].views:
            distinct = [*dict.fromkeys(portrait.views for portrait in portraits)]
            sheet["views"] = [[*map(asdict, views)] for views in distinct]
            sheet["viewsOf"] = [distinct.index(portrait.views) for portrait in portraits]
        if fields := [self._shrunk(p.field) for p in portraits if p.field is not None]:
            ends = [limits(field) for field in fields]
            sheet |= {"field": self._fields(fields, ends), "ends": [*map(end_texts, ends)]}
        return sheet

    def _arcs(self, portraits: list[Portrait]) -> str:
        """A pixel is the number of its mix of inks, which packs better than their colours."""
        first = portraits[0]
        levels = (_ARC_LEVELS,) * len(first.inks)
        layers = np.concatenate([self._arc_layers(portrait) for portrait in portraits], axis=1)
        mixes = np.zeros(layers.shape[1:], np.uint8)
        for layer in layers:
            mixes = mixes * _ARC_LEVELS + (layer * (_ARC_LEVELS - 1) + 0.5).astype(np.uint8)
        palette = first.on_paper(np.indices(levels).reshape(len(levels), 1, -1) / (_ARC_LEVELS - 1))
        picture = Image.fromarray(mixes)
        picture.putpalette(np.rint(255 * palette).astype(np.uint8).tobytes())
        return data_url(picture, "png", compress_level=4)

    def _arc_layers(self, portrait: Portrait) -> np.ndarray:
        """Return the arcs as (ink, y, x), with row 0 at the top."""
        layers = portrait.image.reshape(-1, *portrait.image.shape[-2:])
        if layers.shape[:0:-1] != self.arcs:  # A binary image of an uneven grid has been evened.
            layers = np.stack([_resized(layer, self.arcs) for layer in layers])
        return layers[:, ::-1]

    def _shrunk(self, field: np.ndarray) -> np.ndarray:
        return _resized(field, self.field)[::-1]

    def _fields(self, fields: list[np.ndarray], ends: list[tuple[float, float]]) -> str:
        low, high = np.transpose(ends).astype(np.float32).reshape(2, -1, 1, 1)
        with np.errstate(all="ignore"):
            shares = (np.stack(fields) - low) / np.where(high > low, high - low, 1)
        shades = np.where(np.isfinite(shares), 254 * shares.clip(0, 1) + 0.5, 255).astype(np.uint8)
        shades = np.pad(shades, [(0, 0), (0, self.field_pitch - self.field[1]), (0, 0)], "edge")
        picture = Image.fromarray(np.concatenate([*shades]))
        picture.putpalette(_FIELD_PALETTE.tobytes())
        is_small = math.prod(self.field) < 100**2
        return data_url(
            picture.convert("RGB"), "jpeg", quality=75 if is_small else 92, subsampling=0
        )


def _resized(values: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    picture = Image.fromarray(np.ascontiguousarray(values, np.float32))
    return np.asarray(picture.resize(size, Image.Resampling.BOX, reducing_gap=1))


def end_texts(ends: tuple[float, float]) -> list[str]:
    """Write both ends with enough digits to give three of their difference."""
    low, high = map(float, ends)
    ratio = max(abs(low), abs(high)) / (high - low) if high > low else 1
    digits = 3 + max(int(math.log10(ratio)), 0)
    return [f"{float(f'{end:.{digits}g}'):.{max(digits, 7)}g}" for end in (low, high)]


def pictures_of(members: Members, needed: np.ndarray, most_bytes: int) -> dict[str, Any]:
    """Return the sheets and their keys. If not all members fit, those needed come first."""
    rows = _ranked(members.map.positions, needed)
    (first,) = members.portraits(rows[:1])
    if first.field is None:  # They are gone or have changed, and no sheet need try again.
        source = replace(members.map.source, arcs=replace(members.arcs, fields=None))
        members = Members(replace(members.map, columns=members.columns, source=source))
    tiling = _Tiling.like(first, len(rows))
    parts = tiling.parts(rows)
    # A few sheets tell how many members fit. Then all are drawn, and again if they overshoot.
    parts = parts[:: max(len(parts) // _TRIAL_SHEETS, 1)]
    while True:
        sheets, drawn = [*_sheets(members, parts, tiling)], sum(map(len, parts))
        fitting = int(most_bytes / len(str(sheets)) * drawn)
        if fitting < len(rows) > 1:
            rows = rows[: max(int(_MARGIN * fitting), 1)]
        elif drawn == len(rows):
            break
        parts = tiling.parts(rows)
    if first.field is not None and not all("field" in sheet for sheet in sheets):
        log.warning("Some members are shown without their fields, which have changed or are gone.")
    return {
        "count": len(rows),
        "sheets": sheets,
        "arcs": [*tiling.arcs, tiling.arcs[1]],
        "field": [*tiling.field, tiling.field_pitch],
        "ramp": [*map(css_colour, _RAMP)],
        "inks": [(INK_NAMES[ink], css_colour(ink)) for ink in first.inks],
    }


def _ranked(positions: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """Rank the members for a picture. Chance would miss lone points, which people ask about."""
    others = np.random.default_rng(0).permutation(len(positions))[:MAX_PICTURED]
    ranked = dict.fromkeys([*needed, *spaced_rows(positions, _SPACED_MEMBERS), *others])
    return np.array([*ranked][:MAX_PICTURED])


def _sheets(members: Members, parts: list[np.ndarray], tiling: _Tiling) -> Iterator[dict[str, Any]]:
    def portraits(rows: np.ndarray) -> list[Portrait]:
        with muted():
            return members.portraits(rows)

    if (fields := members.arcs.fields) is None or all(stack.threadsafe for stack in fields.stacks):
        sheets = threaded_map(lambda rows: tiling.sheet(portraits(rows)), parts)
    else:
        sheets = threaded_map(tiling.sheet, map(portraits, parts))
    for done, (rows, sheet) in enumerate(zip(parts, sheets, strict=True), 1):
        progress("Drawing members", done, len(parts))
        yield sheet | {"rows": rows.tolist(), "captions": [*map(members.caption, rows)]}
