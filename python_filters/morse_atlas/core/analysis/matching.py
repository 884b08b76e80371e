"""Which members of different groups correspond: those at the same time, slice and crop."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.members import WITHIN_A_RUN, MemberTable
from morse_atlas.core.reporting import log
from morse_atlas.core.time.series import numbers_of, rows_by, times_of


@dataclass(frozen=True, eq=False)
class Matching:
    """Members with one number in `cells` correspond.

    axes: by column, each member's value that it is matched at.
    """

    cells: np.ndarray
    axes: dict[str, np.ndarray]


def matching_of(columns: MemberTable, groups: np.ndarray) -> Matching:
    """Columns count if they vary within a group, and if every group shares values with another."""
    count, axes = groups.max() + 1, {}
    candidates = {name: columns[name] for name in columns.named(*WITHIN_A_RUN)}
    if (times := times_of(columns)) is not None:
        candidates = {"Time": _common_times(times, groups)} | candidates
    cells = np.zeros(len(groups), np.int64)
    for name, values in candidates.items():
        finer = numbers_of([cells, values], len(groups))
        pairs = np.unique(finer * count + groups)
        if len(pairs) == len(np.unique(cells * count + groups)):
            continue
        is_shared = np.bincount(pairs // count)[pairs // count] > 1
        if _is_connected(pairs[is_shared] // count, pairs[is_shared] % count, count):
            cells, axes[name] = finer, values
        elif columns.roles[name] != "crop":
            log.info(
                f"Some groups have no {name} in common with the others, so it is averaged over."
            )
    return Matching(cells, axes)


def _is_connected(cells: np.ndarray, groups: np.ndarray, count: int) -> bool:
    """Tell whether shared cells lead from the first group to all the others."""
    is_reached, before = np.arange(count) == 0, 0
    while before < (before := is_reached.sum()):
        is_reached[groups[np.isin(cells, cells[is_reached[groups]])]] = True
    return bool(is_reached.all())


def _common_times(times: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Move each time to a longer series' nearest, if that is nearer than half its own step."""
    moved, common = times.copy(), np.empty(0)
    for rows in sorted(rows_by(groups), key=len, reverse=True):
        rows = rows[np.isfinite(times[rows])]
        own, which = np.unique(times[rows], return_inverse=True)
        if len(common) and len(own):
            after = np.searchsorted(common, own).clip(max=len(common) - 1)
            either = common[np.stack([(after - 1).clip(0), after])]
            nearest = either[np.abs(either - own).argmin(axis=0), np.arange(len(own))]
            gaps = np.diff(own, prepend=-np.inf, append=np.inf)
            reach = np.minimum(gaps[:-1], gaps[1:]) if len(own) > 1 else 1e-6 * np.abs(own)
            own = np.where(np.abs(nearest - own) <= reach / 2, nearest, own)
        moved[rows], common = own[which], np.union1d(common, own)
    return moved
