"""The clusters of known partitions, beside HDBSCAN's, and how often a continuum is cut."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from sklearn import cluster, datasets
from sklearn.metrics import adjusted_rand_score

import morse_atlas as ma
from benchmarks import analysis_cases as cases
from benchmarks.analysis_rates import rate
from benchmarks.measure import print_table
from morse_atlas.core.reporting import muted

TRIALS = {8: 100, 16: 100, 30: 100, 200: 40, 2000: 10}  # By the number of members.


def partitions() -> Iterator[tuple[Any, ...]]:
    """Yield names, points and labels."""
    random = np.random.default_rng(0)
    yield "Three blobs, 6 deviations apart", *cases.blobs(random, 1000, 3, 6)
    yield "The same with 100,000 members", *cases.blobs(random, 100_000, 3, 6)
    yield "Six blobs, 8 apart", *cases.blobs(random, 300, 6, 8)
    points, labels = cases.blobs(random, 100, 2, 28)
    yield "Two, each row three times", random.normal(points.repeat(3, 0), 0.01), labels.repeat(3)
    yield "Twenty blobs of 15", *cases.blobs(random, 300, 20, 30)
    yield "Forty blobs of 50", *cases.blobs(random, 2000, 40, 30)
    yield "Two moons", *datasets.make_moons(500, noise=0.06, random_state=0)
    yield "scikit-learn's digits", *datasets.load_digits(return_X_y=True)
    wine, labels = datasets.load_wine(return_X_y=True)
    yield "Its wines, standardized", wine / wine.std(axis=0), labels
    atlas = ma.embed("synth:20000", method="pca", reconstruction_error=False)
    for count in 2000, 20_000:
        yield f"{count:,} SYNTH fields", atlas.latents[:count], atlas.columns["Family"][:count]


def scores(name: str, points: np.ndarray, labels: np.ndarray) -> list[object]:
    found, rows = ma.cluster_columns(points)["Cluster"], slice(2000)
    theirs = adjusted_rand_score(labels[rows], cluster.HDBSCAN(copy=True).fit_predict(points[rows]))
    return [name, found.max() + 1, f"{adjusted_rand_score(labels, found):.2f}", f"{theirs:.2f}"]


def is_cut(random: Generator, make: cases.Maker, count: int) -> bool:
    return bool(ma.cluster_columns(make(random, count))["Cluster"].any())


def finds_blobs(random: Generator, count: int, number: int, apart: float) -> bool:
    points, labels = cases.blobs(random, count, number, apart)
    return bool(adjusted_rand_score(labels, ma.cluster_columns(points)["Cluster"]) > 0.9)


def main() -> None:
    gaps = 6, 8, 12, 20
    with muted():
        print_table(
            ["Points", "Clusters", "Adjusted Rand index", "HDBSCAN's, of at most 2,000"],
            (scores(*case) for case in partitions()),
        )
        print_table(
            ["Given clusters", *(f"{count} members" for count in TRIALS)],
            (
                [name, *(rate(is_cut, make, count, trials=n) for count, n in TRIALS.items())]
                for name, make in cases.UNCLUSTERED.items()
            ),
        )
        print_table(
            ["Blobs found, in members", *(f"{gap} deviations apart" for gap in gaps)],
            (
                [f"{k} in {n}", *(rate(finds_blobs, n, k, gap, trials=20) for gap in gaps)]
                for n, k in ((8, 2), (16, 4), (40, 2), (120, 12), (200, 2))
            ),
        )
