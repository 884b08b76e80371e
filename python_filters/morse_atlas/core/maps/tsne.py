"""t-SNE (van der Maaten and Hinton 2008), started from the principal axes."""

import math
from typing import Any

import numpy as np

from morse_atlas.core.errors import require
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.models.library import gpu_for
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.threads import thread_count
from morse_atlas.core.vectors.axes import main_scores

# From this size on, a GPU pays for its start, and interpolation by FFT is quicker than a tree.
_MANY_MEMBERS = 3000
_EARLY_ITERATIONS, _ITERATIONS = 75, 175
_EXAGGERATION = 12
_NEIGHBOURS = 1.5  # Times the perplexity. The usual 3 takes longer, and keeps no more neighbours.


def tsne(latents: np.ndarray, settings: ProjectionSettings) -> tuple[np.ndarray, dict[str, Any]]:
    """Positions for distinct latents, and what computed them at which perplexity."""
    perplexity = min(settings.perplexity, (len(latents) - 1) / 3)
    if perplexity < settings.perplexity:
        log.info(
            f"The perplexity is lowered from {settings.perplexity:g} to {perplexity:.3g},"
            f" as there are only {len(latents)} distinct members."
        )
    scores = main_scores(latents).astype(np.float32)
    # The principal axes keep the overall arrangement; the seed shakes it enough for another try.
    start = np.pad(scores, [(0, 0), (0, 2)])[:, : settings.dimensions] / scores[:, 0].std()
    start = 1e-4 * np.random.default_rng(settings.seed).normal(start, 0.05)
    if gpu := gpu_for(settings.device, len(latents) >= _MANY_MEMBERS):
        from morse_atlas.core.maps.exact_tsne import exact_tsne, fits

        if fits(len(latents), gpu):
            positions = exact_tsne(latents, start.astype(np.float32), perplexity, gpu)
            return positions, {
                "computed_by": "torch, exact, on cuda",
                "perplexity_used": perplexity,
            }
    return _by_opentsne(scores, start, perplexity), {
        "computed_by": "openTSNE",
        "perplexity_used": perplexity,
    }


def _by_opentsne(scores: np.ndarray, start: np.ndarray, perplexity: float) -> np.ndarray:
    from morse_atlas.core.maps.neighbour_graph import nearest_others

    library, (count, dimensions) = require("openTSNE", "t-SNE"), start.shape
    distances, rows = nearest_others(scores, min(math.ceil(_NEIGHBOURS * perplexity), count - 1))
    affinities = library.affinity.joint_probabilities_nn(
        rows.astype(int), distances, [perplexity], n_jobs=thread_count()
    )
    embedding = library.TSNEEmbedding(
        start,
        library.affinity.PrecomputedAffinities(affinities, normalize=False),
        negative_gradient_method="fft" if count >= _MANY_MEMBERS and dimensions == 2 else "bh",
        ints_in_interval=2,
        min_num_intervals=25,
        n_jobs=thread_count(),
        callbacks_every_iters=25,
    )
    # In a small map, the usual exaggeration would collapse all members to a point.
    early = np.clip(count / perplexity, 1, _EXAGGERATION)
    total = _EARLY_ITERATIONS + _ITERATIONS
    for done, steps, factor in (0, _EARLY_ITERATIONS, early), (_EARLY_ITERATIONS, _ITERATIONS, 1):
        embedding.optimize(
            steps,
            exaggeration=factor,
            inplace=True,
            callbacks=lambda step, *_, done=done: progress("Laying out", done + step, total),
        )
    return np.array(embedding)
