"""The maximum-statistic permutation test of two sides' images (Nichols and Holmes 2002)."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter

from morse_atlas.core.analysis.design import Design
from morse_atlas.core.reporting import progress

# Arcs are thin and wander from member to member, so a pixel is also judged with its neighbours.
# These are deviations of Gaussians, as shares of the side of a square of the image's area.
_BLURS = (0, 1 / 32)
_VARIANCE_FLOOR = 0.3  # Of the mean over the pixels.
_OWN_SCORE = 1.64  # In standard deviations: 5% on one side.
_CHUNK_VALUES = 2**23
_MOST_SUMS = 2**25
_TIES_WITHIN = 1e-4  # Sums in float32 differ by about this with their order.


def adjusted_p_values(
    images: np.ndarray, design: Design, permutations: int, seed: int
) -> np.ndarray:
    """For each pixel of (member, ..., y, x), the share of relabellings that beat it anywhere."""
    signs, step = design.relabelled(permutations, seed), max(_MOST_SUMS // images[0].size, 1)

    def differences() -> Iterator[np.ndarray]:
        for start in range(0, len(signs), step):
            yield _blurred(_differences(images, design, signs[start : start + step]))

    kept = [*differences()] if len(signs) <= step else None  # Else they are found twice.
    variances = np.zeros((len(_BLURS), *images.shape[1:]))
    for part in kept or differences():
        variances += np.einsum("br...,br...->b...", part, part) / len(signs)
    if not variances.any():
        return np.ones(images.shape[1:])
    scales, maxima = np.array([*map(_scale, variances)], np.float32), []
    for number, part in enumerate(kept or differences()):
        if not number:
            scores = _scores(part[:, 0], scales, variances[0])
        part *= scales[:, np.newaxis]
        maxima.append(np.abs(part, out=part).reshape(*part.shape[:2], -1).max(axis=(0, 2)))
    beaten = np.searchsorted(np.sort(np.concatenate(maxima)), scores * (1 - _TIES_WITHIN))
    return (len(signs) - beaten) / len(signs)


def _scale(variances: np.ndarray) -> np.ndarray:
    """Without a floor, a pixel that hardly varies would win by chance (Tusher et al. 2001)."""
    floor = _VARIANCE_FLOOR * variances[variances > 1e-9 * variances.max()].mean()
    return (variances + floor) ** -0.5


def _scores(true: np.ndarray, scales: np.ndarray, own_variances: np.ndarray) -> np.ndarray:
    """Each pixel's best score over the blurs of the true difference.

    A blur must not mark the pixels beside a difference, so each needs a share of its own in it.
    """
    own = true[0] * np.sign(true)
    has_share = (own >= np.abs(true) / 2) & (own > _OWN_SCORE * np.sqrt(own_variances))
    has_share[0] = True
    return (np.abs(true) * scales * has_share).max(axis=0)


def _differences(images: np.ndarray, design: Design, signs: np.ndarray) -> np.ndarray:
    """Between the sides under each relabelling, up to one factor. It is 0 where any is NaN."""
    weights = design.weights().astype(np.float32)
    is_whole = design.whole_signs != 0
    places = np.where(is_whole, is_whole.cumsum(), is_whole.sum() + design.is_paired.cumsum()) - 1
    # Centred, so that what all members share cancels when the sides differ in size.
    centres = is_whole * np.float32(design.whole_signs.sum() / max(is_whole.sum(), 1))
    used, flat = np.flatnonzero(weights), images.reshape(len(images), -1)
    sums = np.zeros((len(signs), flat.shape[1]), np.float32)
    step = max(_CHUNK_VALUES // max(sums.shape), 1)
    for start in range(0, len(used), step):
        progress("Permuting", start, len(used))
        rows = used[start : start + step]
        blocks = design.blocks[rows]
        factors = (signs[:, places[blocks]] - centres[blocks]) * weights[rows]
        with np.errstate(invalid="ignore"):
            values = np.subtract(flat[rows], flat[used[0]], dtype=np.result_type(flat, np.float32))
            sums += factors @ values.astype(np.float32, copy=False)
    sums[:, ~np.isfinite(sums).all(axis=0)] = 0
    return sums.reshape(len(signs), *images.shape[1:])


def largest_differences(difference: np.ndarray) -> np.ndarray:
    """Without a test: the pixels whose difference, plain or blurred, is over half the largest."""
    blurred = _blurred(np.nan_to_num(difference, posinf=0, neginf=0))
    sizes = np.abs(blurred)
    of_channel = sizes.max(axis=(-2, -1), keepdims=True)
    # A channel with next to no difference is not marked for its own sake.
    halves = np.maximum(of_channel, of_channel.max(axis=1, keepdims=True) / 2) / 2
    return np.any((sizes > halves) & (blurred[0] * np.sign(blurred) >= sizes / 2), axis=0)


def _blurred(images: np.ndarray) -> np.ndarray:
    """(blur, ..., y, x)."""
    side, leading = np.sqrt(np.prod(images.shape[-2:])), [0] * (images.ndim - 2)
    blurred = np.empty((len(_BLURS), *images.shape), np.float32)
    for blur, result in zip(_BLURS, blurred, strict=True):
        gaussian_filter(images, [*leading, blur * side, blur * side], output=result, truncate=3)
    return blurred
