"""The per-member measures that every map gets from its latents, in every interface."""

from morse_atlas.core.analysis.clusters import cluster_measures, typical_members
from morse_atlas.core.analysis.groups import group_column
from morse_atlas.core.analysis.time_series import period_columns
from morse_atlas.core.models.latents import Latents, shows_only_noise
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.tables import Columns


def latent_measures(latents: Latents) -> Columns:
    """Cluster, Typical and Novelty; and Period, PeriodTime and Phase if a series is periodic."""
    if group_column(latents.provenance) and "Cluster" in latents.columns:
        clusters = latents.columns["Cluster"]  # As Group Members found them, or was told to.
        found = {"Typical": typical_members(latents.vectors, clusters)}
    else:
        found = cluster_measures(latents.vectors, 1 if shows_only_noise(latents) else AUTO)
    return found | period_columns(latents)
