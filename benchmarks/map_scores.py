"""Three scores of a map of SYNTH, for any way of turning arc images into vectors."""

from typing import Any

import numpy as np
from scipy.special import entr
from sklearn.neighbors import NearestNeighbors

import morse_atlas as ma
from morse_atlas.core.generators.settings import SyntheticSettings
from morse_atlas.core.generators.synthetic import synthetic_fields
from morse_atlas.core.tables import Columns

SYNTH_THRESHOLD = 0.04
SYNTH_SIZE = 256


def synth(count: int, seed: int, threshold: Any = SYNTH_THRESHOLD) -> tuple[np.ndarray, Columns]:
    """SYNTH's arc images, by default as the paper draws them, and its member columns."""
    fields = synthetic_fields(SyntheticSettings(count=count, seed=seed))
    return ma.arc_images(fields, threshold=threshold), fields.columns


def constant_error(images: np.ndarray) -> float:
    """The reconstruction error of the best image of one grey."""
    lit, shares = images.mean(dtype=np.float64), images.astype(np.float32)
    return float(entr(lit) + entr(1 - lit) - (entr(shares) + entr(1 - shares)).mean())


def _nearest_others(points: np.ndarray, count: int) -> np.ndarray:
    return NearestNeighbors(n_neighbors=count).fit(points).kneighbors(return_distance=False)


def family_score(positions: np.ndarray, families: np.ndarray, bases: np.ndarray) -> float:
    """Share of members whose family is the commonest among their 10 nearest, variants left out."""
    _, family = np.unique(families, return_inverse=True)
    variants = np.unique(bases, return_counts=True)[1].max() - 1
    nearest = _nearest_others(positions, 10 + variants)
    votes = (family[row[bases[row] != base][:10]] for row, base in zip(nearest, bases, strict=True))
    return float(np.mean([np.bincount(vote).argmax() for vote in votes] == family))


def variant_score(latents: np.ndarray, bases: np.ndarray) -> float:
    """Share of the members' 4 nearest that are their own variants."""
    return float(np.mean(bases[_nearest_others(latents, 4)] == bases[:, None]))


def shift_score(latents: np.ndarray, shifted: np.ndarray) -> float:
    """Share of the shifted members whose nearest unshifted one is their own field."""
    nearest = NearestNeighbors(n_neighbors=1).fit(latents).kneighbors(shifted)[1][:, 0]
    return float(np.mean(nearest == np.arange(len(latents))))


def shifted_blobs(
    shifts: list[int], seed: int, threshold: Any, count: int = 1000
) -> list[np.ndarray]:
    """Arc images of the same blob fields, through a window moved by each shift in x and in y."""
    size = SYNTH_SIZE + max(shifts)
    fields = synthetic_fields(
        SyntheticSettings(count=4 * count + 40, size=size, variants=0, seed=seed)
    )
    blobs = fields.take(np.flatnonzero(fields.columns["Family"] == "Blobs")[:count])
    whole = blobs.read(slice(None))
    windows = (whole[:, at : at + SYNTH_SIZE, at : at + SYNTH_SIZE] for at in shifts)
    return [ma.arc_images(window, threshold=threshold) for window in windows]
