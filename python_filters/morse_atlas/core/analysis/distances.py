"""Distances among a few thousand points at most, and how well they separate clusters."""

import numpy as np

from morse_atlas.core.vectors.neighbours import squared_distances


def distances_between(points: np.ndarray) -> np.ndarray:
    """Return the square matrix of Euclidean distances."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    distances = np.sqrt(np.concatenate([part for _, part in squared_distances(centred, centred)]))
    np.fill_diagonal(distances, 0)
    return np.minimum(distances, distances.T)


def silhouettes(distances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return Rousseeuw's silhouette of each point, from -1 to 1, for two or more clusters."""
    own = labels[:, np.newaxis] == np.unique(labels)
    sizes = own.sum(axis=0)
    means = distances @ own / np.maximum(sizes - own, 1)
    within, between = means[own], np.where(own, np.inf, means).min(axis=1)
    scores = (between - within) / np.maximum(np.maximum(between, within), 1e-30)
    return np.where(own @ sizes > 1, scores, 0)
