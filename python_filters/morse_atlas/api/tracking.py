"""`track_features`."""

from dataclasses import replace
from typing import Any

from morse_atlas.analyses.tracks import TRACKS
from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.parameters import takes
from morse_atlas.core.reporting import recorded
from morse_atlas.readers import fields as reading


@takes(*reading.SETTINGS, *TRACKS.settings)
def track_features(fields: Any, **options: Any) -> Tracks:
    """Follow the maxima and minima of each series through time.

    >>> import numpy as np, morse_atlas as ma
    >>> t, y, x = np.ogrid[:10, :30, :60]
    >>> blob = np.exp(-((x - 10 - 2.5 * t) ** 2 + (y - 15) ** 2) / 30)
    >>> ma.track_features(blob, slices_are_time=True).features["MeanSpeed"].round(1).tolist()
    [2.5]

    fields: what `embed` takes. The members of a plain array are steps only with `slices_are_time`.
    """
    with recorded() as messages:
        found: Tracks = TRACKS.run(reading.collection_of(fields, options), options)
    return replace(found, messages=messages)
