"""Which members of a collection are not independent, and must be moved together by a test."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.analysis.design import Design
from morse_atlas.core.analysis.tracks import (
    PART_OF_A_RUN,
    numbers_of,
    place_columns,
    ranks_within,
    times_of,
    turns_of,
)
from morse_atlas.core.maps.neighbours import sample_rows
from morse_atlas.core.members import MemberTable
from morse_atlas.core.tables import column_named

USUAL_LEVEL = 0.05
_SAMPLED_VALUES = 2**23
_MOST_PIXELS, _FEWEST_PIXELS = 2048, 64
_FORGOTTEN_BELOW = 0.02, 0.1  # The limits of a correlation that may be chance.
_MEMORIES_PER_STRETCH = 3
_FEWEST_STEPS = 8  # With fewer, correlation cannot be ruled out.


@dataclass(frozen=True, eq=False)
class Blocks:
    """numbers: one for each member. noun: what the blocks are, for a report."""

    numbers: np.ndarray
    noun: str


def order_in_time(columns: MemberTable) -> np.ndarray:
    times = times_of(columns)
    return np.arange(len(columns["MemberId"])) if times is None else times.argsort(kind="stable")


def blocks_of(columns: MemberTable, signs: np.ndarray, images: np.ndarray, named: str) -> Blocks:
    """Whole runs, or if those are too few for a test, what the correlation of their steps allows.

    images: (member, pixel). named: the column of the runs, if the user has named one.
    """
    count = len(signs)
    if named:
        return Blocks(numbers_of([column_named(columns, named)], count), f"runs ({named})")
    whole = _runs(columns, signs)
    if _allows_a_test(design := Design(signs, runs := whole.numbers)):
        return whole

    # A step is one time, or without times one slice, with all its crops and channels.
    along = [n for n in ("Time", "Slice") if n in columns and len(np.unique(columns[n])) > 1]
    position = columns[along[0]] if along else _fields(columns)
    steps = numbers_of([runs, position], count)
    run_of_step = runs[np.unique(steps, return_index=True)[1]]
    if len(run_of_step) < _FEWEST_STEPS:
        return whole
    if (memory := _memory(images, signs, steps, run_of_step)) == 0:
        return Blocks(steps, f"uncorrelated {'members' if len(run_of_step) == count else 'steps'}")
    if memory is None or not design.is_paired.any():
        return whole
    length = _MEMORIES_PER_STRETCH * (memory + 1)
    stretches = numbers_of([runs, ranks_within(run_of_step)[steps] // length], count)
    return Blocks(stretches, f"stretches of {length} correlated steps")


def _allows_a_test(design: Design) -> bool:
    return design.least_p_value() <= USUAL_LEVEL


def _runs(columns: MemberTable, signs: np.ndarray) -> Blocks:
    """The largest runs that one column gives and that allow a test, else those of all columns."""
    # Variants of one generated field are as alike as the steps of a run.
    names, count = [*place_columns(columns), *{"Base"} & columns.keys()], len(signs)
    apart = {n: numbers_of([columns[n]], count) for n in names if not PART_OF_A_RUN.fullmatch(n)}
    apart = {name: numbers for name, numbers in apart.items() if numbers.any()}
    for name in sorted(apart, key=lambda name: apart[name].max()):
        if not (design := Design(signs, apart[name])).is_paired.any() and _allows_a_test(design):
            return Blocks(apart[name], f"runs ({name})")
    runs = numbers_of(apart.values(), count)
    if "Time" in columns and len(np.unique(columns["Time"])) > 1:
        runs = numbers_of([runs, turns_of(columns, names)], count)
    return Blocks(runs, "run" + "s" * bool(runs.any()) + f" ({', '.join(apart)})" * bool(apart))


def _fields(columns: MemberTable) -> np.ndarray:
    """A number for each whole field. Its crops follow one another, and are numbered from 0."""
    if "Crop" not in columns.named("crop"):
        return columns["MemberId"]
    return columns["MemberId"] - columns["Crop"]


def _memory(
    images: np.ndarray, signs: np.ndarray, steps: np.ndarray, run_of_step: np.ndarray
) -> int | None:
    """Over how many steps what the sides' means leave is correlated; None if over all of them."""
    most = np.clip(_SAMPLED_VALUES // len(signs), _FEWEST_PIXELS, _MOST_PIXELS)
    residuals = images[:, sample_rows(images.shape[1], int(most))].astype(np.float32)
    for sign in np.unique(signs):
        residuals[signs == sign] -= residuals[signs == sign].mean(axis=0, dtype=np.float64)
    order = np.argsort(steps, kind="stable")
    series = np.add.reduceat(residuals[order], np.flatnonzero(np.diff(steps[order], prepend=-1)))
    variance = np.einsum("ij,ij->i", series, series).mean()
    if not variance:
        return None
    lag = 1
    while (is_pair := run_of_step[lag:] == run_of_step[:-lag]).any():
        products = np.einsum("ij,ij->i", series[lag:], series[:-lag])[is_pair]
        # Taking out the two sides' means lowers every correlation by about this much.
        correlation = products.mean() / variance + 2 / len(series)
        noise = 3 * products.std() / variance / len(products) ** 0.5
        if correlation < np.clip(noise, *_FORGOTTEN_BELOW):
            return lag - 1
        lag += 1 + lag // 8
    return None
