"""From latent vectors to a map."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.holes import holes_as_nan
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.maps.trust import NEIGHBOURS, trust_in
from morse_atlas.core.maps.tsne import tsne
from morse_atlas.core.maps.umap import umap
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.parameters import takes
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.tables import Columns
from morse_atlas.core.vectors.axes import pca
from morse_atlas.core.vectors.neighbours import standardized

if TYPE_CHECKING:
    from morse_atlas.core.arcs.images import ArcImages

_MIN_FOR_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Map:
    """The last result of the pipeline. Its columns end with X, Y (and Z).

    source: the latents that were laid out, with a row for each of the map's.
    """

    columns: MemberTable
    source: Latents
    provenance: Provenance

    @classmethod
    def of(
        cls, source: Latents, positions: np.ndarray, used: dict[str, Any], measures: Columns
    ) -> "Map":
        """used: the settings of the layout, and what it reported. measures: of the latents."""
        measures = measures | dict(zip("XYZ", positions.T, strict=False))
        # A third coordinate from elsewhere must not pass for this map's.
        known = source.columns.with_measures({"Z": positions[:, 0]}).without("Z")
        return cls(known.with_measures(measures), source, source.provenance.after("map", used))

    def __len__(self) -> int:
        return len(self.source)

    @property
    def positions(self) -> np.ndarray:
        return np.column_stack([self.columns[axis] for axis in "XYZ" if axis in self.columns])

    @property
    def latents(self) -> np.ndarray:
        return self.source.vectors

    @property
    def arcs(self) -> "ArcImages":
        if self.source.arcs is None:
            raise AtlasError("No arc images lie behind this map. Connect them to Images.")
        return self.source.arcs

    @property
    def made_from(self) -> Latents:
        return self.source


def checked_latents(latents: Any) -> np.ndarray:
    latents = holes_as_nan(np.asanyarray(latents))
    if latents.ndim != 2 or not latents.size or latents.dtype.kind not in "biuf":
        raise AtlasError(
            f"Latents must be numbers shaped (member, latent); got {latents.dtype} {latents.shape}."
        )
    if len(broken := np.flatnonzero(~np.isfinite(latents).all(axis=1))):
        raise AtlasError(
            f"{len(broken):,} rows hold NaN, infinity or masked values, row {broken[0]} first."
            " Remove them."
        )
    return latents if latents.dtype.kind == "f" else latents.astype(np.float64)


def _distinct(latents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each distinct vector, and for every row, which of those it equals."""
    numbers: dict[bytes, int] = {}
    which = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in latents + 0.0])
    return np.unique(which, return_index=True)[1], which


def _by_neighbours(
    latents: np.ndarray, settings: ProjectionSettings
) -> tuple[np.ndarray, dict[str, Any]] | None:
    """t-SNE or UMAP, with its report; None if there are too few members for them."""
    # Equal members share one point. Left in, they can crash t-SNE's tree.
    firsts, which = _distinct(latents)
    report: dict[str, Any] = {"method": (method := settings.method)}
    if len(firsts) < _MIN_FOR_NEIGHBOURS:
        log.info(f"PCA is used, as {method} needs {_MIN_FOR_NEIGHBOURS} distinct members.")
        return None
    distinct = latents if len(firsts) == len(latents) else latents[firsts]
    if method == "tsne":
        positions, used = tsne(distinct, settings)
        report |= used
    else:
        positions = umap(distinct, settings)
    return positions[which].astype(np.float64), report


def lay_out(latents: Any, settings: ProjectionSettings) -> tuple[np.ndarray, dict[str, Any]]:
    """The positions, and a report: the method really used, and how far to trust the picture."""
    latents = checked_latents(latents)
    progress("Projecting", 0, 1)
    scaled = standardized(latents)
    found = None if settings.method == "pca" else _by_neighbours(scaled, settings)
    positions, report = found or (pca(latents, latents, settings.dimensions), {"method": "pca"})
    if not found:
        total = latents.var(axis=0, dtype=np.float64).sum() or 1
        report["explained_variance"] = (positions.var(axis=0) / total).tolist()
    trust = trust_in(standardized(positions), scaled)
    log.info(
        f"The map's trustworthiness is {trust['trustworthiness']:.3f}. Of a member's {NEIGHBOURS}"
        f" nearest on it, {trust['neighbours_kept']:.0%} are its nearest in latent space too."
    )
    progress("Projecting", 1, 1)
    return positions, report | trust


@takes(ProjectionSettings)
def project(latents: Any, **options: Any) -> np.ndarray:
    """Lay (member, latent) vectors out as (member, 2) or (member, 3) positions.

    >>> import morse_atlas as ma
    >>> ma.project([[0, 0, 0], [0, 3, 4]], method="pca")[:, 0].round(1).tolist()
    [-2.5, 2.5]
    """
    return lay_out(latents, ProjectionSettings(**options))[0]
