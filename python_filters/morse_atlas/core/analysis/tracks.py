"""Members in time order: one track for each place."""

import re
from collections.abc import Iterable

import numpy as np

from morse_atlas.core.members import PLACE, MemberTable
from morse_atlas.core.tables import Columns

# The names of place columns that tell parts of one run apart. The others tell runs apart.
PART_OF_A_RUN = re.compile(
    r"slice|channel|crop[xy]?|z|phi|theta|.*(lev|layer|depth|height|altitude|isobaric).*",
    re.IGNORECASE,
)
_RUN = re.compile(r"(run|sim|simulation|reali[sz]ation)[ _]?(id|no|number)?", re.IGNORECASE)


def numbers_of(columns: Iterable[np.ndarray], count: int) -> np.ndarray:
    """A number from 0 for each distinct row of these columns, in sorted order."""
    numbers = np.zeros(count, np.int64)
    for column in columns:
        values, own = np.unique(column, return_inverse=True)
        numbers = np.unique(numbers * len(values) + own, return_inverse=True)[1]
    return numbers


def rows_by(numbers: np.ndarray) -> list[np.ndarray]:
    """The rows that have each distinct number, in their order."""
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)


def ranks_within(numbers: np.ndarray) -> np.ndarray:
    """For each row, how many earlier rows have its number."""
    order = np.argsort(numbers, kind="stable")
    ranks = np.empty(len(numbers), np.int64)
    ranks[order] = np.arange(len(numbers)) - np.searchsorted(numbers[order], numbers[order])
    return ranks


def times_of(columns: Columns) -> np.ndarray | None:
    time = columns.get("Time")
    return None if time is None or time.dtype.kind not in "iuf" else time.astype(np.float64)


def place_columns(columns: Columns) -> list[str]:
    """The place columns, and the labels that act as such: they name a run, or tell runs apart."""
    table = MemberTable(columns)
    labels = [name for name in table.named("label") if table[name].ndim == 1]
    names = table.named(*PLACE) + [name for name in labels if _RUN.fullmatch(name)]
    if (times := times_of(table)) is None or len(np.unique(times)) < 2:
        return names
    cells = numbers_of([times, *(table[name] for name in names)], len(times))
    for name in labels:
        finer = numbers_of([cells, table[name]], len(times))
        if finer.max() > cells.max() and len(np.unique(table[name])) <= len(times) / 2:
            cells, names = finer, [*names, name]
    return names


def turns_of(columns: Columns, names: list[str]) -> np.ndarray:
    """For each member, how many earlier ones have its Time and its values of these columns."""
    keys = [columns[name] for name in ("Time", *names)]
    return ranks_within(numbers_of(keys, len(columns["Time"])))


def tracks_of(columns: Columns) -> list[np.ndarray]:
    """The rows of each track, by time. Members at one place and time are told apart by order."""
    if (times := times_of(columns)) is None:
        return []
    names, known = place_columns(columns), np.flatnonzero(np.isfinite(times))
    rows = known[np.argsort(times[known], kind="stable")]
    places = numbers_of([*(columns[name] for name in names), turns_of(columns, names)], len(times))
    return [rows[track] for track in rows_by(places[rows]) if len(track) > 1]
