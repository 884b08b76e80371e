"""The layout by UMAP."""

import warnings

import numpy as np

from morse_atlas.core.errors import require
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.reporting import log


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
