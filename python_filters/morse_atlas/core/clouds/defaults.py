"""The automatic bandwidth and starting points of the de-noising."""

import numpy as np
from scipy.optimize import brentq
from scipy.spatial.distance import cdist

from morse_atlas.core.clouds.gaussians import Gaussians
from morse_atlas.core.clouds.sampling import SAMPLE_SIZE, farthest_rows, random_rows

RESOLUTION = 2.0  # In sigmas. De-noising blurs smaller features.
MIN_SUBSET, MAX_SUBSET = 100, 200

_NEIGHBOURS = 1.1  # Times the square root of the number of points.
_PROBES = 128  # How many points the bandwidth is measured at.
_MIN_DENSITY = 0.1  # Of the median density.
_MIN_LOCAL_DENSITY, _LOCAL_RADIUS = 0.5, 3.0  # Of the highest density within this many sigmas.


def bandwidth(sample: np.ndarray) -> float:
    """The sigma at which the Gaussian weights of the median one of n points add up to about √n.

    `sample` is in random order. A rule from the variance, such as Silverman's, would blur clusters
    and thin curves.
    """
    squared = cdist(sample[:_PROBES], sample, "sqeuclidean")
    mean = squared.mean()
    if mean == 0:
        return 1.0
    exponents = (squared / (-2 * mean)).astype(np.float32)
    wanted = 1 + min(_NEIGHBOURS * np.sqrt(len(sample)), (len(sample) - 1) / 2)

    def surplus(log_sigma: float) -> float:
        weights = np.exp(np.maximum(exponents * np.float32(np.exp(-2 * log_sigma)), -30))
        return float(np.log(np.median(weights.sum(axis=1)) / wanted))

    low, high = np.log(np.finfo(np.float32).eps), np.log(squared.max() / mean)
    log_sigma = low if surplus(low) >= 0 else brentq(surplus, low, high + 1, xtol=1e-3)
    return float(np.exp(log_sigma) * np.sqrt(mean))


def would_collapse(sample: np.ndarray) -> bool:
    """Whether the bandwidth spans the whole cloud, as it does for few points in many dimensions.

    The density then has one mode, and de-noising moves all points to it.
    """
    return bool(np.sqrt(sample.var(axis=0).sum()) < RESOLUTION * bandwidth(sample))


def local_dimension(sample: np.ndarray) -> float:
    """The power of sigma by which the median point's weights grow, at the bandwidth."""
    squared = cdist(sample[:_PROBES], sample, "sqeuclidean") / bandwidth(sample) ** 2
    weights = np.exp(-0.5 * np.minimum(squared, 100))
    return float(np.median((weights * squared).sum(axis=1) / weights.sum(axis=1)))


def starting_rows(points: np.ndarray, data: Gaussians, random: np.random.Generator) -> np.ndarray:
    """A farthest-point sample of the points that are neither outliers nor in a cluster's tails."""
    rows = random_rows(len(points), SAMPLE_SIZE, random)
    density, _ = data.at(sample := points[rows])
    density /= np.median(density)
    kept = density >= _MIN_LOCAL_DENSITY
    # A sparse part of the shape differs from a tail in that nothing much denser is near.
    sparse = ~kept & (density >= _MIN_DENSITY)
    near = cdist(sample[sparse], sample) < _LOCAL_RADIUS * data.sigma
    kept[sparse] = density[sparse] >= _MIN_LOCAL_DENSITY * (near * density).max(axis=1)
    count = max(MAX_SUBSET * len(rows) // SAMPLE_SIZE, MIN_SUBSET)
    return rows[kept][farthest_rows(sample[kept], count)]
