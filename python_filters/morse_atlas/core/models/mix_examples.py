"""The training mix as examples: both kinds of image, in every automatic size."""

from dataclasses import replace

import numpy as np

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.shapes import WIDE_SHAPES
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.generators.training_mix import THRESHOLD, long_mix, training_mix
from morse_atlas.core.models.examples import Examples
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.threads import one_blas_thread

LONG_SHARE = 0.3
AVERAGED = slice(None, None, 16)


def mix_examples(count: int, seed: int, settings: ArcSettings) -> Examples:
    """`count` generated fields. A threshold keeps to binary images, a resolution to one size."""
    each = int(LONG_SHARE * count) // (len(WIDE_SHAPES) - 1)
    is_sized = (settings.resolution, settings.resolution_y) != (AUTO, 0)
    long_shapes = () if is_sized or each < 2 else WIDE_SHAPES[1:]
    with one_blas_thread():  # Each core already generates a batch of its own.
        if settings.is_binary:
            return Examples.drawn(training_mix(count, seed), settings)
        fields = training_mix(count - each * len(long_shapes), seed)
        square = _of_both_kinds(fields, settings, settings.image_shape)
        long = [_of_both_kinds(long_mix(each, seed, size), settings, size) for size in long_shapes]
    halves = [(wide.pixels[::2], wide.pixels[1::2].swapaxes(2, 3)) for wide in long]
    return replace(square, other_sizes=[half for pair in halves for half in pair])


def _of_both_kinds(fields: Collection, settings: ArcSettings, size: tuple[int, int]) -> Examples:
    """Each field's probability image, and then each one's binary image."""
    rows, columns = size
    settings = replace(settings, resolution=columns, resolution_y=rows)
    soft = Examples.drawn(fields, settings)
    binary = np.zeros_like(soft.pixels)
    binary[:, :1] = Examples.drawn(fields, replace(settings, threshold=THRESHOLD)).pixels
    # A few are averaged down from twice the size, as a network does with a large image.
    doubled = replace(settings, threshold=THRESHOLD, resolution=2 * columns, resolution_y=2 * rows)
    large = Examples.drawn(fields.take(np.arange(len(fields))[AVERAGED]), doubled).pixels
    binary[AVERAGED, 0] = large.reshape(-1, rows, 2, columns, 2).mean(axis=(2, 4))
    pixels, bases = np.concatenate([soft.pixels, binary]), np.tile(fields.columns["Base"], 2)
    return replace(soft, pixels=pixels, columns={"Base": bases})
