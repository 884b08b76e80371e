"""Parts of one run: whether they continue one another, and the steps that they repeat."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from morse_atlas.core.fields.collection import Collection, Stack
from morse_atlas.core.fields.times import START
from morse_atlas.core.members import PLACE, MemberTable
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import beside


def span_of(stacks: Sequence[Stack]) -> tuple[float, float]:
    times = np.concatenate([stack.columns["Time"] for stack in stacks], dtype=float)
    return np.fmin.reduce(times, initial=np.inf), np.fmax.reduce(times, initial=-np.inf)


def continuations(parts: Sequence[Sequence[Stack]]) -> list[bool]:
    """Tell for each part, in order of time, whether it continues the one before it.

    It does if it has the same clock, starts after the other's middle, and ends later.
    """
    if not all(stack.clock for part in parts for stack in part):
        return [False]
    found = sorted((*span_of(part), part[0].clock) for part in parts)
    return [a[2] == b[2] and b[0] > (a[0] + a[1]) / 2 and b[1] > a[1] for a, b in pairwise(found)]


def _steps_in(columns: MemberTable) -> list[list[list[int]]]:
    """Return the rows of each time of each series, in order; nothing if no time comes twice."""
    if "Time" not in columns or len(np.unique(times := columns["Time"])) == len(times):
        return []
    series: dict[tuple[Any, ...], dict[float, list[int]]] = defaultdict(lambda: defaultdict(list))
    places = [columns[name].tolist() for name in columns.named(*PLACE)]
    for row, (time, *place) in enumerate(zip(times.tolist(), *places, strict=True)):
        series[tuple(place)][time].append(row)
    return [[own[time] for time in sorted(own)] for own in series.values()]


def without_repeats(collection: Collection, is_one_series: bool = False) -> Collection:
    """A step that a series holds again, as after a restart, is replaced by the later one.

    Where a series holds its first two times again, it starts over, and that makes another run.
    Forecasts from different starts that meet are no restarts: each keeps a series of its own.
    is_one_series: an index has said that it is one run all the same.
    """
    columns = collection.columns.without(START)
    steps, starts = _steps_in(columns), collection.columns.get(START)
    if starts is not None and any(len({*starts[rows]}) > 1 for own in steps for rows in own):
        columns = MemberTable(collection.columns, {START: "level"})
        steps = _steps_in(columns)
    collection = replace(collection, columns=columns)
    # One time for all the steps of a series is a placeholder, and repeats nothing.
    steps = [own for own in steps if len(own) > 1]
    laps, is_kept = np.zeros(len(collection), int), np.ones(len(collection), bool)
    for rows in (rows for own in steps for rows in own if len(rows) > 1):
        laps[rows], is_kept[rows[:-1]] = range(len(rows)), False
    if is_kept.all():
        return collection
    if not is_one_series and any(len(own[0]) > 1 and len(own[1]) > 1 for own in steps):
        *_, name = beside(columns, {"Run": laps})
        return collection.with_columns(MemberTable({name: laps}, {name: "run"}))
    log.warning(f"A restart repeats steps, so later fields replace {sum(~is_kept):,} earlier ones.")
    kept = collection.take(np.flatnonzero(is_kept))
    return kept.with_columns({"MemberId": np.arange(len(kept))})
