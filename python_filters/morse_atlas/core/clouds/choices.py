"""Sigma and the starting points, chosen from the data."""

import numpy as np
from scipy.optimize import brentq
from scipy.spatial.distance import cdist

from morse_atlas.core.clouds.complexes import persistence, rips_complex
from morse_atlas.core.clouds.frames import principal_axes
from morse_atlas.core.clouds.gaps import valley_at
from morse_atlas.core.clouds.gaussians import Gaussians
from morse_atlas.core.clouds.sampling import SAMPLE_SIZE, even_rows, random_rows
from morse_atlas.core.clouds.stopping import LoopWatch

EMPTY = 0.1  # Space counts as empty below this share of the median density.

# Times the root of the number of points. In the plane, as many lie within a smaller radius.
_NEIGHBOURS, _NEIGHBOURS_IN_THE_PLANE = 1.1, 1.5
_PROBES = 128
_NARROWEST, _WIDEST = 1e-4, 10.0  # In root mean square distances.
_SMALLEST_RADIUS = 2.0  # In sigmas.
_SUBSET_SHARE, _FEWEST_MOVED = 10, 100
MOST_MOVED = SAMPLE_SIZE // _SUBSET_SHARE
_CENSUS = 20_000  # Enough points to count those on a thin bridge.
_DENSE = 0.6  # Of the median density.
_FRINGE, _FRINGE_REACH = 0.4, 3.0  # Of the highest density within this many sigmas.


def bandwidth(sample: np.ndarray) -> float:
    """The sigma at which the typical one of n points feels about √n others.

    `sample` is in random order. This follows the data's own dimension and thickness, where a rule
    from its variance would blur clusters and thin curves.
    """
    squared = cdist(sample[:_PROBES], sample, "sqeuclidean")
    mean = squared.mean()
    if mean == 0:
        return 1.0
    exponents = (squared / (-2 * mean)).astype(np.float32)
    is_flat = len(principal_axes(sample[:_PROBES])[0]) <= 2
    neighbours = _NEIGHBOURS_IN_THE_PLANE if is_flat else _NEIGHBOURS
    wanted = 1 + min(neighbours * np.sqrt(len(sample)), (len(sample) - 1) / 2)

    def surplus(log_sigma: float) -> float:
        weights = np.exp(np.maximum(exponents * np.float32(np.exp(-2 * log_sigma)), -30))
        return float(np.log(np.median(weights.sum(axis=1)) / wanted))

    low, high = np.log(_NARROWEST), np.log(_WIDEST)
    log_sigma = low if surplus(low) >= 0 else brentq(surplus, low, high, xtol=1e-3)
    return float(np.exp(log_sigma) * np.sqrt(mean))


def would_collapse(sample: np.ndarray) -> bool:
    """Whether the bandwidth spans the whole cloud, as it does for few points in many dimensions.

    The iteration then sees one blob, and pulls any shape into its middle.
    """
    radius = np.sqrt(sample.var(axis=0).sum())
    return bool(radius < _SMALLEST_RADIUS * bandwidth(sample))


def local_dimension(sample: np.ndarray) -> float:
    """The power of sigma by which a typical point's neighbourhood grows, at the bandwidth."""
    squared = cdist(sample[:_PROBES], sample, "sqeuclidean") / bandwidth(sample) ** 2
    weights = np.exp(-0.5 * np.minimum(squared, 100))
    return float(np.median((weights * squared).sum(axis=1) / weights.sum(axis=1)))


def even_start(points: np.ndarray, data: Gaussians, random: np.random.Generator) -> np.ndarray:
    """Rows spread evenly over the data, without the outliers that would lag behind the rest."""
    rows = random_rows(len(points), SAMPLE_SIZE, random)
    sample, count = points[rows], max(len(rows) // _SUBSET_SHARE, _FEWEST_MOVED)
    density, _ = data.at(sample)
    density /= np.median(density)
    wide, narrow = (
        rows[kept][even_rows(sample[kept], count)]
        for kept in (density >= EMPTY, _off_the_fringe(sample, density, data.sigma))
    )
    # What looks like a fringe may be the thin part of a loop.
    watch = LoopWatch(sample, data.sigma)
    watch.all_kept_in(points[wide])
    if not watch.has_seen_a_loop or watch.all_kept_in(points[narrow]):
        return narrow
    census = points[random_rows(len(points), _CENSUS, random)]
    return narrow if _is_ring_of_clusters(points[narrow], census, data.sigma) else wide


def _is_ring_of_clusters(points: np.ndarray, census: np.ndarray, sigma: float) -> bool:
    """Whether a real gap opened where the fringe was, so that only outliers had closed the loop."""
    rips = rips_complex(points)
    births = persistence(rips, 1)[1][:1, 0]
    valleys = [valley_at(birth, rips, census, sigma) for birth in births]
    return any(valley.is_gap and not valley.is_bridged for valley in valleys)


def _off_the_fringe(points: np.ndarray, density: np.ndarray, sigma: float) -> np.ndarray:
    """Which points are dense, or sparse but with nothing much denser nearby."""
    kept = density >= _DENSE
    sparse = ~kept & (density >= EMPTY)
    near = cdist(points[sparse], points) < _FRINGE_REACH * sigma
    kept[sparse] = density[sparse] >= _FRINGE * (near * density).max(axis=1)
    return kept
