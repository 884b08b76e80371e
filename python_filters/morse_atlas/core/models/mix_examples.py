"""The training mix as examples: both kinds of image, in every automatic size."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.shapes import VOLUME_SHAPES, WIDE_SHAPES, with_size
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.generators.training_mix import (
    THRESHOLD,
    TwinStack,
    mix_of_shape,
    training_mix,
)
from morse_atlas.core.models.examples import Examples
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.reporting import muted
from morse_atlas.core.threads import one_blas_thread

LONG_SHARE = 0.3
AVERAGED = slice(None, None, 16)
# By the dimension: the size of a twin's image, and the shares of so many samples along a pixel.
TWIN_SIZES = {2: (128, 128), 3: (32, 32, 32)}
TWIN_FINENESS = {2: {0.5: 0.3, 0.75: 0.15, 1.0: 0.35, 1.5: 0.2}, 3: {1.0: 1.0}}
# The shares of the ways in which twins are drawn.
TWIN_DRAWINGS = {
    ("drawn_for", "patterns"): 0.84,
    ("drawn_for", "places"): 0.06,
    ("relative_threshold", 0.02): 0.05,
    ("relative_threshold", 0.1): 0.05,
}


def mix_examples(count: int, seed: int, settings: ArcSettings) -> Examples:
    """`count` generated fields. A threshold keeps to binary images, a resolution to one size."""
    each = int(LONG_SHARE * count) // (len(WIDE_SHAPES) - 1)
    is_sized = (settings.resolution, settings.resolution_y) != (AUTO, 0)
    long_shapes = () if is_sized or each < 2 else WIDE_SHAPES[1:]
    with one_blas_thread(), muted():  # Each core already generates a batch of its own.
        if settings.is_binary:
            return Examples.drawn(training_mix(count, seed), settings)
        fields = training_mix(count - each * len(long_shapes), seed)
        square = _of_both_kinds(fields, settings, settings.image_shape)
        long = [
            _of_both_kinds(mix_of_shape(each, seed, size), settings, size) for size in long_shapes
        ]
    halves = [(wide.pixels[::2], wide.pixels[1::2].swapaxes(2, 3)) for wide in long]
    return replace(square, other_sizes=[half for pair in halves for half in pair])


def volume_mix_examples(count: int, seed: int, settings: ArcSettings) -> Examples:
    """The same for volumes."""
    each = int(LONG_SHARE * count) // (len(VOLUME_SHAPES) - 1)
    is_sized = settings.resolution != AUTO or settings.resolution_y or settings.resolution_z
    others = VOLUME_SHAPES[1:] if each >= 2 and not (is_sized or settings.is_binary) else []
    with one_blas_thread(), muted():
        cubes = mix_of_shape(count - each * len(others), seed, VOLUME_SHAPES[0])
        if settings.is_binary:
            return Examples.drawn(cubes, settings)
        examples = _of_both_kinds(cubes, settings, with_size(settings, cubes).image_shape)
        long = [_of_both_kinds(mix_of_shape(each, seed, size), settings, size) for size in others]
    return replace(examples, other_sizes=[part.pixels for part in long])


def twin_examples(count: int, seed: int, dimensions: int) -> Examples:
    """`count` kinds of pattern. Each image shows two realizations, one above the other."""
    size = TWIN_SIZES[dimensions]
    pixels = np.zeros((count, 2, 2, *size), np.uint8)
    sized = ArcSettings(resolution=size[0], resolution_z=size[0] * (dimensions - 2))
    parts = [*product(TWIN_FINENESS[dimensions], TWIN_DRAWINGS)]
    odds = [TWIN_FINENESS[dimensions][fine] * TWIN_DRAWINGS[kind] for fine, kind in parts]
    choices = np.random.default_rng(seed).choice(len(parts), count, p=odds)
    with one_blas_thread(), muted():
        for part in np.unique(choices):
            (fineness, changes), rows = parts[part], np.flatnonzero(choices == part)
            shape = tuple(int(fineness * side) for side in size)
            twins = Collection.of([TwinStack(len(rows), shape, (seed, part))])
            drawn = Examples.drawn(twins, replace(sized, **dict([changes]))).pixels
            pixels[rows, : drawn.shape[1]] = drawn.reshape(len(rows), 2, -1, *size).swapaxes(1, 2)
    drawing = {"arcs": sized.arcs, "threshold": AUTO, "drawn_for": "patterns"}
    return Examples(pixels.reshape(count, 2, -1, *size[1:]), {"Base": np.arange(count)}, drawing)


def _of_both_kinds(fields: Collection, settings: ArcSettings, size: tuple[int, ...]) -> Examples:
    """Each field's probability image, and then the binary ones; of volumes, every fourth."""

    def drawn(members: Collection, factor: int, **changes: Any) -> Examples:
        layers, rows, columns = (factor * side for side in (0, *size)[-3:])
        sized = replace(
            settings, resolution=columns, resolution_y=rows, resolution_z=layers, **changes
        )
        return Examples.drawn(members, sized)

    soft, some = drawn(fields, 1), fields.take(np.arange(0, len(fields), 4 ** (len(size) - 2)))
    binary = np.zeros_like(soft.pixels[: len(some)])
    binary[:, :1] = drawn(some, 1, threshold=THRESHOLD).pixels
    # A few are averaged down from twice the size, as a network does with a large image.
    large = drawn(some.take(np.arange(len(some))[AVERAGED]), 2, threshold=THRESHOLD).pixels
    halves = large.reshape(-1, *(n for side in size for n in (side, 2)))
    binary[AVERAGED, 0] = halves.mean(axis=tuple(range(2, halves.ndim, 2)))
    bases = np.concatenate([fields.columns["Base"], some.columns["Base"]])
    return replace(soft, pixels=np.concatenate([soft.pixels, binary]), columns={"Base": bases})
