"""The baseline: standardized fields in the place of latents."""

from dataclasses import replace

import numpy as np

from morse_atlas.core.arcs.batches import Batch, map_batches
from morse_atlas.core.arcs.probability import working_fields
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.tables import gathered

_ROUND_OFF = 1e-3  # Of the range, which for a constant field is 256 units in the last place.


def standardized_fields(collection: Collection, drawing: ArcSettings) -> np.ndarray:
    """(member, sample): each field on the grid of its arcs, with mean 0 and with 0 in its holes.

    The variance is 1. With a shared scale, the unit is the shared range instead.
    """
    # As for probability images, so that fill values are left out.
    fading = replace(drawing, threshold=AUTO, relative_threshold=AUTO)

    def of_batch(batch: Batch) -> dict[str, np.ndarray]:
        grids = working_fields(batch, fading)[0].reshape(len(batch.fields), -1)
        is_known = np.isfinite(grids)
        counts = np.maximum(is_known.sum(axis=1, keepdims=True), 1)
        vectors = np.where(is_known, grids - np.nansum(grids, axis=1, keepdims=True) / counts, 0)
        if drawing.scale == "member":
            deviations = np.sqrt(np.square(vectors).sum(axis=1, keepdims=True) / counts)
            vectors /= np.where(deviations > _ROUND_OFF, deviations, np.inf)
        return {"vectors": vectors.astype(np.float32)}

    batches = map_batches(collection, fading, of_batch, "Standardizing fields")
    return gathered(batches, len(collection))["vectors"]
