"""Distances between latent vectors."""

from collections.abc import Iterator

import numpy as np

_CHUNK_DISTANCES = 2**22


def standardized(latents: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """Centre and scale them as a whole, so that float32 serves whatever the units and offset."""
    like = latents if like is None else like
    centre = like.mean(axis=0, dtype=np.float64)
    reach = max(np.max(like.max(axis=0) - centre), np.max(centre - like.min(axis=0))) or 1.0
    exact = np.result_type(latents.dtype, np.float32)
    return ((latents - centre.astype(exact)) / exact.type(reach)).astype(np.float32, copy=False)


def squared_distances(
    queries: np.ndarray, points: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield them for a few queries at a time, so that memory stays flat."""
    lengths = np.einsum("ij,ij->i", points, points)
    step = max(_CHUNK_DISTANCES // len(points), 1)
    for start in range(0, len(queries), step):
        chunk = queries[start : start + step]
        squares = (-2 * chunk) @ points.T
        squares += lengths
        squares += np.einsum("ij,ij->i", chunk, chunk)[:, np.newaxis]
        yield slice(start, start + step), np.maximum(squares, 0, out=squares)


def nearest(queries: np.ndarray, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances to each query's nearest points, and their rows, nearest first."""
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=min(count, len(points))).fit(points).kneighbors(queries)


def nearest_rows(queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the row of each query's nearest point."""
    parts = squared_distances(standardized(queries, points), standardized(points))
    return np.concatenate([squares.argmin(axis=1) for _, squares in parts])


def rows_like(vectors: np.ndarray, picked: np.ndarray, count: int) -> np.ndarray:
    """Return the other rows that are nearest to any of the picked rows, the nearest first."""
    scaled = standardized(vectors)
    parts = squared_distances(scaled, scaled[picked])
    gaps = np.concatenate([squares.min(axis=1) for _, squares in parts])
    others = np.setdiff1d(np.arange(len(vectors)), picked)
    return others[np.argsort(gaps[others], kind="stable")[:count]]


def sample_rows(count: int, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(count)[:most])
