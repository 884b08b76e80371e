"""Which members to look at."""

import numpy as np

from morse_atlas.core.tables import Columns, rows_with_ids
from morse_atlas.figures.settings import InspectorSettings
from morse_atlas.figures.thumbnails import spaced_rows


def picked_rows(
    columns: Columns,
    positions: np.ndarray,
    latents: np.ndarray,
    selected: np.ndarray,
    settings: InspectorSettings,
) -> tuple[np.ndarray, str]:
    """The rows that the settings ask for, and a heading for them."""
    if settings.pick == "selection" and len(selected):
        return selected, "Selected members"
    if settings.pick == "lens":
        distances = np.linalg.norm(positions - settings.lens_center[: positions.shape[1]], axis=1)
        return np.flatnonzero(distances <= settings.lens_radius), "Members under the lens"
    if settings.pick == "neighbours":
        (row,) = rows_with_ids(columns["MemberId"], np.array([settings.member]))
        distances = np.linalg.norm(latents - latents[row], axis=1)
        distances[row] = -1
        rows = np.argsort(distances, kind="stable")[: settings.gallery_size]
        return rows, f"Member {settings.member} and its nearest in latent space"
    if settings.pick == "outliers":
        rows = np.argsort(-columns["Novelty"], kind="stable")[: settings.gallery_size]
        return rows, "The most novel members"
    if settings.pick == "ids":
        return rows_with_ids(columns["MemberId"], np.array(settings.member_ids, int)), "Members"
    typical = typical_rows(columns)
    if settings.pick == "typical":
        return typical, "A typical member of each cluster"
    varied = dict.fromkeys([*typical, *spaced_rows(positions, settings.gallery_size)])
    heading = "Typical and varied members. Press G and drag to pick others"
    return np.array([*varied][: settings.gallery_size]), heading


def typical_rows(columns: Columns) -> np.ndarray:
    rows = np.flatnonzero(columns["Typical"])
    return rows[np.argsort(columns["Cluster"][rows])]


def spread(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]
