"""Principal components in NumPy alone, quick enough to take for every series of a map.

scikit-learn's solver is randomized for vectors as long as latents, and is slow to import.
"""

import numpy as np

from morse_atlas.core.vectors.neighbours import sample_rows, standardized

AXES, _AXES_SAMPLE = 50, 5000  # As Kobak and Berens (2019) advise for t-SNE.
_FLOOR_MARGIN = 1.1  # The largest noise variance fluctuates about the edge of its law.
_ROUND_OFF = 1e-12  # Of the largest variance.


def principal_components(points: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the leading axes as columns, and the sum of squares along each axis that has any.

    The axes have scikit-learn's signs. Products are taken in the points' own precision.
    """
    centred = points - points.mean(axis=0, dtype=np.float64).astype(points.dtype)
    reach = float(max(centred.max(), -centred.min())) or 1.0
    centred /= reach
    is_wide = centred.shape[1] > len(centred)
    gram = centred @ centred.T if is_wide else centred.T @ centred
    squares, vectors = np.linalg.eigh(gram.astype(np.float64))
    squares = squares[squares > _ROUND_OFF * squares[-1]][::-1]
    axes = vectors[:, ::-1][:, : min(most, len(squares))]
    if is_wide:
        axes = centred.T @ axes / np.sqrt(squares[:most])
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return (axes * signs).astype(points.dtype), squares * reach**2


def above_noise(variances: np.ndarray, long_side: int, most_equal: int) -> int:
    """Return how many principal variances stand above white noise, by Marchenko and Pastur's law.

    That is all of them if none stands out, or if at most `most_equal` axes would be the noise.
    long_side: the larger of the numbers of points and of columns.
    """
    for start in range(len(variances) - most_equal):
        rest = variances[start:]
        if rest[0] <= _FLOOR_MARGIN * rest.mean() * (1 + np.sqrt(len(rest) / long_side)) ** 2:
            return start or len(variances)
    return len(variances)


def pca(latents: np.ndarray, fitted_to: np.ndarray, dimensions: int) -> np.ndarray:
    """Return the scores of `latents` on the first principal axes of `fitted_to`."""
    positions = np.zeros((len(latents), dimensions))
    if np.ptp(fitted_to, axis=0).any():
        axes, _ = principal_components(fitted_to, min(dimensions, len(fitted_to) - 1))
        centre = fitted_to.mean(axis=0, dtype=np.float64).astype(fitted_to.dtype)
        positions[:, : axes.shape[1]] = (latents - centre) @ axes
    return positions


def main_scores(latents: np.ndarray) -> np.ndarray:
    """Return latents on their leading principal axes, in float64 and in units of their spread."""
    scaled = standardized(latents.astype(np.result_type(latents.dtype, np.float32), copy=False))
    scores = pca(scaled, scaled[sample_rows(len(scaled), _AXES_SAMPLE)], AXES)
    return scores[:, : max(np.count_nonzero(scores.any(axis=0)), 1)]
