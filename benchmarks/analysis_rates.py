"""How often comparisons and periods find what is not there, and what is."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

import morse_atlas as ma
from benchmarks import analysis_cases as cases
from benchmarks.measure import print_table
from morse_atlas.core.reporting import muted

TRIALS = 200


def rate(happens: Callable[..., object], *arguments: Any, trials: int = TRIALS) -> str:
    """happens: takes a random generator, then the arguments."""
    random = np.random.default_rng(0)
    return f"{np.mean([bool(happens(random, *arguments)) for _ in range(trials)]):.1%}"


def marks(random: Generator, case: cases.Ensemble, compare: Callable[..., Any]) -> bool:
    return compare(*case(random)).significant.any()


def has_period(random: Generator, make: cases.Maker, steps: int) -> bool:
    return np.isfinite(ma.period(make(random, steps)))


def finds_period(random: Generator, turns: int, noise: float) -> bool:
    times = np.flatnonzero(random.random(20 * turns) > 0.2)
    series = cases.embedded(random, cases.circle(times * np.pi / 10), noise / 8)
    return abs(ma.period(series, times) - 20) < 1


def comparisons() -> None:
    ways = cases.compare_as_members, cases.compare_as_independent
    print_table(
        ["No difference", "Any pixel marked", "If members are moved singly"],
        (
            [name, *(rate(marks, case, w) for w in ways)]
            for name, case in cases.NO_DIFFERENCE.items()
        ),
    )
    print_table(
        ["By a random number", "Any pixel marked"],
        (
            [name, rate(lambda *case: cases.by_random_number(*case).significant.any(), *sizes)]
            for name, sizes in cases.BY_NUMBER.items()
        ),
    )
    print_table(
        ["Bump's height, in deviations", "Marked in its place", "Found by a slow index"],
        (
            [h, rate(cases.finds_a_bump, h, trials=50), rate(cases.finds_an_index, h, trials=10)]
            for h in (1, 2, 3)
        ),
    )


def periods() -> None:
    lengths, noises = (20, 54, 200), (0.1, 0.5, 1)
    print_table(
        ["Aperiodic series given a period", *(f"{n} steps" for n in lengths)],
        ([name, *(rate(has_period, f, n) for n in lengths)] for name, f in cases.APERIODIC.items()),
    )
    print_table(
        ["Turns of a cycle, a fifth missing", *(f"Noise {noise} radii" for noise in noises)],
        (
            [turns, *(rate(finds_period, turns, s, trials=50) for s in noises)]
            for turns in (2, 3, 5)
        ),
    )


def main() -> None:
    with muted():
        comparisons()
        periods()
