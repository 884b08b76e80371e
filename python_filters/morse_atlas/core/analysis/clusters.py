"""Clusters, their typical members, and outliers. All are found in latent space, not on the map."""

from typing import Any

import numpy as np

from morse_atlas.core.analysis.cluster_search import AXES, SAMPLE, found_clusters
from morse_atlas.core.analysis.distances import ROUND_OFF
from morse_atlas.core.analysis.tracks import rows_by
from morse_atlas.core.maps.axes import principal_components
from morse_atlas.core.maps.neighbours import sample_rows, squared_distances, standardized
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns

_NOVELTY_NEIGHBOUR = 10
_NOVELTY_PAIRS = 2**24
_LEAST_NOVELTY_SAMPLE = 1500


def _k_means(latents: np.ndarray, count: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    rows = sample_rows(len(latents), 2 * SAMPLE)
    points = latents @ principal_components(latents[rows].astype(np.float64), AXES)[0]
    if (count := min(count, len(np.unique(points[rows].round(4), axis=0)))) < 2:
        return np.zeros(len(latents), int)
    return KMeans(count, n_init=10, random_state=0).fit(points[rows]).predict(points)


def _clusters(latents: np.ndarray, count: int | Auto, noun: str) -> np.ndarray:
    if count != AUTO:
        labels = _k_means(latents, count)
    else:
        labels, silhouette = found_clusters(latents)
        log.info(
            f"The {noun} form {labels.max() + 1} clusters, with silhouette {silhouette:.2f}."
            if labels.any()
            else f"The {noun} form no clusters: no gap between them is significant."
        )
    _, firsts, labels, sizes = np.unique(labels, True, True, True)
    return np.argsort(np.lexsort((firsts, -sizes)))[labels]


def _novelty(latents: np.ndarray) -> np.ndarray:
    count = len(latents)
    rows = sample_rows(count, max(_NOVELTY_PAIRS // count, _LEAST_NOVELTY_SAMPLE))
    reach = min(_NOVELTY_NEIGHBOUR, max(count // 4, 1), count - 1)
    is_sampled, distances = np.isin(np.arange(count), rows), np.empty(count)
    for part, squares in squared_distances(latents, latents[rows]):
        # A member of the sample finds itself first.
        squares.partition(reach, axis=1)
        before = squares[:, :reach].max(axis=1, initial=0)
        distances[part] = np.sqrt(np.where(is_sampled[part], squares[:, reach], before))
    distances[distances < ROUND_OFF * np.linalg.norm(latents[rows], axis=1).max()] = 0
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
    latents = standardized(latents)
    clusters = _clusters(latents, count, noun)
    typical = typical_members(latents, clusters)
    return {"Cluster": clusters, "Typical": typical, "Novelty": _novelty(latents)}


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
    return cluster_measures(np.asarray(latents), count)
