"""Clusters, their typical members, and outliers. All are found in latent space, not on the map."""

from typing import Any

import numpy as np

from morse_atlas.core.analysis.distances import distances_between, silhouettes
from morse_atlas.core.analysis.tomato import peak_labels
from morse_atlas.core.maps.projection import checked_latents
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns
from morse_atlas.core.time.series import rows_by
from morse_atlas.core.vectors.axes import AXES, above_noise, principal_components
from morse_atlas.core.vectors.neighbours import (
    nearest_rows,
    sample_rows,
    squared_distances,
    standardized,
)

_SAMPLE = 2000  # Clusters and neighbours are looked for among so many members.
_ROUND_OFF = 1e-5  # What float32 leaves between equal members, as a share of their length.
_FEW_AXES = 20  # So few cannot be told from noise by their variances.
_NOVELTY_NEIGHBOUR = 10


def _k_means(latents: np.ndarray, count: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    sample = latents[sample_rows(len(latents), _SAMPLE)]
    if (count := min(count, len(np.unique(sample.round(4), axis=0)))) < 2:
        return np.zeros(len(latents), int)
    return KMeans(count, n_init=10, random_state=0).fit(sample).predict(latents)


def _density_peaks(latents: np.ndarray, noun: str) -> np.ndarray:
    """Cluster a sample on its leading principal axes. Other members join their nearest in it."""
    rows = sample_rows(len(latents), _SAMPLE)
    sample = latents[rows].astype(np.float64)
    floors = np.maximum(_ROUND_OFF * np.linalg.norm(sample, axis=1), np.finfo(float).tiny)
    if sample.shape[1] > _FEW_AXES and np.ptp(sample, axis=0).any():
        # Axes of white noise would blur the clusters, and make peaks along a noisy curve.
        axes, squares = principal_components(sample, AXES)
        axes = axes[:, : above_noise(squares, max(sample.shape), _FEW_AXES)]
        sample, latents = sample @ axes, latents @ axes.astype(np.result_type(latents, np.float32))
    distances = distances_between(sample)
    peaks = peak_labels(np.maximum(distances, np.maximum.outer(floors, floors)))
    if (count := len(np.unique(peaks))) == 1:
        log.info(f"The {noun} form no clusters: ToMATo finds one peak in their density.")
        return np.zeros(len(latents), int)
    log.info(
        f"The {noun} form {count} clusters, with silhouette"
        f" {silhouettes(distances, peaks).mean():.2f}. They are the peaks that ToMATo finds in"
        " their density."
    )
    return peaks if len(rows) == len(latents) else peaks[nearest_rows(latents, latents[rows])]


def _novelty(latents: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
    """Return each member's Novelty, followed by that of any others among those members."""
    count, rows = len(latents), sample_rows(len(latents), _SAMPLE)
    reach = min(_NOVELTY_NEIGHBOUR, max(count // 4, 1), count - 1)
    judged = latents if others is None else np.vstack([latents, others])
    is_sampled, distances = np.isin(np.arange(len(judged)), rows), np.empty(len(judged))
    for part, squares in squared_distances(judged, latents[rows]):
        # A member of the sample finds itself first.
        squares.partition(reach, axis=1)
        before = squares[:, : max(reach, 1)].max(axis=1)
        distances[part] = np.where(is_sampled[part], squares[:, reach], before)
    distances[distances < _ROUND_OFF * np.square(latents[rows]).sum(axis=1).max()] = 0
    distances = np.sqrt(distances)
    return np.asarray(distances / (np.median(distances[:count]) or distances[:count].mean() or 1))


def typical_members(latents: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Return 1 for the member nearest each cluster's mean, and 0 for the others."""
    typical = np.zeros(len(latents), np.uint8)
    for rows in rows_by(clusters):
        offsets = standardized(latents[rows])
        typical[rows[np.argmin(np.einsum("ij,ij->i", offsets, offsets))]] = 1
    return typical


def cluster_measures(
    latents: np.ndarray, count: int | Auto = AUTO, noun: str = "members"
) -> Columns:
    """Return what `cluster_columns` does. `noun` names the rows in the report."""
    scaled = standardized(latents)
    labels = _density_peaks(latents, noun) if count == AUTO else _k_means(scaled, count)
    _, firsts, labels, sizes = np.unique(labels, True, True, True)
    clusters = np.argsort(np.lexsort((firsts, -sizes)))[labels]
    typical = typical_members(scaled, clusters)
    return {"Cluster": clusters, "Typical": typical, "Novelty": _novelty(scaled)}


def measures_among(new: np.ndarray, latents: np.ndarray, clusters: np.ndarray) -> Columns:
    """Give new members the Cluster of their nearest known member, and their Novelty among those."""
    own = clusters[nearest_rows(new, latents)]
    novelty = _novelty(standardized(latents), standardized(new, latents))[len(latents) :]
    return {"Cluster": own, "Typical": typical_members(new, own), "Novelty": novelty}


def cluster_columns(latents: Any, count: int | Auto = AUTO) -> Columns:
    """Return the columns Cluster, Typical and Novelty of (member, latent) vectors.

    Clusters are the peaks that ToMATo finds in the members' density. They are numbered from the
    largest, so Cluster is 0 throughout if there is one peak. With a `count`, k-means makes that
    many. Typical is 1 for the member nearest each cluster's mean. Novelty is the distance to the
    tenth nearest member, over its median.

    >>> import morse_atlas as ma
    >>> blob = np.random.default_rng(0).normal(size=(100, 8))
    >>> [len({*ma.cluster_columns(p)["Cluster"]}) for p in (blob, np.vstack([blob, blob + 5]))]
    [1, 2]
    """
    return cluster_measures(checked_latents(latents), count)
