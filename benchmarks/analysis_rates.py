"""How often the analyses find what is not there, and what is."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

import morse_atlas as ma
from benchmarks import analysis_cases as cases
from benchmarks.measure import print_table
from morse_atlas.core.reporting import muted

TRIALS = 200


def rate(happens: Callable[[Generator], object], trials: int = TRIALS) -> str:
    random = np.random.default_rng(0)
    return f"{np.mean([bool(happens(random)) for _ in range(trials)]):.1%}"


def comparisons() -> None:
    def marks(case: cases.Ensemble) -> list[str]:
        return [
            rate(lambda random, way=way: way(*case(random)).significant.any())
            for way in (cases.compare_as_members, cases.compare_as_independent)
        ]

    rows = ([name, *marks(case)] for name, case in cases.NO_DIFFERENCE.items())
    print_table(["No difference", "Any pixel marked", "If members are moved singly"], rows)
    rows = (
        [height, rate(lambda random, height=height: cases.finds_a_bump(random, height), 50)]
        for height in (2, 3, 4)
    )
    print_table(["Bump's height, in deviations", "Marked in its place"], rows)


def periods() -> None:
    def has_period(make: cases.Maker, steps: int) -> str:
        return rate(lambda random: np.isfinite(ma.period(make(random, steps))))

    lengths = (20, 54, 200)
    rows = (
        [name, *(has_period(make, n) for n in lengths)] for name, make in cases.APERIODIC.items()
    )
    print_table(["Aperiodic series given a period", *(f"{n} steps" for n in lengths)], rows)

    def is_found(random: Generator, turns: float, noise: float) -> bool:
        times = np.flatnonzero(random.random(round(20 * turns)) > 0.2)
        series = cases.embedded(random, cases.circle(times * np.pi / 10), noise / 8)
        return abs(ma.period(series, times) - 20) < 1

    noises = (0.1, 0.5, 1)
    rows = (
        [turns, *(rate(lambda r, t=turns, s=noise: is_found(r, t, s), 50) for noise in noises)]
        for turns in (2, 3, 5)
    )
    print_table(["Turns of a cycle, a fifth missing", *(f"Noise {s} radii" for s in noises)], rows)


def clusters() -> None:
    def is_cut(make: cases.Maker, count: int) -> str:
        return rate(lambda random: ma.cluster_columns(make(random, count))["Cluster"].any())

    counts = (8, 30, 100)
    rows = ([name, *(is_cut(make, n) for n in counts)] for name, make in cases.UNCLUSTERED.items())
    print_table(["Given clusters", *(f"{n} members" for n in counts)], rows)

    def are_found(random: Generator, count: int, number: int, apart: float) -> bool:
        points, labels = cases.blobs(random, count, number, apart)
        found = ma.cluster_columns(points)["Cluster"]
        agree = np.equal.outer(found, found) == np.equal.outer(labels, labels)
        return found.max() + 1 == number and agree.mean() > 0.95

    gaps = (6, 8, 12, 20)
    rows = (
        [
            f"{k} in {n}",
            *(rate(lambda r, case=(n, k, gap): are_found(r, *case), 20) for gap in gaps),
        ]
        for n, k in ((8, 2), (12, 3), (40, 2), (200, 2), (300, 6))
    )
    print_table(["Blobs found, in members", *(f"{gap} deviations apart" for gap in gaps)], rows)


def main() -> None:
    with muted():
        comparisons()
        periods()
        clusters()
