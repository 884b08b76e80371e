"""Pictures of one member: its valleys and ridges in two colours, alone or over its field.

Pictures are (y, x, rgb) floats from 0 to 1, with row 0 at the bottom.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from morse_atlas.figures.projections import View

VALLEY, RIDGE, EITHER = (0.0, 0.36, 0.85), (0.9, 0.25, 0.0), (0.45, 0.1, 0.55)
LOWEST, HIGHEST, HOLE = (0.45, 0.45, 0.45), (0.98, 0.98, 0.98), (0.92, 0.88, 0.76)
# Valleys and ridges as bytes, for ParaView's fields, whose lows are dark.
ON_FIELD = np.array([(110, 205, 255), (230, 64, 0)], np.uint8)
PAPER = (1.0, 1.0, 1.0)

_BINARY_INKS = {"descending": VALLEY, "ascending": RIDGE, "both": EITHER}
_MAX_ASPECT = 16


@dataclass(frozen=True)
class Portrait:
    """What is drawn of one member.

    image, reconstruction: (y, x) if binary, else (2, y, x) probabilities.
    field: sampled evenly over the same domain as the image.
    aspect: the domain's width over its height; by default that of the image.
    family: which arcs a binary image holds.
    views: for a volume, the three views that lie side by side in the pictures.
    """

    image: np.ndarray
    field: np.ndarray | None = None
    aspect: float | None = None
    family: str = "descending"
    reconstruction: np.ndarray | None = None
    views: tuple[View, ...] = ()

    @property
    def shown_aspect(self) -> float:
        """A domain much longer than this would be a line."""
        aspect = self.aspect or self.image.shape[-1] / self.image.shape[-2]
        return float(np.clip(aspect, 1 / _MAX_ASPECT, _MAX_ASPECT))

    @property
    def inks(self) -> list[tuple[float, ...]]:
        return [VALLEY, RIDGE] if self.image.ndim == 3 else [_BINARY_INKS[self.family]]

    def on_paper(self, image: np.ndarray) -> np.ndarray:
        """Draw the arc image, or its reconstruction, pixel for pixel."""
        return self._with_arcs(np.ones((*image.shape[-2:], 3), np.float32), image)

    def field_picture(self, side: int) -> np.ndarray:
        """Draw the field, or blank paper, in the domain's shape and about `side`² pixels."""
        size = tuple(max(round(side * self.shown_aspect**power), 1) for power in (0.5, -0.5))
        if self.field is None:
            return np.ones((*size[::-1], 3), np.float32)
        shades = _shades(self.field)
        known = _resized(np.isfinite(shades), size)
        shade = _resized(np.nan_to_num(shades), size) / np.maximum(known, 1e-6)
        picture = np.array(LOWEST) + shade[..., np.newaxis] * np.subtract(HIGHEST, LOWEST)
        picture[known < 0.5] = HOLE
        return picture.astype(np.float32)

    def over_field(self, side: int, strength: float = 1) -> np.ndarray:
        """Draw the arcs over the field, which is paler at a strength below 1."""
        picture = 1 - strength * (1 - self.field_picture(side))
        layers = self.image.reshape(-1, *self.image.shape[-2:])
        cover = np.stack([_resized(layer, picture.shape[1::-1]) for layer in layers])
        # Interpolation thins a line of one pixel, which this gives back its colour.
        return self._with_arcs(picture, np.minimum(1.4 * cover, 1))

    def _with_arcs(self, picture: np.ndarray, image: np.ndarray) -> np.ndarray:
        cover = image.reshape(-1, *image.shape[-2:], 1).astype(np.float32)
        total = cover.sum(axis=0)
        ink = sum(part * ink for part, ink in zip(cover, np.array(self.inks, "f4"), strict=True))
        mixed = picture + np.minimum(total, 1) * (ink / np.maximum(total, 1e-6) - picture)
        return mixed.clip(0, 1)


def _resized(values: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    picture = Image.fromarray(np.ascontiguousarray(values, np.float32))
    return np.asarray(picture.resize((size[0], size[1]), Image.Resampling.BILINEAR))


def _shades(field: np.ndarray) -> np.ndarray:
    """Scale from 0 to 1 between quantiles, so that a few stray values do not set the scale."""
    step = max(min(field.shape) // 1024, 1)
    values = field[::step, ::step].astype(np.float64)
    values[~np.isfinite(values)] = np.nan
    known = values[np.isfinite(values)]
    sample = known[:: known.size // 10_000 | 1]
    low, high = np.quantile(sample, [0.005, 0.995]) if known.size else (0, 1)
    return np.clip((values - low) / (high - low), 0, 1) if high > low else values * 0 + 0.5
