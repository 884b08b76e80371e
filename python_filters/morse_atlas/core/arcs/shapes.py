"""The automatic shape of arc images, which follows the domain's."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from morse_atlas.core.arcs.settings import PATTERN_RESOLUTION, ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.parameters import AUTO

# Rows and columns. Each has at most 64 blocks of 8 x 8 pixels, which the shipped models rely on.
WIDE_SHAPES = (64, 64), (40, 80), (32, 96), (32, 128), (24, 144), (24, 168), (16, 256)
# Likewise at most 64 blocks of 8 x 8 x 8 voxels, with the sides in any order. The cube is first.
_VOLUME_SIDES = (
    *((32, 32, 32), (24, 32, 40), (24, 24, 48), (16, 40, 40), (16, 32, 64)),
    *((16, 24, 80), (16, 16, 128), (8, 64, 64), (8, 40, 96)),
)
VOLUME_SHAPES = [shape for sides in _VOLUME_SIDES for shape in sorted({*permutations(sides)})]

_SQUARE_UP_TO = 1.7
_MAX_STRETCH = 10  # Samples that are longer than this have axes in unlike units.
_SAMPLED_MEMBERS = 33


def _proportions(collection: Collection, row: int) -> np.ndarray:
    """The logarithms of the domain's sides, in units of its height."""
    geometry = collection.geometry(row)
    steps = np.log(geometry.sides / geometry.shape)
    stretch = steps - steps[-2]
    stretch[np.abs(stretch) > np.log(_MAX_STRETCH)] = 0
    return np.log(geometry.shape) - np.log(geometry.shape[-2]) + stretch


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


def volume_shape_for(sides: np.ndarray) -> tuple[int, ...]:
    """The voxels along z, y and x for a domain of these sides.

    >>> volume_shape_for([1, 1.1, 1]), volume_shape_for([1, 2, 4])
    ((32, 32, 32), (16, 32, 64))
    """
    return min(
        VOLUME_SHAPES, key=lambda shape: round(float(np.log(np.divide(sides, shape)).var()), 9)
    )


def pattern_shape_for(sides: np.ndarray, samples: float) -> tuple[int, ...]:
    """The pixels for a pattern, which is never stretched, in a field of so many samples.

    >>> pattern_shape_for(np.array([2, 3]), 200 * 300), pattern_shape_for(np.ones(2), 1024**2)
    ((128, 192), (320, 320))
    """
    count, side = len(sides), samples ** (1 / len(sides))
    usual = PATTERN_RESOLUTION if count == 2 else VOLUME_SHAPES[0][0]
    mean = np.clip(side / 2, np.clip(2 * side, usual / 2, usual), 2 * usual)
    pixels = mean * np.divide(sides, np.prod(sides) ** (1 / count))
    return tuple(8 * max(round(length / 8), 1) for length in pixels.tolist())


def with_size(settings: ArcSettings, collection: Collection) -> ArcSettings:
    """With an automatic resolution chosen, by the members' median proportions."""
    *depth, rows, columns = settings.image_shape
    are_volumes = collection.dimensions == 3
    if depth and not are_volumes:
        raise AtlasError("resolution_z is for volumes, and these fields are flat. Leave it at 0.")
    is_free = settings.resolution == AUTO and not (settings.resolution_y or depth)
    is_of_patterns = settings.drawn_for == "patterns"
    if is_free and (are_volumes or is_of_patterns or not settings.is_binary):
        sample = np.unique(np.linspace(0, len(collection) - 1, _SAMPLED_MEMBERS).astype(int))
        sides = np.exp(np.median([_proportions(collection, row) for row in sample], axis=0))
        if is_of_patterns:
            shape = pattern_shape_for(sides, np.median(collection.sizes[sample].prod(axis=1)))
        else:
            shape = volume_shape_for(sides) if are_volumes else shape_for(float(sides[1]))
        *depth, rows, columns = shape
    layers = max(depth or [columns * are_volumes])
    return replace(
        settings,
        resolution=columns,
        resolution_y=0 if rows == columns else rows,
        resolution_z=layers,
    )
