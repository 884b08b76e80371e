"""Clusters, their typical members, and outliers. All are found in latent space, not on the map."""

from typing import Any

import numpy as np

from morse_atlas.core.analysis.cluster_tree import branch_labels
from morse_atlas.core.analysis.distances import distances_between, silhouettes
from morse_atlas.core.maps.projection import checked_latents
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns
from morse_atlas.core.time.series import rows_by
from morse_atlas.core.vectors.neighbours import sample_rows, squared_distances, standardized

_SAMPLE = 2000  # Clusters and neighbours are looked for among so many members.
_ROUND_OFF = 1e-5  # What float32 leaves between equal members, as a share of their length.
_NOVELTY_NEIGHBOUR = 10


def _k_means(latents: np.ndarray, count: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    sample = latents[sample_rows(len(latents), _SAMPLE)]
    if (count := min(count, len(np.unique(sample.round(4), axis=0)))) < 2:
        return np.zeros(len(latents), int)
    return KMeans(count, n_init=10, random_state=0).fit(sample).predict(latents)


def _significant_clusters(latents: np.ndarray, noun: str) -> np.ndarray:
    """Members outside the clusters' cores, or outside the sample, join the nearest core."""
    sample = latents[sample_rows(len(latents), _SAMPLE)].astype(np.float64)
    floors = _ROUND_OFF * np.linalg.norm(sample, axis=1)
    distances = np.maximum(distances_between(sample), np.maximum.outer(floors, floors))
    np.fill_diagonal(distances, 0)
    cores = branch_labels(distances) if len(sample) > 1 else np.full(1, -1)
    if not (is_core := cores >= 0).any():
        log.info(f"The {noun} form no clusters: no gap between them is significant.")
        return np.zeros(len(latents), int)
    nearest = squared_distances(latents, sample[is_core])
    labels = cores[is_core][np.concatenate([squares.argmin(axis=1) for _, squares in nearest])]
    score = silhouettes(distances, labels[sample_rows(len(latents), _SAMPLE)]).mean()
    log.info(f"The {noun} form {len({*labels})} clusters, with silhouette {score:.2f}.")
    return labels


def _novelty(latents: np.ndarray) -> np.ndarray:
    count, rows = len(latents), sample_rows(len(latents), _SAMPLE)
    reach = min(_NOVELTY_NEIGHBOUR, max(count // 4, 1), count - 1)
    is_sampled, distances = np.isin(np.arange(count), rows), np.empty(count)
    for part, squares in squared_distances(latents, latents[rows]):
        # A member of the sample finds itself first.
        squares.partition(reach, axis=1)
        before = squares[:, :reach].max(axis=1, initial=0)
        distances[part] = np.where(is_sampled[part], squares[:, reach], before)
    distances[distances < _ROUND_OFF * np.square(latents[rows]).sum(axis=1).max()] = 0
    distances = np.sqrt(distances)
    return distances / (np.median(distances) or distances.mean() or 1.0)


def typical_members(latents: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """1 for the member nearest each cluster's mean, else 0."""
    typical = np.zeros(len(latents), np.uint8)
    for rows in rows_by(clusters):
        offsets = standardized(latents[rows])
        typical[rows[np.argmin(np.einsum("ij,ij->i", offsets, offsets))]] = 1
    return typical


def cluster_measures(
    latents: np.ndarray, count: int | Auto = AUTO, noun: str = "members"
) -> Columns:
    """As `cluster_columns`. `noun` names the rows in the report."""
    scaled = standardized(latents)
    labels = _significant_clusters(latents, noun) if count == AUTO else _k_means(scaled, count)
    _, firsts, labels, sizes = np.unique(labels, True, True, True)
    clusters = np.argsort(np.lexsort((firsts, -sizes)))[labels]
    typical = typical_members(scaled, clusters)
    return {"Cluster": clusters, "Typical": typical, "Novelty": _novelty(scaled)}


def cluster_columns(latents: Any, count: int | Auto = AUTO) -> Columns:
    """The columns Cluster, Typical and Novelty of (member, latent) vectors.

    Cluster is numbered from the largest, and is 0 throughout if there are no clusters. With a
    `count`, k-means makes that many. Typical is 1 for the member nearest each cluster's mean.
    Novelty is the distance to the tenth nearest member, over its median.

    >>> import morse_atlas as ma
    >>> blob = np.random.default_rng(0).normal(size=(100, 8))
    >>> [len({*ma.cluster_columns(p)["Cluster"]}) for p in (blob, np.vstack([blob, blob + 5]))]
    [1, 2]
    """
    return cluster_measures(checked_latents(latents), count)
