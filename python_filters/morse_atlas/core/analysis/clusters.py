"""Clusters, their typical members, and outliers. All are found in latent space, not on the map."""

import numpy as np

from morse_atlas.core.maps.layouts import pca
from morse_atlas.core.maps.neighbours import nearest, sample_rows, standardized
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns

_MOST_CLUSTERS = 12
_CLUSTER_AXES = 32
_CLUSTER_SAMPLE = 2000
_NOVELTY_NEIGHBOUR = 10
_NOVELTY_SAMPLE = 20_000


def _cluster(latents: np.ndarray, count: int | Auto) -> np.ndarray:
    """k-means on the main axes, with the count that gives the best silhouette."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances, silhouette_score

    rows = sample_rows(len(latents), _CLUSTER_SAMPLE)
    points = pca(latents, latents[rows], _CLUSTER_AXES)
    sample = points[rows]
    distinct = len(np.unique(sample.round(4), axis=0))
    most = min(_MOST_CLUSTERS, distinct, len(sample) // 2)
    counts = range(2, most + 1) if count == AUTO else [min(count, distinct)]
    fits = [KMeans(k, n_init=3, random_state=0).fit(sample) for k in counts]
    if len(fits) > 1:
        distances = pairwise_distances(sample)
        scores = [silhouette_score(distances, fit.labels_, metric="precomputed") for fit in fits]
        fits = [fits[np.argmax(scores)]]
        log.info(f"There are {fits[0].n_clusters} clusters, with silhouette {max(scores):.2f}.")
    labels = fits[0].predict(points) if fits else np.zeros(len(points), int)
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _novelty(latents: np.ndarray) -> np.ndarray:
    others = latents[sample_rows(len(latents), _NOVELTY_SAMPLE)]
    reach = min(_NOVELTY_NEIGHBOUR, max(len(latents) // 4, 1))
    distances = nearest(latents, others, reach + 1)[0][:, -1]
    distances[distances < 1e-3] = 0  # What rounding leaves between equal members.
    return distances / (np.median(distances) or distances.mean() or 1.0)


def cluster_columns(latents: np.ndarray, count: int | Auto = AUTO) -> Columns:
    """Cluster: numbered from the largest. Typical: 1 for the member nearest each one's mean.

    Novelty: the distance to the tenth nearest member, relative to its median.
    """
    latents = standardized(latents)
    clusters, typical = _cluster(latents, count), np.zeros(len(latents), np.uint8)
    for cluster in np.unique(clusters):
        rows = np.flatnonzero(clusters == cluster)
        offsets = latents[rows] - latents[rows].mean(axis=0)
        typical[rows[np.argmin(np.einsum("ij,ij->i", offsets, offsets))]] = 1
    return {"Cluster": clusters, "Typical": typical, "Novelty": _novelty(latents)}
