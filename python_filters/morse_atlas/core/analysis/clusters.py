"""Clusters, their typical members, and outliers. All are found in latent space, not on the map."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from morse_atlas.core.analysis.axes import principal_components
from morse_atlas.core.analysis.cluster_tree import significant_splits
from morse_atlas.core.analysis.tracks import rows_by
from morse_atlas.core.maps.neighbours import sample_rows, squared_distances, standardized
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns

_MOST_CLUSTERS = 16
_AXES = 32
_CLUSTER_SAMPLE = 1000
_NOVELTY_NEIGHBOUR = 10
_NOVELTY_PAIRS = 2**25
_LEAST_NOVELTY_SAMPLE = 1500
_ROUND_OFF = 1e-3  # What rounding leaves between equal members, as a share of the spread.


def distances_between(points: np.ndarray) -> np.ndarray:
    """The square matrix of Euclidean distances."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    distances = np.sqrt(np.concatenate([part for _, part in squared_distances(centred, centred)]))
    np.fill_diagonal(distances, 0)
    return np.minimum(distances, distances.T)


def silhouettes(distances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Rousseeuw's silhouette of each point, from -1 to 1, for two or more clusters."""
    own = labels[:, np.newaxis] == np.unique(labels)
    sizes = own.sum(axis=0)
    means = distances @ own / np.maximum(sizes - own, 1)
    within, between = means[own], np.where(own, np.inf, means).min(axis=1)
    scores = (between - within) / np.maximum(np.maximum(between, within), 1e-30)
    return np.where(own @ sizes > 1, scores, 0)


def _nearest_rows(queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.concatenate([part.argmin(axis=1) for _, part in squared_distances(queries, points)])


def _signal_axes(squares: np.ndarray, shape: tuple[int, ...]) -> int:
    """How many axes stand above white noise, by Gavish and Donoho's threshold."""
    factor = np.polyval([0.56, -0.95, 1.82, 1.43], min(shape) / max(shape))
    spectrum = np.pad(squares, (0, max(min(shape[0] - 1, shape[1]) - len(squares), 0)))
    return int(np.count_nonzero(squares > factor**2 * np.median(spectrum)))


def _partitions(points: np.ndarray, resolution: float) -> Iterator[np.ndarray]:
    """Labels from the widest significant gap alone, then from the two widest, and so on."""
    distances = distances_between(points)
    distances = np.maximum(distances, max(resolution, _ROUND_OFF * distances.max()))
    splits, cores = significant_splits(distances), np.full(len(points), -1)
    for number, (first, second) in enumerate(splits):
        cores[cores == cores[first[0]]] = -1
        cores[first], cores[second] = 2 * number, 2 * number + 1
        if number + 1 < _MOST_CLUSTERS or number + 1 == len(splits):
            inside = np.flatnonzero(cores >= 0)
            labels, outside = cores.copy(), np.flatnonzero(cores < 0)
            labels[outside] = cores[inside[distances[np.ix_(outside, inside)].argmin(axis=1)]]
            yield np.unique(labels, return_inverse=True)[1]


def _found_clusters(latents: np.ndarray) -> tuple[np.ndarray, float]:
    """Labels, and their silhouette. Without a significant gap, all labels are 0."""
    rows = sample_rows(len(latents), _CLUSTER_SAMPLE)
    axes, squares = principal_components(latents[rows], _AXES)
    labels, best, used = np.zeros(len(rows), int), 0.0, 0
    if not len(squares):
        return np.zeros(len(latents), int), best
    points = latents @ axes.astype(np.float32)
    distances = distances_between(points[rows])
    deviations = np.sqrt(np.append(squares, 0) / len(rows))
    # Noise on many axes can hide a gap, so the axes that stand above it are also tried alone.
    signal = _signal_axes(squares, (len(rows), latents.shape[1]))
    for count in sorted({min(signal, axes.shape[1]), axes.shape[1]} - {0}):
        # Points that only the projection brings together, as a lattice's rows, are no crowd.
        for candidate in _partitions(points[rows, :count], deviations[count] / 2):
            if (score := float(silhouettes(distances, candidate).mean())) > best:
                labels, best, used = candidate, score, count
    if labels.max() >= _MOST_CLUSTERS:
        # So many clumps are repeats, such as the phases of a cycle. Each counts as one point.
        centres = np.array([latents[rows[clump]].mean(axis=0) for clump in rows_by(labels)])
        labels = _found_clusters(centres)[0][labels]
        best = float(silhouettes(distances, labels).mean()) if labels.any() else 0.0
    if len(rows) < len(latents):
        nearest = _nearest_rows(points[:, :used], points[rows, :used]) if labels.any() else 0
        labels = np.broadcast_to(labels[nearest], len(latents))
    return labels, best


def _k_means(latents: np.ndarray, count: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    rows = sample_rows(len(latents), 2 * _CLUSTER_SAMPLE)
    points = latents @ principal_components(latents[rows], _AXES)[0]
    if (count := min(count, len(np.unique(points[rows].round(4), axis=0)))) < 2:
        return np.zeros(len(latents), int)
    return KMeans(count, n_init=10, random_state=0).fit(points[rows]).predict(points)


def _clusters(latents: np.ndarray, count: int | Auto, noun: str) -> np.ndarray:
    if count != AUTO:
        labels = _k_means(latents, count)
    else:
        labels, silhouette = _found_clusters(latents)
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
    distances[distances < _ROUND_OFF * np.linalg.norm(latents[rows], axis=1).max()] = 0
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
