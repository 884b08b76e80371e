"""The training mix as examples: both kinds of image, in every automatic size."""

from dataclasses import replace
from typing import Any

import numpy as np

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.shapes import VOLUME_SHAPES, WIDE_SHAPES, with_size
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.generators.training_mix import THRESHOLD, mix_of_shape, training_mix
from morse_atlas.core.models.examples import Examples
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.reporting import muted
from morse_atlas.core.threads import one_blas_thread

LONG_SHARE = 0.3
AVERAGED = slice(None, None, 16)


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
