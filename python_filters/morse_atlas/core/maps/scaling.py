"""Classical multidimensional scaling (Torgerson, 1952): points from their distances."""

import numpy as np

MAX_AXES = 256


def principal_coordinates(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The leading eigenvalues in falling order, and the points' coordinates along those axes.

    A negative eigenvalue means that the distances are not Euclidean. Its coordinates are 0.
    """
    gram = -0.5 * distances**2
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    # Subspace iteration (Halko et al., 2011), which is exact at low rank.
    basis = np.random.default_rng(0).normal(size=(len(gram), min(len(gram), MAX_AXES)))
    for _ in range(3):
        basis = np.linalg.qr(gram @ basis)[0]
    values, vectors = np.linalg.eigh(basis.T @ gram @ basis)
    return values[::-1], (basis @ vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1]
