"""t-SNE (van der Maaten and Hinton 2008), by the quickest means that keep the map's quality."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from morse_atlas.core.errors import require
from morse_atlas.core.maps.layouts import pca
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.threads import thread_count

# Below this, a start from the principal axes matters more than speed: it keeps loops whole.
_MANY_MEMBERS = 3000
# Against scikit-learn's 1,000 and 0.5, these take under half the time for as good a map.
_ITERATIONS = 500
_ANGLE = 0.8
_EXAGGERATION = 12
_KEPT_VARIANCE = 0.97


def tsne(latents: np.ndarray, settings: ProjectionSettings) -> tuple[np.ndarray, str]:
    """Positions for distinct latents, and the name of what computed them."""
    perplexity = min(settings.perplexity, (len(latents) - 1) / 3)
    if perplexity < settings.perplexity:
        log.info(
            f"The perplexity is lowered from {settings.perplexity:g} to {perplexity:.3g},"
            f" as there are only {len(latents)} distinct members."
        )
    if gpu := _gpu_for(len(latents), settings):
        from morse_atlas.core.maps.exact_tsne import exact_tsne

        start = _start(latents, settings)
        return exact_tsne(latents, start, perplexity, gpu), "torch, exact, on cuda"
    if len(latents) >= _MANY_MEMBERS and settings.dimensions == 2:
        return _by_scranpy(latents, perplexity, settings.seed), "scranpy"
    return _by_scikit_learn(latents, perplexity, settings), "scikit-learn"


def _gpu_for(count: int, settings: ProjectionSettings) -> Any:
    is_worth_it = count >= _MANY_MEMBERS and find_spec("torch")
    if settings.device == "cpu" or (settings.device == "auto" and not is_worth_it):
        return None
    from morse_atlas.core.models.library import require_torch

    require_torch("A GPU")
    from morse_atlas.core.maps.exact_tsne import fits
    from morse_atlas.core.models.devices import choose_device

    device = choose_device(settings.device)
    return device if device.type == "cuda" and fits(count, device) else None


def _start(latents: np.ndarray, settings: ProjectionSettings) -> np.ndarray:
    """Principal axes keep the overall arrangement; the seed shakes it enough for another try."""
    start = pca(latents, latents, settings.dimensions)
    start /= start[:, 0].std()
    start += np.random.default_rng(settings.seed).normal(0, 0.05, start.shape)
    return 1e-4 * start.astype(np.float32)


def _by_scikit_learn(
    latents: np.ndarray, perplexity: float, settings: ProjectionSettings
) -> np.ndarray:
    from sklearn.manifold import TSNE

    layout = TSNE(
        settings.dimensions,
        perplexity=perplexity,
        init=_start(latents, settings),
        # Small maps need gentler steps: the usual ones make them fly apart, or collapse to a point.
        early_exaggeration=min(max(len(latents) / 25, 1), _EXAGGERATION),
        learning_rate=max(len(latents) / 48, min(len(latents) / 12, 50)),
        max_iter=_ITERATIONS,
        angle=_ANGLE,
        random_state=settings.seed,
    )
    return layout.fit_transform(latents)


def _on_main_axes(latents: np.ndarray) -> np.ndarray:
    """Centred latents on the principal axes that hold nearly all their variance."""
    if latents.shape[1] > len(latents) // 2:
        return latents  # The axes would cost more than they save.
    variances, axes = np.linalg.eigh(latents.T @ latents)
    return latents @ axes[:, np.cumsum(variances) > (1 - _KEPT_VARIANCE) * variances.sum()]


def _by_scranpy(latents: np.ndarray, perplexity: float, seed: int) -> np.ndarray:
    """Barnes-Hut with a tree of limited depth, whose leaves share their repulsion."""
    from morse_atlas.core.maps.neighbour_graph import nearest_others

    scranpy, knncolle = require("scranpy", "t-SNE"), require("knncolle", "t-SNE")
    distances, rows = nearest_others(_on_main_axes(latents), int(1.5 * perplexity) + 1)
    progress("Laying out", 0, 1)
    return scranpy.run_tsne(
        knncolle.FindKnnResults(rows, distances.astype(np.float64)),
        perplexity=perplexity,
        num_neighbors=rows.shape[1],
        # It starts at random, so it takes long steps and many of them to gather each cluster.
        eta=2 * len(latents) / _EXAGGERATION,
        max_iterations=600,
        early_exaggeration_iterations=250,
        momentum_switch_iterations=250,
        max_depth=round(np.log2(len(latents)) / 2 + 1),  # About a member to a leaf.
        leaf_approximation=True,
        seed=seed,
        num_threads=thread_count(),
    )
