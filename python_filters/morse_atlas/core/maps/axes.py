"""Principal components in NumPy alone, quick enough to take for every series of a map.

scikit-learn's solver is randomized for vectors as long as latents, and is slow to import.
"""

import numpy as np

_ROUND_OFF = 1e-12  # Of the largest variance.


def principal_components(points: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The leading axes as columns, and the sum of squares along each axis that has any.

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
