"""Each member's nearest others in latent space, from which the page finds more like a pick.

The latents themselves would be many times as large as these lists.
"""

from typing import Any

import numpy as np

from morse_atlas.core.vectors.neighbours import squared_distances, standardized
from morse_atlas.report.table import packed

MAX_MEMBERS = 20_000  # The time to list their neighbours grows with the square of their number.

_SIMILAR = 20
_MAX_ENTRIES = 320_000


def neighbours_of(latents: np.ndarray) -> dict[str, Any] | None:
    """Return equally long lists of rows and squared distances, with each member in its own."""
    if not 1 < len(latents) <= MAX_MEMBERS:
        return None
    length = min(max(_MAX_ENTRIES // len(latents), _SIMILAR + 1), len(latents))
    scaled, parts = standardized(latents), []
    for _, squares in squared_distances(scaled, scaled):
        # Positive floats sort as their bits do, so these keys sort by distance and then by row.
        keys = squares.view(np.uint32).astype(np.int64) << 16 | np.arange(len(latents))
        keys.partition(length - 1)
        parts.append(np.sort(keys[:, :length]))
    keys = np.concatenate(parts)
    return {
        "count": _SIMILAR,
        "length": length,
        "rows": packed(keys, "u2"),
        "squares": packed(keys >> 16, "u4"),
    }
