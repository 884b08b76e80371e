"""Probability images: how often an arc passes each pixel when the field is slightly perturbed.

A binary image is not a continuous function of its field, but its mean over small perturbations
is (Bendich, Bubenik and Wagner, "Stabilizing the unstable output of persistent homology
computations"). Each draw also has a threshold of its own, so that features fade in.
"""

import math

import numpy as np

from morse_atlas.core.arcs.batches import Batch
from morse_atlas.core.arcs.draws import (
    draws_for,
    noise_for,
    pixel_numbers,
    working_shape,
)
from morse_atlas.core.arcs.flat_probability import draw_flat_batch
from morse_atlas.core.arcs.resampling import resampled
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.arcs.volume_probability import draw_volume_batch
from morse_atlas.core.fields.ranges import full_ranges

MAX_IMAGE_PIXELS = 2**22  # Of one image. Its noise takes 48 bytes for each.


def working_fields(batch: Batch, settings: ArcSettings) -> tuple[np.ndarray, np.ndarray]:
    """The fields in units of their range, on the grid on which arcs are found, and its holes."""
    axes = [np.array(each, float) for each in zip(*(g.axes for g in batch.geometries), strict=True)]
    grid = working_shape(settings.image_shape), draws_for(settings).smoothing
    return resampled(batch.fields, batch.low, batch.scale, axes, batch.periodic, *grid)


def draw_probabilities(batch: Batch, settings: ArcSettings) -> tuple[np.ndarray, np.ndarray]:
    """Pixels (member, family, *space), and whether each image shows any feature."""
    shape, count = settings.image_shape, len(batch.fields)
    fields, is_hole = working_fields(batch, settings)
    # Rings around the last cell and around holes stay at any threshold, but not on flat ground.
    reliefs, draws = np.nan_to_num(full_ranges(fields)), draws_for(settings)
    pixels = np.empty((count, 2, math.prod(shape)), np.uint8)
    has_features = np.zeros(count, bool)
    draw = draw_flat_batch if len(shape) == 2 else draw_volume_batch
    noise, pixel_of = noise_for(shape), pixel_numbers(fields.shape[1:], shape)
    layers = noise, draws.thresholds, draws.levels
    draw(
        fields,
        reliefs,
        batch.periodic,
        *layers,
        pixel_of,
        settings.boundary_arcs,
        pixels,
        has_features,
    )
    pixels = pixels.reshape(count, 2, *shape)
    if is_hole.any():
        split = [
            n
            for side, fine in zip(shape, fields.shape[1:], strict=True)
            for n in (side, fine // side)
        ]
        pixels *= ~is_hole.reshape(count, 1, *split).all(axis=tuple(range(3, 2 + len(split), 2)))
    return pixels, has_features
