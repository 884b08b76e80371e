"""New members, placed into a map that does not move."""

from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.projection import checked_latents
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.vectors.axes import pca
from morse_atlas.core.vectors.neighbours import nearest, standardized

_NEIGHBOURS = 5
_MEDIAN_STEPS = 20


def place(new_latents: Any, latents: Any, positions: Any, method: str = "tsne") -> np.ndarray:
    """Positions for new members in the map that `project(latents, method=method)` gave.

    PCA applies its axes to them. Otherwise each goes to the weighted median of its nearest
    members, which, unlike their mean, does not fall between clusters.

    >>> import morse_atlas as ma
    >>> ma.place([[0, 1]], latents=[[0, 1], [5, 5]], positions=[[2, 3], [9, 9]]).round(3).tolist()
    [[2.0, 3.0]]
    """
    new_latents, latents, positions = map(checked_latents, (new_latents, latents, positions))
    if new_latents.shape[1] != latents.shape[1] or len(latents) != len(positions):
        raise AtlasError(
            f"New latents {new_latents.shape} do not fit a map of latents {latents.shape} and"
            f" positions {positions.shape}. Encode both with one model."
        )
    if ProjectionSettings(method=method).method == "pca":  # type: ignore[arg-type]
        return pca(new_latents, latents, positions.shape[1])
    _, rows = nearest(standardized(new_latents, latents), standardized(latents), _NEIGHBOURS)
    gaps = np.column_stack([np.linalg.norm(latents[near] - new_latents, axis=1) for near in rows.T])
    closest = gaps.min(axis=1, keepdims=True)
    weights = np.divide(closest, gaps, out=np.ones(gaps.shape), where=gaps > 0) ** 4
    around, pull = positions[rows], weights
    tiny = 1e-9 * (np.ptp(positions) or 1.0)
    for _ in range(_MEDIAN_STEPS):
        placed = np.einsum("nk,nkd->nd", pull, around) / pull.sum(axis=1, keepdims=True)
        pull = weights / (np.linalg.norm(around - placed[:, np.newaxis], axis=2) + tiny)
    return placed
