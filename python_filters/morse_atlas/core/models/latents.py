"""The third result of the pipeline: a latent vector for each member."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.settings import FIELDS
from morse_atlas.core.provenance import Provenance

if TYPE_CHECKING:
    from morse_atlas.core.arcs.images import ArcImages


@dataclass(frozen=True, eq=False)
class Latents:
    """vectors: (member, latent size). arcs: what was encoded, which may hold more members."""

    vectors: np.ndarray
    columns: MemberTable
    provenance: Provenance = field(default_factory=Provenance)
    arcs: "ArcImages | None" = None

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def made_from(self) -> "ArcImages | None":
        return self.arcs


def shows_only_noise(latents: Latents) -> bool:
    """Whether they encode the arcs of members that have no features."""
    is_of_arcs = latents.provenance.of("latents").get("model") != FIELDS
    return (
        is_of_arcs and "NoFeatures" in latents.columns and bool(latents.columns["NoFeatures"].all())
    )
