"""Which members are related, so that none is judged after its relatives were trained on."""

from typing import NamedTuple

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.members import MemberTable
from morse_atlas.core.reporting import log
from morse_atlas.core.tables import Columns
from morse_atlas.core.time.series import numbers_of, runs_of

MAX_HELD_OUT = 2000


class Split(NamedTuple):
    training: np.ndarray
    held_out: np.ndarray


def split(columns: Columns, count: int, share: float, crop: int, rng: np.random.Generator) -> Split:
    """Rows to train on and rows to judge by. `crop` is the side of the crops, or 0 if unknown.

    Whole runs are held out. A single run gives its last stretch of times, or else of levels, and a
    single field a strip of its crops.
    """
    table, wanted = (
        MemberTable(columns) | {"MemberId": np.arange(count)},
        min(share * count, MAX_HELD_OUT),
    )
    along = [
        name
        for name in (*table.named("time"), *table.named("level", "channel"))
        if len(np.unique(table[name])) > 1
    ]
    if (runs := runs_of(table)).any():
        held_out = _some_groups(runs, wanted, rng)
        training = ~held_out
    elif along:
        training, held_out = _last_stretch(numbers_of([table[along[0]]], count), wanted)
    elif {"CropX", "CropY"} <= table.keys():
        training, held_out = _last_strip(table, wanted, crop)
    else:
        training = held_out = np.zeros(count, bool)
    if training.sum() < 2:
        raise AtlasError(
            f"Of {count:,} members, fewer than 2 are left to train on once some are held out with"
            " their runs, neighbouring steps and overlapping crops. Give more fields, or smaller"
            " crops."
        )
    return Split(np.flatnonzero(training), np.flatnonzero(held_out))


def _some_groups(groups: np.ndarray, members: float, rng: np.random.Generator) -> np.ndarray:
    """A mask of whole groups, drawn at random: at least one, and about so many members."""
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = rng.permutation(len(sizes))
    taken = max(np.searchsorted(np.cumsum(sizes[order]), members, side="right"), 1)
    return np.isin(numbers, order[:taken])


def _last_stretch(steps: np.ndarray, wanted: float) -> tuple[np.ndarray, np.ndarray]:
    """Before the held-out steps, half as many again are dropped, since they resemble them."""
    first = np.sort(steps)[-max(int(wanted), 1)]
    return steps < max(first - (steps.max() - first) // 2 - 1, min(first, 1)), steps >= first


def _last_strip(columns: Columns, wanted: float, crop: int) -> tuple[np.ndarray, np.ndarray]:
    """Crops of one field: a strip at its end is held out, and those that reach it are dropped."""
    places = max(columns["CropX"], columns["CropY"], key=np.ptp)
    border = np.sort(places)[-max(int(wanted), 1)]
    if not crop and "Crop" not in columns:
        log.warning("The crops' size is not known, so some may overlap the held-out ones.")
    return places + max(crop, 1) <= border, places >= border
