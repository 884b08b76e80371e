"""The independent units of a comparison, and the relabellings that a test may apply to them.

Units follow from the roles of the member columns. Nothing is estimated from the images.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from morse_atlas.core.analysis.matching import matching_of
from morse_atlas.core.analysis.settings import USUAL_LEVEL
from morse_atlas.core.members import MemberTable
from morse_atlas.core.time.series import numbers_of, places_of, ranks_within, times_of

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
        """How many there are; for very many units, a lower bound."""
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
        """(relabelling, unit): all if they are so few, else random ones. The first is true."""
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


def design_of(columns: MemberTable, values: np.ndarray, runs: np.ndarray) -> Design:
    """The test that some members allow, between their runs or within them.

    values: each member's side, as 1 or -1, or its number. runs: a number for each one's run.
    """
    is_mixed = _varies_within(runs, values)
    whole = np.flatnonzero(~is_mixed)
    designs = (
        [_within_runs(columns, values, runs, np.flatnonzero(is_mixed))] if is_mixed.any() else []
    )
    if len(np.unique(values[whole])) > 1:
        designs.append(_between_runs(columns, values, runs, whole))
    return min(designs, key=lambda design: (design.least_p_value, -len(design)))


def _varies_within(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    return np.bincount(groups, values != values[firsts][groups])[groups] > 0


def _summed(units: np.ndarray, rows: np.ndarray, weights: np.ndarray, count: int) -> csr_matrix:
    """(unit, member), for each unit the mean of its weighted rows."""
    _, units, sizes = np.unique(units, return_inverse=True, return_counts=True)
    return csr_matrix((weights / sizes[units], (units, rows)), (len(sizes), count), np.float32)


def _thinned(groups: np.ndarray, most: np.ndarray | int) -> np.ndarray:
    """A mask of at most so many members of each group, spread evenly over it.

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
        is_shared &= 2 * np.bincount(present, minlength=len(is_shared)) >= len(
            np.unique(runs[side])
        )
    if not is_shared.any():
        cells, is_shared = np.zeros_like(cells), np.ones(1, bool)
    is_kept = is_shared[cells]
    lengths = [
        np.unique(runs[is_kept & side], return_counts=True)[1] for side in (is_upper, ~is_upper)
    ]
    is_kept[is_kept] = _thinned(runs[is_kept], math.ceil(min(map(np.median, lengths))))
    firsts = np.unique(runs[is_kept], return_index=True)[1]
    all_cells, rows = np.full(len(values), -1), rows[is_kept]
    all_cells[rows] = cells[is_kept]
    weights = _summed(runs[is_kept], rows, np.ones(len(rows)), len(values))
    return Design(
        weights, "run" if np.bincount(runs).max() > 1 else "member", values[rows][firsts], all_cells
    )


def _within_runs(
    columns: MemberTable, values: np.ndarray, runs: np.ndarray, rows: np.ndarray
) -> Design:
    """Each unit is a difference within a run: between neighbours in time, or between its parts."""
    times = times_of(columns)
    steps = numbers_of([np.arange(len(values)) if times is None else times], len(values))
    series = numbers_of([runs, places_of(columns, steps)], len(values))
    rows = rows[np.lexsort((steps[rows], series[rows]))]
    pairs = np.c_[rows[:-1], rows[1:]]
    pairs = pairs[(np.diff(series[rows]) == 0) & (np.diff(values[rows]) != 0)]
    rises = np.diff(values[pairs])[:, 0]
    if _varies_within(series[pairs[:, 0]], rises > 0).any():
        # A fixed random order favours neither the earlier nor the later neighbour.
        order = np.random.default_rng(0).permutation(steps.max() + 1)[steps[pairs[:, 0]]]
        pairs = _disjoint(pairs[np.argsort(order, kind="stable")])
        weights = (np.diff(values[pairs]) * [-1, 1]).ravel()
        design = Design(_summed(runs[pairs.ravel()], pairs.ravel(), weights, len(values)), "run")
        if design.least_p_value <= USUAL_LEVEL or times is None:
            return design
        units = numbers_of([runs[pairs[:, 0]], steps[pairs[:, 0]]], len(pairs)).repeat(2)
        return Design(_summed(units, pairs.ravel(), weights, len(values)), "pair")
    # The label never returns, so it marks a part of each run: late against early, or some levels.
    if len(np.unique(values[rows])) == 2:
        sides = 2 * runs[rows] + (values[rows] == values[rows].max())
        sizes = np.bincount(sides)
        rows = rows[_thinned(sides, np.minimum(sizes[sides], sizes[sides ^ 1]))]
    means = np.bincount(runs[rows], values[rows])[runs[rows]] / np.bincount(runs[rows])[runs[rows]]
    return Design(_summed(runs[rows], rows, values[rows] - means, len(values)), "run")


def _disjoint(pairs: np.ndarray) -> np.ndarray:
    """The pairs, but for those that share a member with an earlier one."""
    used: set[int] = set()
    kept = []
    for pair in pairs.tolist():
        if used.isdisjoint(pair):
            used.update(pair)
            kept.append(pair)
    return np.array(kept)
