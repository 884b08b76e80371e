"""The automatic shape of probability images, which follows the domain's."""

from dataclasses import replace

import numpy as np

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.parameters import AUTO

# Rows and columns. Each has at most 64 blocks of 8 x 8 pixels, which the shipped models rely on.
WIDE_SHAPES = (64, 64), (40, 80), (32, 96), (32, 128), (24, 144), (24, 168), (16, 256)

_SQUARE_UP_TO = 1.7
_MOST_STRETCH = 10  # Samples that are longer than this have axes in unlike units.
_SAMPLED_MEMBERS = 33


def _aspect(collection: Collection, row: int) -> float:
    geometry = collection.geometry(row)
    in_samples = geometry.shape[1] / geometry.shape[0]
    is_plausible = 1 / _MOST_STRETCH <= geometry.aspect / in_samples <= _MOST_STRETCH
    return geometry.aspect if is_plausible else in_samples


def shape_for(aspect: float) -> tuple[int, int]:
    """The rows and columns for a domain that is this many times as wide as high.

    >>> shape_for(1.5), shape_for(8), shape_for(0.5)
    ((64, 64), (24, 168), (80, 40))
    """
    if aspect < 1:
        rows, columns = shape_for(1 / aspect)
        return columns, rows
    if aspect <= _SQUARE_UP_TO:
        return WIDE_SHAPES[0]
    return min(WIDE_SHAPES[1:], key=lambda shape: abs(np.log(aspect * shape[0] / shape[1])))


def with_size(settings: ArcSettings, collection: Collection) -> ArcSettings:
    """With an automatic resolution chosen: for probability images, by the median aspect."""
    if settings.resolution != AUTO:
        return settings
    rows, columns = settings.image_shape
    if not (settings.is_binary or settings.resolution_y):
        sample = np.unique(np.linspace(0, len(collection) - 1, _SAMPLED_MEMBERS).astype(int))
        rows, columns = shape_for(float(np.median([_aspect(collection, row) for row in sample])))
    return replace(settings, resolution=columns, resolution_y=0 if rows == columns else rows)
