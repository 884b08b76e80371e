"""The cycles of some fields: the year, the day and their own period, and each member's phases."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.fill_values import with_holes
from morse_atlas.core.fields.means import Means
from morse_atlas.core.fields.times import DAYS
from morse_atlas.core.parameters import Auto
from morse_atlas.core.time.lags import usual_step
from morse_atlas.core.time.periods import LEVEL, period_of
from morse_atlas.core.time.series import series_of

_DATE = re.compile(r"(-?\d+)-(\d+)-(\d+)(?: (\d+):(\d+)(?::(\d+))?)?")
_CALENDAR_HARMONICS = 6  # As many numbers as twelve monthly means.
_OWN_HARMONICS = 16  # A pattern that passes by has sharper turns than the seasons.
_PHASES, _SKETCH_SAMPLES = 240, 1024
_SHORTEST_MONTH = 28

# Takes whole fields and a mask value, and returns a vector for each field.
Encoding = Callable[[Collection, float | Auto], np.ndarray]


@dataclass(frozen=True, eq=False)
class Clocks:
    """When some whole fields are, by the calendar and by their states."""

    whole: Collection
    mask_value: float | Auto

    @cached_property
    def series(self) -> list[np.ndarray]:
        return sorted(series_of(self.whole.columns), key=len, reverse=True)

    @cached_property
    def calendar(self) -> np.ndarray | None:
        """Each member's days and mean years since 1970, its month, and its year; if it is dated."""
        import cftime

        found = [_DATE.fullmatch(str(date)) for date in self.whole.columns.get("Date", [""])]
        if len(dates := [[*map(int, date.groups("0"))] for date in found if date]) < len(
            self.whole
        ):
            return None
        names = np.array([stack.clock[1] if stack.clock else "" for stack in self.whole.stacks])
        names, table = names[self.whole.windows["stack"]], np.zeros((4, len(dates)))
        for name in np.unique(names):
            rows, name = np.flatnonzero(names == name), name or "standard"
            own = [*(dates[row] for row in rows), [1970 + 400, 1, 1]]
            days = cftime.date2num([cftime.datetime(*date, calendar=name) for date in own], DAYS)
            table[:2, rows] = days[:-1], days[:-1] / (days[-1] / 400)
        table[2:] = np.transpose(dates)[[1, 0]] - [[1], [0]]
        return table

    @cached_property
    def sketches(self) -> np.ndarray:
        batches = self.whole.map(
            lambda _, given: _sketches(with_holes(given, self.mask_value)), "Finding phases"
        )
        return np.concatenate([part for _, part in batches])

    def times(self, kind: str) -> np.ndarray:
        """Return each member's time on the clock of a kind of means."""
        if kind in ("timed", "period"):
            return self.whole.columns.get("Time", np.zeros(len(self.whole))).astype(float)
        if self.calendar is None:
            raise AtlasError("The cycle to subtract goes by dates, and some members have none.")
        return np.asarray(self.calendar[0])


def cycles_of(clocks: Clocks, means: Means, encode: Encoding | None) -> Means:
    """Return the means, still without fields, with the cycles that the members have.

    A period that `means` has already is kept. encode: gives vectors in which a period may show
    that the fields' own values hide.
    """
    if clocks.calendar is None:
        if sum(map(len, clocks.series)) < len(clocks.whole):
            raise AtlasError(
                "A cycle needs a time for every member. If slices are steps, set slices_are_time."
            )
        means = replace(means, kind="timed")
    times = np.unique(clocks.times(means.kind))
    step, span = usual_step(times) if len(times) > 1 else np.inf, np.ptp(times)
    lengths = np.zeros(3)  # Of the year, the day and the period, if they are fitted.
    if clocks.calendar is not None:
        months, years = np.unique(np.unique(clocks.calendar[2:], axis=1)[0], return_counts=True)
        lengths[:2] = 365.25 * (years.min() > 1), step < 0.51 and span + step > 1.99
        kind = "monthly" if step >= _SHORTEST_MONTH else "dated"
        means = replace(means, kind=kind, months=tuple(map(int, months)) * bool(lengths[0]))
    period = means.period
    if np.isnan(period):
        period = _period(clocks, clocks.sketches, means.kind)
    if np.isnan(period) and not lengths.any() and encode and clocks.series:
        period = _period(clocks, encode(clocks.whole, clocks.mask_value), means.kind)
    known = np.arange(1, _CALENDAR_HARMONICS + 1) / lengths[lengths > 0, np.newaxis]
    # A period is one of its own if it drifts half a turn from each harmonic of the calendar.
    if np.isfinite(period) and np.all(span * np.abs(known - 1 / period) > 0.5):
        lengths[2] = period
    if not lengths.any():
        raise AtlasError(
            "There is no cycle to subtract: the dates cover neither each month nor the day twice,"
            " and the fields have no period. Subtract the mean instead."
        )
    most = np.array([_CALENDAR_HARMONICS, _CALENDAR_HARMONICS, _OWN_HARMONICS]) * (lengths > 0)
    counts = np.minimum(np.maximum(np.rint(lengths / step) // 2, 1), most)
    if means.kind == "monthly":
        counts[0] = most[0]
    return replace(means, period=lengths[2] or np.nan, harmonics=tuple(map(int, counts)))


def _period(clocks: Clocks, vectors: np.ndarray, kind: str) -> float:
    """Return the period of the longest series that has one, judged as in a time analysis."""
    times = clocks.times(kind)
    for rows in clocks.series:
        period = period_of(_filled(vectors[rows]), times[rows], LEVEL / len(clocks.series))
        if np.isfinite(period):
            return period
    return np.nan


def phases_in(clocks: Clocks, means: Means, parts: np.ndarray) -> np.ndarray:
    """Return each member's phases of the year, the day and the period, as `means.at` takes them.

    Runs need not be in step, so each series is shifted to fit the cycle of the period. Means that
    have no fields yet take that cycle from the longest series of each part.
    """
    phases, times = np.zeros((len(parts), 3)), clocks.times(means.kind)
    if clocks.calendar is not None:
        days, years, months, _ = clocks.calendar
        by_year = months / 12 if means.kind == "monthly" else years % 1
        phases[:] = np.c_[by_year, days % 1, months * (means.kind == "months")]
        if means.months and len(others := np.setdiff1d(months, means.months)):
            raise AtlasError(f"No mean field is stored for month {others[0] + 1:.0f}.")
    if np.isnan(means.period):
        return phases
    count = means.fields.shape[1] if means.kind == "period" else _PHASES
    unit = 1 if means.kind == "period" else count
    own = replace(means, harmonics=(0, 0, means.harmonics[2]))
    around = own.terms(np.tile(np.arange(count) / count, (3, 1)).T)[:, 1:]
    alone = np.setdiff1d(np.arange(len(parts)), np.concatenate([[], *clocks.series]))
    cycles: dict[int, np.ndarray] = {}
    for rows in [*clocks.series, *alone[:, np.newaxis]]:
        steps, sketches = (
            (times[rows] - times[rows[0]]) / means.period * count,
            clocks.sketches[rows],
        )
        if (part := parts[rows[0]]) not in cycles:
            if means.kind == "period":
                cycles[part] = _sketches(means.fields[part])
            elif means.fields.size:
                terms = _sketches(means.fields[part])
                cycles[part] = terms[0] + around @ terms[-around.shape[1] :]
            else:
                factors = own.terms(np.tile(steps / count, (3, 1)).T)
                terms = np.linalg.lstsq(factors, _filled(sketches), rcond=1e-3)[0]
                cycles[part] = terms[0] + around @ terms[1:]
        phases[rows, 2] = (steps + _best_shift(steps, sketches, cycles[part])) % count / unit
    return phases


def _best_shift(steps: np.ndarray, sketches: np.ndarray, cycle: np.ndarray) -> int:
    """Return the shift at which a series, at so many steps into a sketched cycle, fits it best."""
    usual, count = np.ma.masked_invalid(cycle).mean(axis=0).filled(np.nan), len(cycle)
    own, cycle = np.nan_to_num(sketches - usual), np.nan_to_num(cycle - usual)
    costs = np.square(cycle).sum(axis=1) - 2 * own @ cycle.T
    shifted = (np.rint(steps).astype(int)[:, np.newaxis] + np.arange(count)) % count
    return int(np.take_along_axis(costs, shifted, axis=1).sum(axis=0).argmin())


def _filled(sketches: np.ndarray) -> np.ndarray:
    """Put each sample's mean in the place of its holes."""
    known = np.ma.masked_invalid(sketches)
    return np.where(known.mask, known.mean(axis=0).filled(0), sketches)


def _sketches(fields: np.ndarray) -> np.ndarray:
    """Return a few samples of each field, spread evenly over it."""
    step = max(round((fields[0].size / _SKETCH_SAMPLES) ** (1 / (fields.ndim - 1))), 1)
    samples = fields[(slice(None), *[slice(None, None, step)] * (fields.ndim - 1))]
    return samples.reshape(len(fields), -1).astype(float)
