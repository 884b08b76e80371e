"""Layouts by principal components and by UMAP."""

import warnings

import numpy as np

from morse_atlas.core.errors import require
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.reporting import log


def pca(latents: np.ndarray, fitted_to: np.ndarray, dimensions: int) -> np.ndarray:
    """The scores of `latents` on the first principal axes of `fitted_to`."""
    positions = np.zeros((len(latents), dimensions))
    axes = min(dimensions, len(fitted_to) - 1, fitted_to.shape[1])
    if axes and np.ptp(fitted_to, axis=0).any():
        centre = fitted_to.mean(axis=0, dtype=np.float64).astype(fitted_to.dtype)
        positions[:, :axes] = (latents - centre) @ _principal_axes(fitted_to - centre, axes)
    return positions


def _principal_axes(centred: np.ndarray, count: int) -> np.ndarray:
    """As columns, with scikit-learn's signs. Its own solver is randomized for latents this long."""
    from scipy.linalg import eigh

    centred = centred / np.abs(centred).max()
    is_tall = len(centred) >= centred.shape[1]
    gram = (centred.T @ centred if is_tall else centred @ centred.T).astype(np.float64)
    values, vectors = eigh(gram, subset_by_index=(len(gram) - count, len(gram) - 1))
    axes = (vectors if is_tall else centred.T @ vectors)[:, ::-1]
    axes[:, values[::-1] <= 1e-12 * values[-1]] = 0  # The data do not vary along these.
    axes /= np.maximum(np.linalg.norm(axes, axis=0), 1e-300)
    return (axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(count)])).astype(centred.dtype)


def umap(latents: np.ndarray, settings: ProjectionSettings) -> np.ndarray:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ImportWarning)  # About TensorFlow, which is not needed.
        library = require("umap", "UMAP", "umap-learn")
    neighbours = min(settings.neighbours, len(latents) - 1)
    if neighbours < settings.neighbours:
        log.info(f"UMAP's neighbours are lowered from {settings.neighbours} to {neighbours}.")
    layout = library.UMAP(
        n_neighbors=neighbours,
        n_components=settings.dimensions,
        random_state=settings.seed,
        n_jobs=1,
    )
    return layout.fit_transform(latents)
