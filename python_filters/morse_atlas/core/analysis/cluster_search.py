"""The best significant partition of latent vectors, which may be none."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh

from morse_atlas.core.analysis.cluster_tree import significant_splits
from morse_atlas.core.analysis.distances import ROUND_OFF, distances_between, silhouettes
from morse_atlas.core.analysis.tracks import numbers_of, rows_by
from morse_atlas.core.maps.axes import principal_components
from morse_atlas.core.maps.neighbours import sample_rows, squared_distances

AXES = 32
SAMPLE = 1000
_FEWEST_FOR_NOISE = 5
_NOISE_SPREADS, _NOISE_FACTOR = 5, 6  # Two floors of noise, from the median axis's variance.
_MANY_CLUSTERS = 16
_FEWEST_EXACT_REPEATS = 6
_STRUNG_OUT = 1.6  # The distance to the farthest clump over that to the nearest.
_CLEAR_SILHOUETTE = 0.5
_GRAPH_NEIGHBOURS, _GRAPH_AXES = 20, 4
_FEWEST_FOR_A_GRAPH, _LEAST_GRAPH_DIMENSION = 200, 3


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
    return sorted({min(count, AXES) for count in counts if count})


def _partitions(points: np.ndarray) -> Iterator[np.ndarray]:
    """Labels from the widest significant gap alone, then from the two widest, and so on."""
    distances = distances_between(points)
    distances = np.maximum(distances, ROUND_OFF * distances.max())
    splits, cores = significant_splits(distances), np.full(len(points), -1)
    for number, (first, second) in enumerate(splits):
        cores[cores == cores[first[0]]] = -1
        cores[first], cores[second] = 2 * number, 2 * number + 1
        if number + 1 < _MANY_CLUSTERS or number + 1 == len(splits):
            inside = np.flatnonzero(cores >= 0)
            labels, outside = cores.copy(), np.flatnonzero(cores < 0)
            labels[outside] = cores[inside[distances[np.ix_(outside, inside)].argmin(axis=1)]]
            yield np.unique(labels, return_inverse=True)[1]


def _eigenmap(distances: np.ndarray) -> np.ndarray | None:
    """The Laplacian eigenmap of the nearest-neighbour graph; None if it would mislead.

    It widens the chance gaps of a thin continuum, so the points must be many and of high dimension.
    """
    if len(distances) < _FEWEST_FOR_A_GRAPH:
        return None
    ranks = [_GRAPH_NEIGHBOURS, 2 * _GRAPH_NEIGHBOURS]
    near, far = np.partition(distances, ranks, axis=1)[:, ranks].T
    if np.median(far) >= 2 ** (1 / _LEAST_GRAPH_DIMENSION) * np.median(near):
        return None
    links = (distances <= near[:, np.newaxis]).astype(np.float32)
    # One-way links, such as an outlier's into another family, count little.
    links = links * links.T + 0.1 * (links + links.T)
    scales = links.sum(axis=1, keepdims=True) ** -0.5
    leading = len(links) - _GRAPH_AXES - 1, len(links) - 1
    return eigh(links * scales * scales.T, subset_by_index=leading)[1] * scales


def _best_partition(
    points: np.ndarray, distances: np.ndarray, counts: list[int]
) -> tuple[np.ndarray, int]:
    """The significant one of best silhouette, and on how many of the axes it was found.

    Wide families in many dimensions have gaps that only their neighbour graph shows.
    """
    labels, best, used = np.zeros(len(points), int), 0.0, points.shape[1]
    for count in counts:
        for candidate in _partitions(points[:, :count]):
            if (score := silhouettes(distances, candidate).mean()) > best:
                labels, best, used = candidate, score, count
    if best < _CLEAR_SILHOUETTE and (embedded := _eigenmap(distances)) is not None:
        finest = [labels, *_partitions(embedded)][-1]
        if finest.max() > labels.max():
            return finest, points.shape[1]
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
    return found_clusters(centres)[0][clumps] if is_strung_out else None


def found_clusters(latents: np.ndarray) -> tuple[np.ndarray, float]:
    """Labels, and their silhouette. Without a significant gap, all labels are 0."""
    rows = sample_rows(len(latents), SAMPLE)
    axes, squares = principal_components(sample := latents[rows].astype(np.float64), AXES)
    if not len(squares):
        return np.zeros(len(latents), int), 0.0
    points, used = latents @ axes.astype(np.float32), axes.shape[1]
    distances = distances_between(points[rows])
    firsts = np.argmax(distances <= ROUND_OFF * distances.max(), axis=1)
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
