"""Recognizes a distance matrix, and turns it into points by classical scaling."""

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.maps.scaling import MAX_AXES, principal_coordinates
from morse_atlas.core.reporting import log

_ROUNDING = 1e-3  # Of the largest entry: distances are often saved with few digits.
_MIN_NEIGHBOURS_KEPT = 0.5
_AXIS_COUNTS_TRIED = 24
_PROBES = 250


def as_points(matrix: np.ndarray, refuse_similarities: bool = True) -> np.ndarray:
    """Coordinates that keep the distances if this is a distance matrix, and else the matrix.

    >>> points = as_points(np.array([[0, 3, 4], [3, 0, 5], [4, 5, 0]]))
    >>> points.shape, round(float(np.linalg.norm(points[1] - points[2])), 6)
    ((3, 2), 5.0)
    """
    distances = distances_in(matrix, refuse_similarities)
    return matrix if distances is None else classical_scaling(distances)


def distances_in(matrix: np.ndarray, refuse_similarities: bool = True) -> np.ndarray | None:
    """The full distance matrix, if this is one or one triangle of it."""
    if matrix.ndim != 2 or not 2 < len(matrix) == matrix.shape[1]:
        return None
    known = np.nan_to_num(np.asarray(matrix, np.float64), posinf=0)
    if not (np.triu(known).any() and np.tril(known).any()):
        known, matrix = known + known.T, np.fmax(matrix, matrix.T)
    tolerance = _ROUNDING * np.abs(known).max()
    if not tolerance or np.abs(known - known.T).max() > tolerance:
        return None
    if np.abs(known.diagonal()).max() > tolerance or known.min() < -tolerance:
        if not refuse_similarities:
            return None
        raise AtlasError(
            "The matrix is symmetric, but has negative entries or a diagonal that is not zero, so"
            " it may hold similarities. Turn them into distances, such as sqrt(2 - 2 r)."
        )
    if not (np.isfinite(matrix) | np.eye(len(matrix), dtype=bool)).all():
        raise AtlasError("Some distances are missing or infinite. Give every pair a number.")
    return known


def classical_scaling(distances: np.ndarray) -> np.ndarray:
    """Points shaped (point, axis). How well they keep the distances is reported."""
    values, coordinates = principal_coordinates(distances)
    # Rounding gives eigenvalues of both signs, so those below the most negative one are noise.
    negative = max(-values[-1] / values[0], 0)
    kept = values > values[0] * np.clip(2 * negative, 1e-12, _ROUNDING)
    points = coordinates[:, kept]
    if negative > _ROUNDING:
        # Further axes then stretch short distances more than long ones.
        counts = np.unique(np.geomspace(1, points.shape[1], _AXIS_COUNTS_TRIED).round().astype(int))
        candidates = (points[:, :count] for count in counts)
        points = max(candidates, key=lambda some: _distortion(distances, some)[1])
    error, share = _distortion(distances, points)
    if negative > _ROUNDING and share < _MIN_NEIGHBOURS_KEPT:
        raise AtlasError(
            f"The distances are so far from Euclidean that points would keep only {share:.0%} of"
            " the nearest neighbours. Give the coordinates that they were computed from."
        )
    found = f"{len(points):,} points in {points.shape[1]} dimensions"
    log.info(
        f"This is a distance matrix. It gives {found}, whose distances are off by {error:.1%}."
    )
    if error > 0.01:
        cause = "are not Euclidean" if negative > _ROUNDING else f"need over {MAX_AXES} axes"
        log.warning(
            f"The distances {cause}, so no points here have them exactly. The results are those of"
            f" points whose distances are off by {error:.0%}, and which keep {share:.0%} of the"
            " nearest neighbours."
        )
    return points


def _distortion(distances: np.ndarray, points: np.ndarray) -> tuple[float, float]:
    """The points' relative error of distances (stress), and their share of true near neighbours."""
    from sklearn.metrics import euclidean_distances

    from morse_atlas.core.clouds.neighbours import neighbour_count

    rows = slice(None, None, -(-len(points) // _PROBES))
    given, found = distances[rows], euclidean_distances(points[rows], points)
    k = neighbour_count(len(points))
    # Each row's own point is its nearest, and is not counted.
    nearest = np.take_along_axis(given, np.argsort(found)[:, 1 : k + 1], axis=1)
    share = np.mean(nearest <= np.sort(given)[:, [k]])
    return float(np.linalg.norm(found - given) / np.linalg.norm(given)), float(share)
