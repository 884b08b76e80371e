"""Layouts by principal components and by UMAP."""

import warnings

import numpy as np

from morse_atlas.core.errors import require
from morse_atlas.core.maps.axes import principal_components
from morse_atlas.core.maps.neighbours import sample_rows, standardized
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.reporting import log

_AXES, _AXES_SAMPLE = 50, 5000  # As Kobak and Berens (2019) advise for t-SNE.


def pca(latents: np.ndarray, fitted_to: np.ndarray, dimensions: int) -> np.ndarray:
    """The scores of `latents` on the first principal axes of `fitted_to`."""
    positions = np.zeros((len(latents), dimensions))
    if np.ptp(fitted_to, axis=0).any():
        axes, _ = principal_components(fitted_to, min(dimensions, len(fitted_to) - 1))
        centre = fitted_to.mean(axis=0, dtype=np.float64).astype(fitted_to.dtype)
        positions[:, : axes.shape[1]] = (latents - centre) @ axes
    return positions


def main_scores(latents: np.ndarray) -> np.ndarray:
    """Latents on their leading principal axes, in float64 and in units of their spread."""
    scaled = standardized(latents.astype(np.result_type(latents.dtype, np.float32), copy=False))
    scores = pca(scaled, scaled[sample_rows(len(scaled), _AXES_SAMPLE)], _AXES)
    return scores[:, : max(np.count_nonzero(scores.any(axis=0)), 1)]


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
