"""The maximum-statistic permutation test of two sides' images (Nichols and Holmes 2002)."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.sparse import csr_matrix

from morse_atlas.core.analysis.design import Design, Shifts
from morse_atlas.core.reporting import progress

# Arcs are thin and wander from member to member, so a pixel is also judged with its neighbours.
_BLUR = 1 / 32  # A Gaussian's deviation, as a share of the image's mean side.
_VARIANCE_FLOOR = 0.3  # Of the mean over the pixels.
_OWN_SCORE = 1.64  # In standard deviations: 5% on one side.
_CHUNK_VALUES = 2**24
_TIES_WITHIN = 1e-4  # Sums in float32 differ by about this with their order.


def adjusted_p_values(
    images: np.ndarray, design: Design, permutations: int, seed: int
) -> np.ndarray:
    """Return for each pixel of the images the share of relabellings that beat it anywhere."""
    signs, step = design.relabelled(permutations, seed), max(_CHUNK_VALUES // images[0].size, 1)

    def differences(signs: np.ndarray) -> Iterator[np.ndarray]:
        for start in range(0, len(signs), step):
            yield _blurred(_differences(images, design, signs[start : start + step]))

    usual = design.shuffled().relabelled(199, seed) if isinstance(design, Shifts) else signs
    kept = [*differences(signs)] if usual is signs and len(signs) <= step else None
    variances = np.zeros((2, *images.shape[1:]))
    for part in kept or differences(usual):
        variances += np.einsum("br...,br...->b...", part, part) / len(usual)
    if not variances.any():
        return np.ones(images.shape[1:])
    scales, maxima = np.array([*map(_scale, variances)], np.float32), []
    for number, part in enumerate(kept or differences(signs)):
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
    """Return each pixel's best score over the blurs of the true difference.

    A blur must not mark the pixels beside a difference, so each needs a share of its own in it.
    """
    own = true[0] * np.sign(true)
    has_share = (own >= np.abs(true) / 2) & (own > _OWN_SCORE * np.sqrt(own_variances))
    has_share[0] = True
    return (np.abs(true) * scales * has_share).max(axis=0)


def _differences(images: np.ndarray, design: Design, signs: np.ndarray) -> np.ndarray:
    """Return the sides' difference under each relabelling, up to a factor; 0 where any is NaN."""
    used, flat = np.unique(design.weights.indices), images.reshape(len(images), -1)
    by_member = design.weights.T.tocsr()
    if design.cells is not None:
        cells = np.unique(design.cells[used], return_inverse=True)[1]
        averaging = csr_matrix(
            (1 / np.bincount(cells)[cells], (cells, used)), (cells.max() + 1, len(flat)), np.float32
        )
        centres = averaging @ by_member @ signs.T
    sums = np.zeros((len(signs), flat.shape[1]), np.float32)
    step = max(_CHUNK_VALUES // max(sums.shape), 1)
    for start in range(0, len(used), step):
        progress("Permuting", start, len(used))
        rows = used[start : start + step]
        factors = by_member[rows] @ signs.T
        if design.cells is not None:
            factors -= centres[cells[start : start + step]]
        with np.errstate(invalid="ignore"):
            values = np.subtract(flat[rows], flat[used[0]], dtype=np.result_type(flat, np.float32))
            sums += factors.T @ values.astype(np.float32, copy=False)
    sums[:, ~np.isfinite(sums).all(axis=0)] = 0
    return sums.reshape(len(signs), *images.shape[1:])


def largest_differences(difference: np.ndarray) -> np.ndarray:
    """Mark the pixels whose difference, plain or blurred, is over half the largest."""
    blurred = _blurred(np.nan_to_num(difference, posinf=0, neginf=0)[np.newaxis])[:, 0]
    sizes = np.abs(blurred)
    of_channel = sizes.max(axis=tuple(range(2, sizes.ndim)), keepdims=True)
    # A channel with next to no difference is not marked for its own sake.
    halves = np.maximum(of_channel, of_channel.max(axis=1, keepdims=True) / 2) / 2
    return np.any((sizes > halves) & (blurred[0] * np.sign(blurred) >= sizes / 2), axis=0)


def _blurred(images: np.ndarray) -> np.ndarray:
    """Return images (n, channel, *space) as they are and blurred, along a new first axis."""
    space = images.shape[2:]
    both = np.empty((2, *images.shape), np.float32)
    both[0], deviation = images, _BLUR * np.prod(space) ** (1 / len(space))
    gaussian_filter(both[0], [0, 0, *[deviation] * len(space)], output=both[1], truncate=3)
    return both
