"""Which members to look at."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.tables import Columns, rows_with_ids
from morse_atlas.core.vectors.neighbours import rows_like
from morse_atlas.figures.colours import cyclic_columns
from morse_atlas.figures.settings import PickSettings
from morse_atlas.figures.thumbnails import spaced_rows


@dataclass(frozen=True)
class Pick:
    """`rows` are all the picked members, and `shown` those that the gallery has room for."""

    heading: str
    rows: np.ndarray
    shown: np.ndarray


def picked(
    columns: Columns,
    positions: np.ndarray,
    latents: np.ndarray,
    settings: PickSettings,
    selected: np.ndarray | None = None,
) -> Pick:
    """Return what the settings pick. `selected` holds the rows of ParaView's selection, if any."""
    heading, rows = _asked_for(columns, positions, latents, settings, selected)
    if settings.more_like_these and len(rows):
        these = (
            f"member {columns['MemberId'][rows[0]]}"
            if len(rows) == 1
            else f"the {len(rows):,} picked"
        )
        alike = rows_like(latents, rows, settings.gallery_size)
        return Pick(f"More like {these}, nearest first", alike, alike)
    if settings.pick in ("selection", "lens") and (turns := cyclic_columns(columns)):
        rows = rows[np.argsort(columns[turns[0]][rows], kind="stable")]
    shown = _spread(rows, settings.gallery_size)
    if not len(rows) or len(shown) < len(rows):
        heading += f": {len(shown)} of {len(rows):,}" if len(rows) else ": none"
    return Pick(heading, rows, shown)


def _asked_for(
    columns: Columns,
    positions: np.ndarray,
    latents: np.ndarray,
    settings: PickSettings,
    selected: np.ndarray | None,
) -> tuple[str, np.ndarray]:
    ids, most = columns["MemberId"], settings.gallery_size
    if settings.pick == "selection" and selected is not None and len(selected):
        return "Selected members", selected
    if settings.pick == "lens":
        distances = np.linalg.norm(positions - settings.lens_center[: positions.shape[1]], axis=1)
        return "Members under the lens", np.flatnonzero(distances <= settings.lens_radius)
    if settings.pick == "neighbours":
        row = rows_with_ids(ids, np.array([settings.member]))
        heading = f"Member {settings.member} and its nearest in latent space"
        return heading, np.append(row, rows_like(latents, row, most)[: most - 1])
    if settings.pick == "outliers":
        return "The most novel members", np.argsort(-columns["Novelty"], kind="stable")[:most]
    if settings.pick == "ids":
        return "Members", rows_with_ids(ids, np.array(settings.member_ids, int))
    if settings.pick == "typical":
        return "A typical member of each cluster", typical_rows(columns)
    if len(around := _around_loop(columns, most)):
        return "Members around the loop", around
    varied = dict.fromkeys([*typical_rows(columns), *spaced_rows(positions, most)])
    return "Typical and varied members", np.array([*varied][:most])


def _around_loop(columns: Columns, most: int) -> np.ndarray:
    """Return members at even steps of the angle around a significant loop, if there is one."""
    angles = next((columns[name] for name in cyclic_columns(columns) if name != "Phase"), None)
    if angles is None or not len(known := np.flatnonzero(np.isfinite(angles))):
        return np.empty(0, int)
    offsets = (angles[known] - np.arange(most)[:, np.newaxis] / most + 0.5) % 1 - 0.5
    return np.unique(known[np.abs(offsets).argmin(axis=1)])


def typical_rows(columns: Columns) -> np.ndarray:
    rows = np.flatnonzero(columns["Typical"])
    return rows[np.argsort(columns["Cluster"][rows])]


def _spread(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]
