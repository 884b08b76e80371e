"""How often the default verdict is right, for each kind of cloud on its own."""

import itertools

import numpy as np
import pytest

import morse_atlas as ma
from tests.core.clouds.generators import (
    clusters_on_an_oval,
    is_exactly,
    measured,
    noisy_oval,
    skewed_blob,
    window_frame,
)

CLOUDS = {
    "oval": (lambda r: noisy_oval(r, 400, 0.12), (1, 1)),
    "large and small oval": (
        lambda r: np.r_[noisy_oval(r, 400, 0.1), 0.1 * noisy_oval(r, 300, 0.1) + 2],
        (2, 2),
    ),
    "window frame": (window_frame, (1, 4)),
    "oval in 30 noisy dimensions": (
        lambda r: r.normal(np.pad(noisy_oval(r, 600, 0), ((0, 0), (0, 28))), 0.2),
        (1, 1),
    ),
    "ring of clusters": (lambda r: clusters_on_an_oval(r, 7, 0.06), (7, 0)),
    "open arc": (lambda r: noisy_oval(r, 400, 0.06, turns=0.8), (1, 0)),
    "skewed blob": (skewed_blob, (1, 0)),
    "density that falls from a corner": (lambda r: r.weibull(0.9, (600, 2)), (1, 0)),
    "blob with a far outlier": (lambda r: np.r_[skewed_blob(r), [[300, 0]]], (1, 0)),
    "counts": (lambda r: r.binomial(12, 0.3, (500, 2)), (1, 0)),
    "rounded oval": (lambda r: np.rint(6 * noisy_oval(r, 500, 0.12)), (1, 1)),
    "copies": (lambda r: np.tile(skewed_blob(r, 200), (20, 1)), (1, 0)),
    "duplicates": (lambda r: measured(r, skewed_blob(r, 250), 2, 0.03), (1, 0)),
    "triplicates that overlap": (lambda r: measured(r, skewed_blob(r, 200), 3, 0.15), (1, 0)),
    "1 to 7 replicates, shuffled": (
        lambda r: r.permutation(measured(r, skewed_blob(r, 250), r.integers(1, 8, 250), 0.03)),
        (1, 0),
    ),
    "oval of quadruplicates": (lambda r: measured(r, noisy_oval(r, 250, 0.12), 4, 0.02), (1, 1)),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_the_verdict_is_right_and_resolved(name):
    """Wald's sequential test: each wrong verdict must be made up for by ten more right ones.

    It rejects a verdict that is wrong one time in five with a chance of 85%.
    """
    (make, expected), lead, seeds = CLOUDS[name], 0, itertools.count()
    while -20 < lead < 10:
        found = ma.betti_numbers(make(np.random.default_rng(next(seeds))))
        lead += 1 if is_exactly(found, expected) else -10
    assert lead > 0
