"""From latent vectors to a map."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.layouts import pca, tsne, umap
from morse_atlas.core.maps.neighbours import standardized
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.maps.tracks import period_columns
from morse_atlas.core.maps.trust import NEIGHBOURS, trust_in
from morse_atlas.core.parameters import takes
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.tables import Columns, beside

_FEWEST_FOR_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Map:
    """columns: the members' own, then X, Y (and Z). report: the method used, and its trust."""

    latents: np.ndarray
    columns: Columns
    report: dict[str, Any]

    @classmethod
    def of(
        cls, latents: np.ndarray, positions: np.ndarray, columns: Columns, report: dict[str, Any]
    ) -> "Map":
        known = beside({}, columns, reserved=("X", "Y", "Z"))
        periods = period_columns(latents, known)
        return cls(latents, known | periods | dict(zip("XYZ", positions.T, strict=False)), report)

    @property
    def positions(self) -> np.ndarray:
        return np.column_stack([self.columns[axis] for axis in "XYZ" if axis in self.columns])


def checked_latents(latents: Any) -> np.ndarray:
    latents = np.asarray(latents)
    if latents.ndim != 2 or not latents.size or latents.dtype.kind not in "biuf":
        raise AtlasError(
            f"Latents must be numbers shaped (member, latent); got {latents.dtype} {latents.shape}."
        )
    if len(broken := np.flatnonzero(~np.isfinite(latents).all(axis=1))):
        raise AtlasError(
            f"{len(broken):,} rows hold NaN or infinity, row {broken[0]} first. Remove them."
        )
    return latents if latents.dtype.kind == "f" else latents.astype(np.float64)


def _distinct(latents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each distinct vector, and for every row, which of those it equals."""
    numbers: dict[bytes, int] = {}
    which = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in latents + 0.0])
    return np.unique(which, return_index=True)[1], which


def _lay_out(
    latents: np.ndarray, settings: ProjectionSettings
) -> tuple[np.ndarray, dict[str, Any]]:
    progress("Projecting", 0, 1)
    scaled, method = standardized(latents), settings.method
    if method != "pca":
        # Equal members share one point. Left in, they can crash t-SNE's tree.
        firsts, which = _distinct(scaled)
        if len(firsts) < _FEWEST_FOR_NEIGHBOURS:
            log.info(f"PCA is used, as {method} needs {_FEWEST_FOR_NEIGHBOURS} distinct members.")
            method = "pca"
    if method == "pca":
        positions = pca(latents, latents, settings.dimensions)
    else:
        layout = tsne if method == "tsne" else umap
        positions = layout(scaled[firsts], settings)[which].astype(np.float64)
    trust = trust_in(standardized(positions), scaled)
    log.info(
        f"The map's trustworthiness is {trust['trustworthiness']:.3f}. Of a member's {NEIGHBOURS}"
        f" nearest on it, {trust['neighbours_kept']:.0%} are its nearest in latent space too."
    )
    progress("Projecting", 1, 1)
    return positions, {"method": method} | trust


def make_map(latents: np.ndarray, columns: Columns, settings: ProjectionSettings) -> Map:
    latents = checked_latents(latents)
    positions, report = _lay_out(latents, settings)
    return Map.of(latents, positions, columns, report)


@takes(ProjectionSettings)
def project(latents: Any, **options: Any) -> np.ndarray:
    """Lay (member, latent) vectors out as (member, 2) or (member, 3) positions."""
    return _lay_out(checked_latents(latents), ProjectionSettings(**options))[0]
