"""More members like some picked ones."""

from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.tables import rows_with_ids
from morse_atlas.core.vectors.neighbours import rows_like


def similar_members(latents: Latents, member_ids: Any, count: int = 20) -> np.ndarray:
    """Return the MemberIds of the others that are nearest to any of these, the nearest first."""
    picked, ids = np.ravel(member_ids), latents.columns["MemberId"]
    if not picked.size or picked.dtype.kind not in "iu":
        raise AtlasError("Give the MemberId of one member or of several, as whole numbers.")
    if not isinstance(count, int | np.integer) or count < 1:
        raise AtlasError(f"count must be a whole number of at least 1; got {count!r}.")
    return ids[rows_like(latents.vectors, rows_with_ids(ids, picked), count)]
