"""The independent units of a comparison, and the relabellings that a test may apply to them.

Units follow from the roles of the member columns. Nothing is estimated from the images.
"""

import itertools
import math
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_matrix

from morse_atlas.core.analysis.matching import matching_of
from morse_atlas.core.analysis.settings import USUAL_LEVEL
from morse_atlas.core.members import MemberTable
from morse_atlas.core.time.periods import period_of
from morse_atlas.core.time.series import numbers_of, ranks_within, rows_by, series_of, times_of

_MIN_CYCLE_STEPS = 3.5  # Fewer would leave nothing beside a trend.
_SURE = 1e-4  # The level at which a label has a period.
_MANY_UNITS = 20  # More have more relabellings than any test tries.


@dataclass(frozen=True, eq=False)
class Design:
    """Each unit is one image: a weighted sum of members.

    weights: (unit, member). noun: what the units are.
    values: each unit's side or number, which a relabelling shuffles. With None, each unit is a
        difference between the sides, and a relabelling flips its sign.
    cells: for each member, the cell (time, level...) whose mean image is taken off it first.
    """

    weights: csr_matrix
    noun: str
    values: np.ndarray | None = None
    cells: np.ndarray | None = None

    def __len__(self) -> int:
        return self.weights.shape[0]

    @property
    def relabellings(self) -> int:
        """Their number, or for very many units a lower bound of it."""
        if self.values is None:
            return 2 ** min(len(self), _MANY_UNITS)
        sizes = np.sort(np.unique(self.values, return_counts=True)[1])[::-1][:_MANY_UNITS].tolist()
        pairs = zip(itertools.accumulate(sizes), sizes, strict=True)
        return math.prod(
            math.comb(total, min(size, total - size, _MANY_UNITS)) for total, size in pairs
        )

    @property
    def least_p_value(self) -> float:
        """With equal sides, the relabelling that swaps them all ties with the true one."""
        ordered = np.zeros(1) if self.values is None else np.sort(self.values)
        is_symmetric = np.allclose(mirrored := ordered + ordered[::-1], mirrored[:1], atol=0)
        return min((1 + is_symmetric) / self.relabellings, 1)

    def relabelled(self, permutations: int, seed: int) -> np.ndarray:
        """Return (relabelling, unit): all if they are so few, or random ones. The first is true."""
        random, is_exact = np.random.default_rng(seed), self.relabellings <= permutations + 1
        true = np.ones(len(self)) if self.values is None else self.values - self.values.mean()
        rows = np.tile((true / np.abs(true).max()).astype(np.float32), (permutations + 1, 1))
        found = rows[:1].copy()
        while len(found) < min(self.relabellings, len(rows)):
            if self.values is None:
                rows *= 2 * random.integers(2, size=rows.shape, dtype=np.int8) - 1
            else:
                random.permuted(rows, axis=1, out=rows)
            found = np.vstack([found, rows[1:]])
            if is_exact:
                found = found[np.sort(np.unique(found, axis=0, return_index=True)[1])]
        return found


@dataclass(frozen=True, eq=False)
class Shifts(Design):
    """The units are steps, and a relabelling shifts the label, joined to its mirror image, in time.

    That keeps the label's own memory, whatever it is. All series are shifted alike.
    labels: for each series, its label less a straight line.
    """

    labels: list[np.ndarray] = field(default_factory=list)

    @property
    def relabellings(self) -> int:
        return 2 * max(map(len, self.labels))

    @property
    def least_p_value(self) -> float:
        """A symmetric label ties with the shifts that give itself or its opposite."""
        spectra = (np.fft.rfft(np.append(label, label[::-1])) for label in self.labels)
        overlaps = (np.abs(np.fft.irfft(np.abs(spectrum) ** 2)) for spectrum in spectra)
        return float(min(np.mean(overlap >= overlap[0] * (1 - 1e-6)) for overlap in overlaps))

    def shuffled(self) -> "Shifts":
        """Return it without the label's memory, to measure each pixel's spread by.

        A slow label's own shifts would be as wide as its effect, which then could not stand out.
        """
        return replace(self, labels=[*map(np.random.default_rng(0).permutation, self.labels)])

    def relabelled(self, permutations: int, seed: int) -> np.ndarray:
        others = np.random.default_rng(seed).permutation(self.relabellings - 1)[:permutations]
        shifts, parts = np.append(0, others + 1)[:, np.newaxis], []
        for label in self.labels:
            mirrored = np.append(label, label[::-1]).astype(np.float32)
            parts.append(detrend(mirrored.take(shifts + np.arange(len(label)), mode="wrap")))
        found = np.hstack(parts)
        return np.asarray(found / np.linalg.norm(found, axis=1, keepdims=True).clip(1e-6))


def detrend(values: np.ndarray) -> np.ndarray:
    """Take a straight line out of the last axis. SciPy's detrend is slow to import."""
    ramp = np.arange(values.shape[-1], dtype=values.dtype) - (values.shape[-1] - 1) / 2
    slopes = values @ ramp / (ramp @ ramp or 1)
    return np.asarray(values - values.mean(axis=-1, keepdims=True) - slopes[..., np.newaxis] * ramp)


def design_of(columns: MemberTable, values: np.ndarray, runs: np.ndarray) -> Design:
    """Return the test, between runs or within them, that is possible with the most members.

    values: each member's side, as 1 or -1, or its number. runs: a number for each one's run.
    """
    _, firsts, runs = np.unique(runs, return_index=True, return_inverse=True)
    is_mixed = np.bincount(runs, values != values[firsts][runs])[runs] > 0
    whole, mixed = np.flatnonzero(~is_mixed), np.flatnonzero(is_mixed)
    designs = [_within_runs(columns, values, runs, mixed)] if len(mixed) else []
    if len(np.unique(values[whole])) > 1:
        designs.append(_between_runs(columns, values, runs, whole))
    return min(designs, key=lambda one: (one.least_p_value > USUAL_LEVEL, -one.weights.nnz))


def _summed(units: np.ndarray, rows: np.ndarray, weights: np.ndarray, count: int) -> csr_matrix:
    """Return the (unit, member) matrix that makes each unit the mean of its weighted rows."""
    _, units, sizes = np.unique(units, return_inverse=True, return_counts=True)
    return csr_matrix((weights / sizes[units], (units, rows)), (len(sizes), count), np.float32)


def _thinned(groups: np.ndarray, most: np.ndarray | int) -> np.ndarray:
    """Return a mask of at most so many members of each group, spread evenly over it.

    Means of few members are spread otherwise than means of many, which would pass for a difference.
    """
    ranks, sizes = ranks_within(groups), np.bincount(groups)[groups]
    return np.floor((ranks + 1) * most / sizes + 0.5) > np.floor(ranks * most / sizes + 0.5)


def _between_runs(
    columns: MemberTable, values: np.ndarray, runs: np.ndarray, rows: np.ndarray
) -> Design:
    """Each run is its mean over the times, levels, channels and crops that both sides have."""
    runs = np.unique(runs[rows], return_inverse=True)[1]
    cells = matching_of(columns.take(rows), runs).cells
    is_upper = values[rows] > np.unique(values[rows]).mean()
    is_shared = np.ones(cells.max() + 1, bool)
    for side in is_upper, ~is_upper:  # A cell counts if at least half of each side's runs have it.
        present = np.unique(np.c_[cells[side], runs[side]], axis=0)[:, 0]
        needed = len(np.unique(runs[side])) / 2
        is_shared &= np.bincount(present, minlength=len(is_shared)) >= needed
    if not is_shared.any():
        cells, is_shared = np.zeros_like(cells), np.ones(1, bool)
    is_kept = is_shared[cells]
    lengths = [np.unique(runs[is_kept & s], return_counts=True)[1] for s in (is_upper, ~is_upper)]
    is_kept[is_kept] = _thinned(runs[is_kept], math.ceil(min(map(np.median, lengths))))
    firsts = np.unique(runs[is_kept], return_index=True)[1]
    all_cells, rows = np.full(len(values), -1), rows[is_kept]
    all_cells[rows] = cells[is_kept]
    weights = _summed(runs[is_kept], rows, np.ones(len(rows)), len(values))
    noun = "run" if np.bincount(runs).max() > 1 else "member"
    return Design(weights, noun, values[rows][firsts], all_cells)


def cycles_in(columns: MemberTable, values: np.ndarray, runs: np.ndarray) -> np.ndarray | None:
    """If the label is periodic, as day and night are, number each member's cycle of its run."""
    if not (series := series_of(columns)) or (times := times_of(columns)) is None:
        return None
    steps = max(series, key=len)
    if np.isnan(period := period_of(values[steps, np.newaxis], times[steps], _SURE)):
        return None
    period *= math.ceil(_MIN_CYCLE_STEPS * np.diff(times[steps]).min() / period)
    return numbers_of([runs, (times - times[steps[0]]) // period], len(runs))


def _half_cycles(
    times: np.ndarray, values: np.ndarray, runs: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """Number each member's nearest change of side. These alternate, so a drift cancels."""
    before = np.flatnonzero(np.diff(values[steps] > values[steps].mean()))
    changes = (times[steps[before]] + times[steps[before + 1]].astype(float)) / 2
    return numbers_of([runs, np.searchsorted((changes[1:] + changes[:-1]) / 2, times)], len(runs))


def _within_runs(
    columns: MemberTable, values: np.ndarray, runs: np.ndarray, rows: np.ndarray
) -> Design:
    """Each unit is a run's difference between the sides. With too few, it is a cycle or a step."""
    series = [rows[steps] for steps in series_of(columns.take(rows))]
    series = [steps[own] for steps in series for own in rows_by(runs[steps])]
    values = values / np.ptp(values)
    # A label that never returns marks a part of each run: late against early, or some levels.
    # One that comes and goes loses its trend, so that a drift cannot pass for its effect.
    if not any({1, -1} <= {*np.sign(np.diff(values[steps]))} for steps in series):
        parts = [rows[own] for own in rows_by(runs[rows])]
        return Design(_contrasts(values, runs, parts, has_trend=False), "run")
    design = Design(_contrasts(values, runs, series, has_trend=True), "run")
    if design.least_p_value <= USUAL_LEVEL:
        return design
    if (cycles := cycles_in(columns, values, runs)) is not None:  # Many shifts resemble it.
        halves = _half_cycles(columns["Time"], values, runs, max(series, key=len))
        for noun, units in ("cycle", cycles), ("half cycle", halves):
            parts = [steps[own] for steps in series for own in rows_by(units[steps])]
            if units is halves:  # Neighbours share a peak, which would correlate them.
                parts = [part[(ends := len(part) // 5) : len(part) - ends] for part in parts]
            design = Design(_contrasts(values, units, parts, has_trend=units is cycles), noun)
            if design.least_p_value <= USUAL_LEVEL:
                return design
    rows = np.concatenate(series)
    weights = _summed(np.arange(len(rows)), rows, np.ones(len(rows)), len(values))
    return Shifts(weights, "step", labels=[detrend(values[steps]) for steps in series])


def _contrasts(
    values: np.ndarray, units: np.ndarray, parts: list[np.ndarray], has_trend: bool
) -> csr_matrix:
    """Weigh each unit's members by their values, less the mean or the trend of their part."""
    rows, part = np.concatenate(parts), np.repeat(np.arange(len(parts)), [*map(len, parts)])
    if len(np.unique(values[rows])) == 2:
        sides = 2 * units[rows] + (values[rows] == values[rows].max())
        sizes = np.bincount(sides, minlength=2 * units.max() + 2)
        is_kept = _thinned(sides, np.minimum(sizes[sides], sizes[sides ^ 1]))
        rows, part = rows[is_kept], part[is_kept]
    own = (values[rows[same]] for same in rows_by(part))
    weights = np.concatenate([detrend(v) if has_trend else v - v.mean() for v in own])
    return _summed(units[rows], rows, weights, len(values))
