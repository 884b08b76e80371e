"""Runs and time series, as the roles of the member columns declare them."""

from collections.abc import Iterable

import numpy as np

from morse_atlas.core.members import PLACE, MemberTable
from morse_atlas.core.tables import Columns


def numbers_of(columns: Iterable[np.ndarray], count: int) -> np.ndarray:
    """Number the distinct rows of these columns from 0, in sorted order."""
    numbers = np.zeros(count, np.int64)
    for column in columns:
        values, own = np.unique(column, return_inverse=True)
        numbers = np.unique(numbers * len(values) + own, return_inverse=True)[1]
    return numbers


def rows_by(numbers: np.ndarray) -> list[np.ndarray]:
    """Return the rows that have each distinct number, in their order."""
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)


def ranks_within(numbers: np.ndarray) -> np.ndarray:
    """Count for each row how many earlier rows have its number."""
    order = np.argsort(numbers, kind="stable")
    ranks = np.empty(len(numbers), np.int64)
    ranks[order] = np.arange(len(numbers)) - np.searchsorted(numbers[order], numbers[order])
    return ranks


def times_of(columns: Columns) -> np.ndarray | None:
    time = columns.get("Time")
    return None if time is None or time.dtype.kind not in "iuf" else time.astype(np.float64)


def runs_of(columns: MemberTable) -> np.ndarray:
    """Number each member's run. Members that belong to no series are each a run."""
    count = len(columns["MemberId"])
    if not columns.named("time", *PLACE):
        return np.arange(count)
    return numbers_of((columns[name] for name in columns.named("run")), count)


def places_of(columns: Columns, times: np.ndarray) -> np.ndarray:
    """Number each member's series. Members at one place and time are told apart by order."""
    places = numbers_of((columns[name] for name in MemberTable(columns).named(*PLACE)), len(times))
    return numbers_of([places, ranks_within(numbers_of([places, times], len(times)))], len(times))


def series_of(columns: Columns) -> list[np.ndarray]:
    """Return the rows of each series of at least two steps, in order of time."""
    if (times := times_of(columns)) is None:
        return []
    known = np.flatnonzero(np.isfinite(times))
    rows = known[np.argsort(times[known], kind="stable")]
    return [rows[steps] for steps in rows_by(places_of(columns, times)[rows]) if len(steps) > 1]
