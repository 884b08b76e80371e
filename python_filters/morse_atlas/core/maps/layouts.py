"""The three ways to lay latent vectors out."""

import warnings

import numpy as np

from morse_atlas.core.errors import require
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.reporting import log

# Against scikit-learn's 1,000 and 0.5, these take under half the time for as good a map.
_TSNE_ITERATIONS = 500
_TSNE_ANGLE = 0.8


def pca(latents: np.ndarray, fitted_to: np.ndarray, dimensions: int) -> np.ndarray:
    from sklearn.decomposition import PCA

    positions = np.zeros((len(latents), dimensions))
    axes = min(dimensions, len(fitted_to) - 1, fitted_to.shape[1])
    if axes and np.ptp(fitted_to, axis=0).any():
        centre = fitted_to.mean(axis=0)  # The fast solver is inexact far from the origin.
        fit = PCA(axes, random_state=0).fit(fitted_to - centre)
        positions[:, :axes] = fit.transform(latents - centre)
    return positions


def tsne(latents: np.ndarray, settings: ProjectionSettings) -> np.ndarray:
    from sklearn.manifold import TSNE

    perplexity = min(settings.perplexity, (len(latents) - 1) / 3)
    if perplexity < settings.perplexity:
        log.info(
            f"The perplexity is lowered from {settings.perplexity:g} to {perplexity:.3g},"
            f" as there are only {len(latents)} distinct members."
        )
    start = pca(latents, latents, settings.dimensions)
    # Principal axes keep the overall arrangement; the seed shakes it enough to give another try.
    start /= start[:, 0].std()
    start += np.random.default_rng(settings.seed).normal(0, 0.05, start.shape)
    layout = TSNE(
        settings.dimensions,
        perplexity=perplexity,
        init=1e-4 * start.astype(np.float32),
        # Small maps need gentler steps: the usual ones make them fly apart, or collapse to a point.
        early_exaggeration=min(max(len(latents) / 25, 1), 12),
        learning_rate=max(len(latents) / 48, min(len(latents) / 12, 50)),
        max_iter=_TSNE_ITERATIONS,
        angle=_TSNE_ANGLE,
        random_state=settings.seed,
    )
    return layout.fit_transform(latents)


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
