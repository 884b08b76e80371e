"""Clusters, their typical members, and outliers. All are found in latent space, not on the map."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from morse_atlas.core.analysis.axes import principal_components
from morse_atlas.core.analysis.cluster_tree import significant_splits
from morse_atlas.core.analysis.tracks import numbers_of, rows_by
from morse_atlas.core.maps.neighbours import sample_rows, squared_distances, standardized
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns

_MANY_CLUSTERS = 16
_FEWEST_EXACT_REPEATS = 6
_STRUNG_OUT = 1.6  # The distance to the farthest clump over that to the nearest.
_AXES = 32
_FEWEST_FOR_NOISE = 5
_NOISE_SPREADS, _NOISE_FACTOR = 5, 6  # Two floors of noise, from the median axis's variance.
_CLUSTER_SAMPLE = 1000
_NOVELTY_NEIGHBOUR = 10
_NOVELTY_PAIRS = 2**24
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


def _axis_counts(squares: np.ndarray, most: int) -> list[int]:
    """On how many principal axes to look for gaps. Noise on many can hide what a few show.

    most: how many axes the points could span. The median one is taken for noise.
    """
    counts = {len(squares)}
    if most >= _FEWEST_FOR_NOISE:
        spectrum = np.pad(squares, (0, max(most - len(squares), 0)))
        noise = np.median(spectrum)
        spread = np.median(np.abs(spectrum - noise))
        floors = noise + _NOISE_SPREADS * spread, _NOISE_FACTOR * noise
        counts |= {int(np.count_nonzero(spectrum > floor)) for floor in floors}
    return sorted({min(count, _AXES) for count in counts if count})


def _partitions(points: np.ndarray) -> Iterator[np.ndarray]:
    """Labels from the widest significant gap alone, then from the two widest, and so on."""
    distances = distances_between(points)
    distances = np.maximum(distances, _ROUND_OFF * distances.max())
    splits, cores = significant_splits(distances), np.full(len(points), -1)
    for number, (first, second) in enumerate(splits):
        cores[cores == cores[first[0]]] = -1
        cores[first], cores[second] = 2 * number, 2 * number + 1
        if number + 1 < _MANY_CLUSTERS or number + 1 == len(splits):
            inside = np.flatnonzero(cores >= 0)
            labels, outside = cores.copy(), np.flatnonzero(cores < 0)
            labels[outside] = cores[inside[distances[np.ix_(outside, inside)].argmin(axis=1)]]
            yield np.unique(labels, return_inverse=True)[1]


def _best_partition(
    points: np.ndarray, distances: np.ndarray, counts: list[int]
) -> tuple[np.ndarray, int]:
    """The significant one of best silhouette, and on how many of the axes it was found."""
    labels, best, used = np.zeros(len(points), int), 0.0, points.shape[1]
    for count in counts:
        for candidate in _partitions(points[:, :count]):
            if (score := silhouettes(distances, candidate).mean()) > best:
                labels, best, used = candidate, score, count
    return labels, used


def _joined_repeats(latents: np.ndarray, clumps: np.ndarray, fewest: int) -> np.ndarray | None:
    """Labels from clustering the clumps' centres, if they are many and lie along a continuum.

    Such clumps are repeats, like the phases of a cycle or the replicates of a parameter sweep.
    """
    if clumps.max() + 1 < fewest or np.median(np.bincount(clumps)) < 2:
        return None
    centres = np.array([latents[rows].mean(axis=0) for rows in rows_by(clumps)])
    ordered = np.sort(distances_between(centres), axis=1)
    is_strung_out = np.median(ordered[:, -1]) > _STRUNG_OUT * np.median(ordered[:, 1])
    return _found_clusters(centres)[0][clumps] if is_strung_out else None


def _found_clusters(latents: np.ndarray) -> tuple[np.ndarray, float]:
    """Labels, and their silhouette. Without a significant gap, all labels are 0."""
    rows = sample_rows(len(latents), _CLUSTER_SAMPLE)
    axes, squares = principal_components(sample := latents[rows], _AXES)
    if not len(squares):
        return np.zeros(len(latents), int), 0.0
    points, used = latents @ axes.astype(np.float32), axes.shape[1]
    distances = distances_between(points[rows])
    firsts = np.argmax(distances <= _ROUND_OFF * distances.max(), axis=1)
    labels = _joined_repeats(sample, numbers_of([firsts], len(rows)), _FEWEST_EXACT_REPEATS)
    if labels is None:
        counts = _axis_counts(squares, min(len(rows) - 1, latents.shape[1]))
        labels, used = _best_partition(points[rows], distances, counts)
        if (joined := _joined_repeats(sample, labels, _MANY_CLUSTERS + 1)) is not None:
            labels = joined
    if not labels.any():
        return np.zeros(len(latents), int), 0.0
    silhouette = float(silhouettes(distances, labels).mean())
    if len(rows) < len(latents):
        labels = labels[_nearest_rows(points[:, :used], points[rows, :used])]
    return labels, silhouette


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
