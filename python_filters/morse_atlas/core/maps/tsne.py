"""t-SNE (van der Maaten and Hinton 2008), by the quickest means that keep the map's quality."""

from functools import partial

import numpy as np

from morse_atlas.core.errors import require
from morse_atlas.core.forking import Meanwhile, with_estimated_progress
from morse_atlas.core.maps.axes import principal_components
from morse_atlas.core.maps.layouts import pca
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.models.library import gpu_for
from morse_atlas.core.reporting import log
from morse_atlas.core.threads import thread_count

# Below this, a start from the principal axes matters more than speed: it keeps loops whole.
_MANY_MEMBERS = 3000
# Against scikit-learn's 1,000 and 0.5, these take under half the time for as good a map.
_ITERATIONS = 500
_ANGLE = 0.8
_EXAGGERATION = 12
_KEPT_VARIANCE = 0.97
_SECONDS_A_MEMBER = 2.5e-4  # Roughly, for the progress bar.


def tsne(
    latents: np.ndarray, settings: ProjectionSettings, meanwhile: Meanwhile
) -> tuple[np.ndarray, str]:
    """Positions for distinct latents, and the name of what computed them."""
    perplexity = min(settings.perplexity, (len(latents) - 1) / 3)
    if perplexity < settings.perplexity:
        log.info(
            f"The perplexity is lowered from {settings.perplexity:g} to {perplexity:.3g},"
            f" as there are only {len(latents)} distinct members."
        )
    if gpu := gpu_for(settings.device, len(latents) >= _MANY_MEMBERS):
        from morse_atlas.core.maps.exact_tsne import exact_tsne, fits

        if fits(len(latents), gpu):
            start = _start(latents, settings)
            return exact_tsne(latents, start, perplexity, gpu), "torch, exact, on cuda"
    if len(latents) >= _MANY_MEMBERS and settings.dimensions == 2:
        return _by_scranpy(latents, perplexity, settings.seed, meanwhile), "scranpy"
    return _by_scikit_learn(latents, perplexity, settings), "scikit-learn"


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
    axes, squares = principal_components(latents, latents.shape[1])
    count = np.searchsorted(np.cumsum(squares), _KEPT_VARIANCE * squares.sum()) + 1
    return latents @ axes[:, :count]


def _by_scranpy(
    latents: np.ndarray, perplexity: float, seed: int, meanwhile: Meanwhile
) -> np.ndarray:
    """Barnes-Hut with a tree of limited depth, whose leaves share their repulsion."""
    from morse_atlas.core.maps.neighbour_graph import nearest_others

    scranpy, knncolle = require("scranpy", "t-SNE"), require("knncolle", "t-SNE")
    distances, rows = nearest_others(_on_main_axes(latents), int(1.5 * perplexity) + 1)
    layout = partial(
        scranpy.run_tsne,
        knncolle.FindKnnResults(rows, distances.astype(np.float64)),
        perplexity=perplexity,
        num_neighbors=rows.shape[1],
        # It starts at random, so it takes long steps with full momentum to gather each cluster.
        eta=2 * len(latents) / _EXAGGERATION,
        max_iterations=400,
        early_exaggeration_iterations=150,
        momentum_switch_iterations=0,
        max_depth=round(np.log2(len(latents)) / 2 + 1),  # About a member to a leaf.
        leaf_approximation=True,
        seed=seed,
        num_threads=thread_count(),
    )
    return with_estimated_progress(
        layout, "Laying out", _SECONDS_A_MEMBER * len(latents), meanwhile
    )
