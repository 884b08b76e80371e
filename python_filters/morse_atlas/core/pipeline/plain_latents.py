"""The latents of some fields under the default settings, for steps that come before the arcs."""

import numpy as np

from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.parameters import Auto
from morse_atlas.core.reporting import muted


def plain_latents(fields: Collection, mask_value: float | Auto) -> np.ndarray:
    """Return the vectors in which a time analysis of these fields would look for a period."""
    from morse_atlas.core.arcs.images import rasterize
    from morse_atlas.core.arcs.settings import ArcSettings
    from morse_atlas.core.models.settings import EncoderSettings
    from morse_atlas.core.pipeline.steps import encode_arcs

    with muted():
        arcs = rasterize(fields, ArcSettings(mask_value=mask_value))
        return encode_arcs(arcs, EncoderSettings(), with_errors=False).vectors
