"""The sparse average linkage gives the clusters of the full matrix."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from morse_atlas.core.findings.linkage import Paths, average_linkage


def all_distances(discs, runs, periods):
    """discs: (track, step, 4), with NaN where a track is absent."""
    apart = discs[:, None, :, :3] - discs[:, :, :3]
    apart -= periods * np.rint(apart / np.where(periods, periods, np.inf))
    shares = np.linalg.norm(apart, axis=-1) / (discs[:, None, :, 3] + discs[:, :, 3])
    common = np.isfinite(shares).sum(axis=-1)
    means = np.nansum(shares, axis=-1) / np.maximum(common, 1)
    return np.where(common, np.where(runs[:, None] == runs, 1e9, means), 3)


@pytest.mark.parametrize("seed", range(12))
def test_it_agrees_with_scipy_on_crowded_tracks_with_gaps_and_seams(seed):
    random, count, steps = np.random.default_rng(seed), 150, 1 + 4 * (seed % 3)
    periods = np.array([14.0 * (seed % 2), 0, 0])
    places = random.uniform(0, [14, 10, seed % 4], (count, 1, 3))
    places = places + random.normal(0, 0.4, (count, steps, 3)).cumsum(axis=1)
    discs = np.concatenate([places, random.uniform(0.3, 1.2, (count, steps, 1))], axis=-1)
    away = np.abs(np.arange(steps) - random.integers(steps, size=(count, 1)))
    discs[(away > 3) | (away > 0) & (random.random(away.shape) < 0.2)] = np.nan
    runs, (tracks, at) = random.integers(12, size=count), np.nonzero(np.isfinite(discs[..., 0]))

    found = average_linkage(Paths.of(tracks, at, runs[tracks], discs[tracks, at], periods), 1.5)

    tree = linkage(squareform(all_distances(discs, runs, periods), checks=False), "average")
    wanted = fcluster(tree, 1.5, "distance")
    assert 5 < len({*wanted}) < count - 20
    assert np.array_equal(found[:, None] == found, wanted[:, None] == wanted)


def test_equal_runs_tie_everywhere_and_are_still_matched():
    discs = np.tile([[0, 0, 0, 1.0], [1, 0, 0, 1]], (30, 1))
    paths = Paths.of(np.arange(60), np.zeros(60, int), np.arange(60) // 2, discs, np.zeros(3))
    found = average_linkage(paths, 1.5).reshape(30, 2)
    assert (found == found[0]).all() and found[0, 0] != found[0, 1]
