"""The per-member measures that every map gets from its latents, in every interface."""

from morse_atlas.core.analysis.tracks import period_columns
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.tables import Columns


def latent_measures(latents: Latents) -> Columns:
    return period_columns(latents.vectors, latents.columns)
