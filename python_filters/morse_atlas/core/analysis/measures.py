"""The per-member measures that every map gets from its latents, in every interface."""

import numpy as np

from morse_atlas.core.analysis.clusters import cluster_measures, measures_among, typical_members
from morse_atlas.core.analysis.groups import group_column
from morse_atlas.core.analysis.time_series import period_columns
from morse_atlas.core.models.latents import Latents, shows_only_noise
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.tables import Columns


def latent_measures(latents: Latents) -> Columns:
    """Return Cluster, Typical and Novelty, and Period, PeriodTime and Phase if there are any."""
    if group_column(latents.provenance) and "Cluster" in latents.columns:
        clusters = latents.columns["Cluster"]  # As Group Members found them, or was told to.
        found = {"Typical": typical_members(latents.vectors, clusters)}
    else:
        found = cluster_measures(latents.vectors, 1 if shows_only_noise(latents) else AUTO)
    return found | period_columns(latents)


def placed_measures(latents: Latents, vectors: np.ndarray, columns: Columns) -> Columns:
    """Return the same for members that are placed in a map, which has these vectors and columns."""
    clusters = columns.get("Cluster", np.zeros(len(vectors), int))
    return measures_among(latents.vectors, vectors, clusters) | period_columns(latents)
