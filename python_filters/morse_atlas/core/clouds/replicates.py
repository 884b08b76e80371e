"""Repeated measurements of a point, which the tests for holes must count once.

Between n points measured three times each, chance leaves the holes of n points, not those of 3n.
"""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from morse_atlas.core.clouds.cloud import Data
from morse_atlas.core.clouds.cycles import MAX_POINTS
from morse_atlas.core.clouds.frames import Frame
from morse_atlas.core.clouds.geodesics import MIN_POINTS, MIN_POINTS_FOR_A_HOLE
from morse_atlas.core.clouds.neighbours import neighbour_count
from morse_atlas.core.clouds.sampling import SAMPLE_SIZE, random_rows
from morse_atlas.core.clouds.time_steps import MIN_Z_SCORE
from morse_atlas.core.reporting import log

_MAX_AUTOCORRELATION = 0.5  # Between successive groups of rows, in any coordinate.


def without_replicates(data: Data, frame: Frame, random: np.random.Generator) -> Data:
    """The data with each group of replicates replaced by its mean; itself if it has none.

    A group of more points than a neighbourhood holds is a cluster, and stays.
    """
    rows = np.sort(random_rows(len(data.points), MAX_POINTS, random))
    if len(rows) < MIN_POINTS:
        return data
    points = frame.enter(data.points[rows])
    groups = _groups_in_space(points, _groups_of_rows(points))
    if len(kept := rows[np.unique(groups, return_index=True)[1]]) == len(rows):
        return data
    log.info(
        "The points come in tight groups, as repeated measurements do. The verdict counts each"
        f" group once, which leaves {len(kept):,}."
    )
    times = None if data.times is None else data.times[kept]
    return Data(_means(data.points[rows], groups), data.rows[kept], times)


def _groups_of_rows(points: np.ndarray) -> np.ndarray:
    """A group number for each point, shared by successive rows that are replicates.

    They are if the next row is a near neighbour far more often than by chance, and otherwise is
    unrelated. In a sorted table or along a path, it is correlated in some coordinate.
    """
    k, steps = neighbour_count(len(points)), np.diff(points, axis=0)
    radii = NearestNeighbors(n_neighbors=2 * k).fit(points).kneighbors()[0][:, -1]
    is_near = np.linalg.norm(steps, axis=1) <= radii[:-1]  # By chance, in 2k rows.
    are_replicates = 2 * k + MIN_Z_SCORE * np.sqrt(2 * k) < is_near.sum() <= k * np.sum(~is_near)
    least = 2 * (1 - _MAX_AUTOCORRELATION) * (points - points[0]).var(axis=0)
    are_replicates = are_replicates and np.all(np.mean(steps[~is_near] ** 2, axis=0) >= least)
    return np.cumsum([0, *~is_near]) if are_replicates else np.arange(len(points))


def _groups_in_space(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Merge groups that are mutual nearest neighbours, in rounds, until no clumping is left.

    If that never happens, as on a curve that bends through many dimensions, the groups stay.
    """
    merged, means = groups, _means(points, groups)
    if len(means) < MIN_POINTS or _clumping(means)[1] < MIN_Z_SCORE:
        return groups
    while True:
        nearest = NearestNeighbors(n_neighbors=1).fit(means).kneighbors()[1][:, 0]
        own = np.arange(len(means))
        pairs = np.where(nearest[nearest] == own, np.minimum(own, nearest), own)
        merged = np.unique(pairs, return_inverse=True)[1][merged]
        means = _means(points, merged)
        if not MIN_POINTS_FOR_A_HOLE[1] <= len(means) < len(own):
            return groups
        if _clumping(means)[0] <= 1:
            return merged


def _means(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sums = np.zeros((groups.max() + 1, points.shape[1]))
    np.add.at(sums, groups, points)
    return sums / np.bincount(groups)[:, None]


def _clumping(points: np.ndarray) -> tuple[float, float]:
    """How much more slowly neighbours accumulate near a point than farther out: a ratio, and its z.

    For independent points in d dimensions, with r(j) the distance to the j-th neighbour, the
    spacings j log(r(j + 1) / r(j)) are exponential with mean 1/d (Levina and Bickel, 2004). Noise
    makes the first ones smaller. Groups of m points make the first m - 1 larger.
    """
    k, probes = neighbour_count(len(points)), points[:: -(-len(points) // SAMPLE_SIZE)]
    last = min(3 * k, len(points) // 2)
    distances = NearestNeighbors(n_neighbors=last + 2).fit(points).kneighbors(probes)[0][:, 1:]
    logs = np.log(distances + 1e-12 * np.ptp(points)).mean(axis=0)
    sums, inner = np.cumsum(np.arange(1, last + 1) * np.diff(logs)), np.arange(1, k + 1)
    ratios = (sums[:k] / inner / ((sums[-1] - sums[:k] + 1e-12) / (last - inner))).clip(min=1)
    z_scores = np.log(ratios) * np.sqrt(len(probes) * inner * (last - inner) / last)
    return float(ratios.max()), float(z_scores.max())
